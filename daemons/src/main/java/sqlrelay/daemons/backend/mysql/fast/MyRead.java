package sqlrelay.daemons.backend.mysql.fast;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.Answer;
import sqlrelay.daemons.backend.mysql.connection.MyConnection;
import sqlrelay.daemons.backend.mysql.connection.MySettings;
import sqlrelay.daemons.backend.mysql.connection.Reply;
import sqlrelay.daemons.backend.mysql.connection.Reply.Shape;
import sqlrelay.daemons.backend.mysql.connection.ServerStatement;
import sqlrelay.daemons.backend.mysql.monitor.MyMonitor;
import sqlrelay.daemons.backend.mysql.state.ClientStatement;
import sqlrelay.daemons.backend.mysql.state.Commands;
import sqlrelay.daemons.backend.mysql.state.Diagnostics;
import sqlrelay.daemons.backend.mysql.state.FoundRows;
import sqlrelay.daemons.backend.mysql.state.Outcome;
import sqlrelay.daemons.backend.mysql.state.SessionState;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.mysql.MyClassifier;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.sharing.KeptStatements.Entry;
import sqlrelay.daemons.sharing.batch.Attempt;
import sqlrelay.daemons.sharing.batch.BatchedRead;
import sqlrelay.daemons.sharing.batch.Batcher;

/**
 * A client's COM_QUERY or COM_STMT_EXECUTE as a read in a batch.
 *
 * <p>The next statement on the connection may wipe out this one's warnings. So unless the read is known to be quick and
 * quiet, SHOW WARNINGS goes right behind it; and if a quick one surprises, it is run again in that way.
 */
public final class MyRead extends BatchedRead<MyConnection> {
    private static final int LONGEST_COMMAND = 16 << 10;
    private static final int MOST_PREPARES = 4;
    private static final long READ_ONLY = 1792;
    private static final long SHUTTING_DOWN = 1053;

    /** Killed or out of time: these are the answer, and running the read again would defeat them. */
    private static final Set<Long> INTERRUPTIONS = Set.of(SHUTTING_DOWN, 1205L, 1317L, 1927L, 1969L, 3024L);

    private final SessionState session;
    private final Facts facts;
    private final @Nullable ClientStatement prepared;
    private boolean surprised;
    private int prepares;
    private long replayableRows = -1;

    private MyRead(
            Batcher<MyConnection, ?> batcher,
            SessionState session,
            Facts facts,
            long epoch,
            @Nullable ClientStatement prepared) {
        super(batcher, session, facts, epoch);
        this.session = session;
        this.facts = facts;
        this.prepared = prepared;
    }

    /** The session's next command, if it is a proven read outside a transaction. */
    public static @Nullable MyRead of(SessionState session, Batcher<MyConnection, MyMonitor> batcher) {
        Commands input = session.input();
        var knowledge = batcher.monitor().catalog().knowledge();
        if (!knowledge.current()
                || input.framer().length() > LONGEST_COMMAND
                || (session.idleStatus() & MyProtocol.SERVER_STATUS_AUTOCOMMIT) == 0) {
            return null;
        }
        MyClassifier classifier = knowledge.classifier();
        ClientStatement prepared = null;
        Facts facts = null;
        if (input.code() == MyProtocol.COM_QUERY) {
            facts = classifier.classify(input.text(), session.rules());
        } else if (input.code() == MyProtocol.COM_STMT_EXECUTE && !ClientStatement.asksForCursor(input.payload())) {
            prepared = session.statements().find(input.id());
            facts = prepared != null && prepared.key().context().equals(session.parsing())
                    ? prepared.facts(classifier)
                    : null;
        }
        return facts != null && facts.provenRead()
                ? new MyRead(batcher, session, facts, knowledge.epoch(), prepared)
                : null;
    }

    @Override
    protected void send(MyConnection connection, Attempt<MyConnection> attempt) {
        Commands input = session.input();
        Sending reply = new Sending(attempt, surprised || !history().isQuick());
        if (prepared == null) {
            connection.allowSeveralStatements(input.text(), session.allowsMultiStatements());
            input.copyTo(connection.send(Shape.RESULTS, reply));
        } else {
            Entry<ServerStatement> copy = connection.statements().find(prepared.key());
            if (copy == null || !copy.handle().isReady()) {
                prepareFirst(connection, attempt, prepared, copy);
                return;
            }
            prepared.writeExecute(
                    connection.send(Shape.RESULTS, reply),
                    input.payload(),
                    copy.handle().id());
        }
        if (reply.withConditions) {
            connection.readConditions(reply::finish);
        }
    }

    @Override
    protected Object context() {
        return session.parsing();
    }

    @Override
    protected @Nullable RelayError lockWaitExpired(Map<String, String> defaultTimeouts, long now) {
        double waited = (now - session.busySinceNanos()) / 1e9;
        if (exceeds(waited, "max_statement_time", defaultTimeouts)) {
            return MyErrors.of(1969, "70100", "Query execution was interrupted (max_statement_time exceeded)");
        }
        return exceeds(waited, MyMonitor.LOCK_WAIT_TIMEOUT, defaultTimeouts)
                ? MyErrors.of(1205, "HY000", "Lock wait timeout exceeded; try restarting transaction")
                : null;
    }

    @Override
    protected String request() {
        Commands input = session.input();
        if (prepared == null) {
            return (session.allowsMultiStatements() ? "M" : "Q") + input.text();
        }
        ByteBuf execute = Unpooled.buffer();
        prepared.writeExecute(execute, input.payload(), 0);
        return "E" + execute.toString(ISO_8859_1) + prepared.key().sql();
    }

    /** Where a TIME meets a date, it is that time today. */
    @Override
    protected boolean mayDependOnTheClock(String request) {
        return prepared != null && prepared.binds(MyProtocol.TYPE_TIME);
    }

    @Override
    protected long rowsToReplay() {
        return replayableRows;
    }

    @Override
    protected void concludeReplay(long rows) {
        Diagnostics diagnostics = session.diagnostics();
        diagnostics.onWarnings(0);
        diagnostics.setRowCount(-1);
        diagnostics.foundRows().onRows(sql(), session.rules(), facts, rows, boundOffsetOfNext());
        session.input().consume();
        session.endRequest(false);
    }

    private long boundOffsetOfNext() {
        return prepared == null
                ? FoundRows.UNKNOWN
                : prepared.offsetIn(session.input().payload());
    }

    private String sql() {
        return prepared == null ? session.input().text() : prepared.key().sql();
    }

    private boolean exceeds(double seconds, String variable, Map<String, String> defaults) {
        String own = MySettings.words(session.profile(), variable);
        double limit = Double.parseDouble(own.isEmpty() ? defaults.getOrDefault(variable, "0") : own);
        return limit > 0 && seconds >= limit;
    }

    /** Its id is not known until the server has answered, so the read then goes round again. */
    private void prepareFirst(
            MyConnection connection,
            Attempt<MyConnection> attempt,
            ClientStatement statement,
            @Nullable Entry<ServerStatement> known) {
        Entry<ServerStatement> copy = known != null && !known.handle().isAnswered()
                ? known
                : connection
                        .statements()
                        .keep(
                                statement.key(),
                                connection.prepare(statement.key().sql(), Reply.IGNORED));
        connection.ping(answer -> {
            if (copy.handle().isReady() && ++prepares < MOST_PREPARES) {
                attempt.repeat();
            } else {
                attempt.decline();
            }
            attempt.finish(() -> {});
        });
    }

    private final class Sending extends Outcome {
        private final Attempt<MyConnection> attempt;
        private final boolean withConditions;

        Sending(Attempt<MyConnection> attempt, boolean withConditions) {
            super(session.output());
            this.attempt = attempt;
            this.withConditions = withConditions;
        }

        @Override
        public void onBytes(Part part, ByteBuf bytes, int start, int length) {
            if (part == Part.REQUEST) {
                throw MyReader.malformed();
            }
            if (!attempt.isWanted()) {
                return;
            }
            super.onBytes(part, bytes, start, length);
            if (withConditions) {
                attempt.onOutput();
            } else if (attempt.isLarge()) {
                surprised = true;
                attempt.repeatAlone();
            }
        }

        @Override
        public void onDone() {
            if (!withConditions) {
                finish(null);
            }
        }

        void finish(@Nullable Answer conditions) {
            RelayError error = error();
            if (attempt.isWanted() && attempt.canRunAgain() && raisedConditions()) {
                if (error != null && error.number() == READ_ONLY) {
                    history().onWriteRefused();
                    attempt.decline();
                } else if (error != null
                        && attempt.isOnReplica()
                        && (error.number() == SHUTTING_DOWN || !INTERRUPTIONS.contains(error.number()))) {
                    attempt.decline();
                } else if (conditions == null && (error == null || !INTERRUPTIONS.contains(error.number()))) {
                    surprised = true;
                    history().onSlowOrLarge();
                    attempt.repeat();
                }
            }
            replayableRows = raisedConditions() ? -1 : rows();
            attempt.finish(() -> conclude(conditions));
        }

        private void conclude(@Nullable Answer conditions) {
            Diagnostics diagnostics = session.diagnostics();
            if (facts.count() == Facts.Count.OTHER) {
                setBoundOffset(boundOffsetOfNext());
            }
            diagnostics.onStatement(
                    sql(), session.rules(), facts, this, Diagnostics.clearsConditions(facts, session.isMariaDb()));
            if (conditions != null && raisedConditions()) {
                diagnostics.onConditionsRead(conditions);
            }
            if (error() != null) {
                session.noteFailure();
            }
            session.input().consume();
            session.endRequest(false);
        }
    }
}
