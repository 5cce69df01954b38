package sqlrelay.daemons.backend.mysql.session;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.MyConnection;
import sqlrelay.daemons.backend.mysql.connection.Reply.Shape;
import sqlrelay.daemons.backend.mysql.connection.ServerStatement;
import sqlrelay.daemons.backend.mysql.monitor.MyMonitor;
import sqlrelay.daemons.backend.mysql.state.ClientStatement;
import sqlrelay.daemons.backend.mysql.state.Commands;
import sqlrelay.daemons.backend.mysql.state.SessionState;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyWriter;

/** A client's commands on a connection of its own: one at a time, but for a run of like statements in a transaction. */
final class Conversation {
    private static final int MOST_RUNNING = 1024;

    private final Wire wire;
    private final SessionState session;
    private final Commands input;
    private final MyConnection connection;
    private final MyMonitor monitor;
    private final LocalAnswers local;
    private final Statements statements;
    private final StatementCopies copies;
    private final Lookahead lookahead;
    private final RelayedAnswers answers;
    private boolean beginUnsent;
    private boolean beginUnanswered;
    private boolean cancelNext;

    Conversation(RelayedAnswers answers, MyMonitor monitor, LocalAnswers local, Statements statements) {
        this.answers = answers;
        this.wire = answers.wire;
        this.session = wire.session;
        this.input = session.input();
        this.connection = wire.connection;
        this.monitor = monitor;
        this.local = local;
        this.statements = statements;
        this.copies = new StatementCopies(wire);
        this.lookahead = new Lookahead(wire, monitor);
    }

    boolean isRunning() {
        return answers.count() > 0 || answers.isUploading();
    }

    boolean hasOwnStatements() {
        return copies.hasOwn();
    }

    /** Whether all that waits to be sent is a BEGIN that has been answered already. */
    boolean isBeginUnsent() {
        return beginUnsent;
    }

    void sendBegin() {
        beginUnsent = false;
    }

    void cancel() {
        if (answers.count() == 0) {
            cancelNext = session.isBusy() && input.framer().hasHeader();
        } else {
            Kill.start(answers);
        }
    }

    void end() {
        answers.abandon();
        copies.dropAll();
    }

    /** Deals with the next command, or returns false if that has to wait. */
    boolean step(boolean mayDeferBegin) {
        beginUnsent = false;
        connection.closeRetiredStatements();
        int code = input.code();
        boolean cancelled = cancelNext;
        cancelNext = false;
        if (cancelled && code == MyProtocol.COM_QUERY && factsOfQuery().isSparedByCancel()) {
            boolean stepped = step(mayDeferBegin);
            cancelNext = !stepped || input.framer().hasHeader(); // It goes on to what was sent with this one.
            if (!cancelNext && answers.count() > 0) {
                Kill.startIfSlow(answers);
            }
            return stepped;
        }
        // Closing has no answer, so the client would take an error for the answer to its next command.
        if (cancelled && code != MyProtocol.COM_STMT_CLOSE) {
            copies.dropPrepared();
            return refuse(MyErrors.interrupted());
        }
        if (code == MyProtocol.COM_STMT_CLOSE || code == MyProtocol.COM_STMT_RESET) {
            copies.dropOwn(statement());
        } else if (code == MyProtocol.COM_PING
                || (code == MyProtocol.COM_STMT_FETCH && copies.ownCopy(statement()) != null)) {
            return code == MyProtocol.COM_PING ? pass(Shape.RESULTS) : fetch();
        }
        boolean plain = code == MyProtocol.COM_QUERY || input.isExecute();
        if ((!plain || local.listsConditions()) && !isSettled()) {
            return false;
        }
        RelayError earlier = session.diagnostics().error();
        ClientStatement executed = executed();
        if (local.answer(status())) {
            copies.dropOwn(executed);
            if (session.diagnostics().error() != earlier) {
                wire.onRefused();
            }
            return true;
        }
        session.beginRequest();
        return switch (code) {
            case MyProtocol.COM_QUERY -> query(mayDeferBegin);
            case MyProtocol.COM_STMT_EXECUTE -> execute(requireNonNull(statement()), mayDeferBegin);
            case MyProtocol.COM_STMT_BULK_EXECUTE -> execute(requireNonNull(statement()), false);
            case MyProtocol.COM_STMT_PREPARE -> prepare();
            case MyProtocol.COM_STMT_SEND_LONG_DATA -> sendLongData(requireNonNull(statement()));
            case MyProtocol.COM_INIT_DB -> initDatabase();
            case MyProtocol.COM_FIELD_LIST -> pass(Shape.ROWS);
            case MyProtocol.COM_STATISTICS -> pass(Shape.ONE_PACKET);
            default -> pass(Shape.RESULTS);
        };
    }

    /**
     * Whether the next command differs from the last only in its values, as in a driver's batch. All that had to go
     * before the last then serves it too, and the relay has no answer of its own that would come out of turn.
     */
    boolean hasFollower(int longestSql) {
        if (!input.isPlainlyReady(longestSql)
                || !(answers.last() instanceof Running last)
                || answers.count() >= MOST_RUNNING
                || !connection.isInTransaction()
                || connection.isStatusStale()
                || connection.isCancelling()
                || !connection.isWritable()
                || copies.hasOwn()
                || !statements.mayRepeat(last.statement.facts())) {
            return false;
        }
        if (last.executed == null) {
            return input.code() == MyProtocol.COM_QUERY && factsOfQuery().equals(last.statement.facts());
        }
        ClientStatement prepared = last.executed.prepared();
        return input.code() == MyProtocol.COM_STMT_EXECUTE
                && input.payload().readableBytes() > Integer.BYTES
                && prepared.equals(statement())
                && prepared.accept(input.payload())
                && !ClientStatement.asksForCursor(input.payload());
    }

    boolean sendFollower() {
        Running last = (Running) requireNonNull(answers.last());
        return last.executed == null
                ? sendQuery(new Statement(input.text(), session.rules(), last.statement.facts()))
                : sendExecute(last.statement, null, last.executed);
    }

    private Facts factsOfQuery() {
        return monitor.classifier().classify(input.text(), session.rules());
    }

    private boolean isSettled() {
        return input.code() == MyProtocol.COM_STMT_CLOSE || wire.saveDiagnostics();
    }

    private int status() {
        return beginUnanswered ? session.idleStatus() | MyProtocol.SERVER_STATUS_IN_TRANS : wire.status();
    }

    private @Nullable ClientStatement statement() {
        return session.statements().find(input.id());
    }

    /** What the next command executes. Even if that fails, it uses up the long data, as in the server. */
    private @Nullable ClientStatement executed() {
        return copies.hasOwn() && input.isExecute() ? statement() : null;
    }

    private boolean refuse(RelayError reason) {
        copies.dropOwn(executed());
        lookahead.forget();
        wire.onRefused();
        local.refuseNext(reason, status());
        return true;
    }

    private boolean query(boolean mayDeferBegin) {
        String sql = input.text();
        Statement statement = new Statement(sql, session.rules(), factsOfQuery());
        if (mayDeferBegin && statement.facts().verb() == Facts.Verb.BEGIN && sql.indexOf(';') < 0) {
            return deferBegin(statement.facts());
        }
        return switch (lookahead.onQuery(statement)) {
            case WAIT -> false;
            case SEND -> send(statement);
            case REFUSE_KILL -> refuse(LocalAnswers.hiddenKill());
            case USE_DEFAULT_DATABASE -> use(connection.defaultDatabase());
        };
    }

    private boolean initDatabase() {
        Lookahead.Verdict verdict = lookahead.onUse(input.text());
        return verdict != Lookahead.Verdict.WAIT
                && use(verdict == Lookahead.Verdict.SEND ? input.text() : connection.defaultDatabase());
    }

    private boolean use(String database) {
        Relayed reply = new Relayed(answers) {
            @Override
            void conclude() {
                super.conclude();
                statements.probe.readDatabase();
            }
        };
        ByteBuf out = connection.send(Shape.RESULTS, reply);
        reply.alignSequence(input.answerSequence(), MyWriter.command(out, MyProtocol.COM_INIT_DB, database));
        return start(reply);
    }

    private boolean send(Statement statement) {
        RelayError refusal = statements.refusal(statement.facts());
        if (refusal == null && !statements.isReady(statement)) {
            return false;
        }
        refusal = refusal != null ? refusal : statements.before(statement, lookahead.inherited());
        if (refusal != null) {
            return refuse(refusal);
        }
        return sendQuery(statement);
    }

    private boolean sendQuery(Statement statement) {
        wire.allowSeveralStatements(statement.sql());
        Substitutions substitutions = statements.substitutions(statement);
        Running reply = new Running(answers, statement, substitutions, null, this::onStatementEnded);
        ByteBuf out = connection.send(Shape.RESULTS, reply);
        if (substitutions == null) {
            input.copyTo(out);
        } else {
            reply.alignSequence(
                    input.answerSequence(), MyWriter.command(out, MyProtocol.COM_QUERY, substitutions.sql()));
        }
        return startStatement(reply);
    }

    private boolean execute(ClientStatement prepared, boolean mayDeferBegin) {
        Facts facts = prepared.facts(monitor.classifier());
        if (mayDeferBegin && facts.verb() == Facts.Verb.BEGIN) {
            return deferBegin(facts);
        }
        ByteBuf payload = input.payload();
        boolean namesLock = facts.has(Effect.SESSION_LOCKS) && copies.ownCopy(prepared) == null;
        Statement statement = new Statement(
                prepared.key().sql(),
                prepared.rules(),
                facts,
                namesLock ? prepared.firstString(payload) : null,
                ClientStatement.isBulk(payload));
        RelayError refusal = statements.refusal(facts);
        if (refusal != null) {
            copies.dropPrepared();
            return refuse(refusal);
        }
        if (!statements.isReady(statement)) {
            return false;
        }
        Substitutions substitutions = statements.substitutions(statement);
        ClientStatement.Key key = substitutions == null
                ? prepared.key()
                : new ClientStatement.Key(substitutions.sql(), prepared.key().context());
        boolean cursor = ClientStatement.asksForCursor(payload);
        if (substitutions != null && copies.ownCopy(prepared) != null) {
            boolean hasLongData = copies.hasLongData(prepared);
            copies.dropOwn(prepared); // Its text holds other values.
            if (hasLongData) {
                return refuse(Wire.notRestorable("the counts"));
            }
        }
        ServerStatement copy = copies.copyOf(prepared, key, cursor);
        if (copy == null) {
            return false;
        }
        refusal = copy.error() != null ? copy.error() : statements.before(statement, Set.of());
        if (refusal != null) {
            return refuse(refusal);
        }
        return sendExecute(statement, substitutions, new Running.Executed(prepared, copy));
    }

    private boolean sendExecute(Statement statement, @Nullable Substitutions substitutions, Running.Executed executed) {
        ByteBuf payload = input.payload();
        Running reply = new Running(answers, statement, substitutions, executed, this::onStatementEnded);
        if (!copies.takeLongData(executed.prepared())) {
            reply.setBoundOffset(executed.prepared().offsetIn(payload));
        }
        ByteBuf out = connection.send(ClientStatement.asksForCursor(payload) ? Shape.CURSOR : Shape.RESULTS, reply);
        reply.alignSequence(
                input.answerSequence(),
                executed.prepared().writeExecute(out, payload, executed.copy().id()));
        return startStatement(reply);
    }

    /** BEGIN can't fail here, so it is answered at once and travels with the next statement. */
    private boolean deferBegin(Facts facts) {
        beginUnsent = true;
        beginUnanswered = true;
        connection.require("START TRANSACTION", answer -> beginUnanswered = false);
        session.noteStatement(facts.fingerprint());
        if (!session.isMariaDb()) {
            session.diagnostics().onWarnings(0);
        }
        session.acknowledge(status());
        return true;
    }

    private boolean prepare() {
        ClientStatement.Key key = new ClientStatement.Key(input.text(), session.parsing());
        Facts facts = monitor.classifier().classify(key.sql(), session.rules());
        if (facts.has(Effect.KILLS)) {
            return refuse(LocalAnswers.hiddenKill());
        }
        return start(Preparing.send(answers, key, facts));
    }

    private boolean sendLongData(ClientStatement prepared) {
        ServerStatement copy = connection.isWritable() ? copies.copyOf(prepared, prepared.key(), true) : null;
        if (copy == null) {
            return false;
        }
        RelayError error = copy.error();
        if (error != null) {
            return refuse(error);
        }
        copies.onLongData(prepared);
        copyWithId(connection.out(), copy);
        input.consume();
        session.endAnswer(status());
        return true;
    }

    private boolean fetch() {
        ClientStatement prepared = statement();
        Relayed reply = new Relayed(answers) {
            @Override
            void conclude() {
                super.conclude();
                if (endedWith(MyProtocol.SERVER_STATUS_LAST_ROW_SENT)) {
                    copies.dropOwn(prepared);
                }
            }
        };
        copyWithId(connection.send(Shape.ROWS, reply), requireNonNull(copies.ownCopy(prepared)));
        return start(reply);
    }

    private boolean pass(Shape shape) {
        Relayed reply = new Relayed(answers);
        input.copyTo(connection.send(shape, reply));
        return start(reply);
    }

    private void onStatementEnded(Running answer) {
        if (answer.executed != null && !answer.endedWith(MyProtocol.SERVER_STATUS_CURSOR_EXISTS)) {
            copies.dropOwn(answer.executed.prepared());
        }
        statements.after(answer.statement, answer);
    }

    private void copyWithId(ByteBuf out, ServerStatement copy) {
        int start = out.writerIndex();
        input.copyTo(out);
        out.setIntLE(start + Relayed.ID_AT, copy.id());
    }

    private boolean startStatement(Running reply) {
        if (reply.statement.facts().verb() == Facts.Verb.END) {
            wire.readInsertIdAhead();
        }
        return start(reply);
    }

    private boolean start(Relayed reply) {
        session.beginRequest();
        input.consume();
        lookahead.forget();
        answers.add(reply);
        return true;
    }
}
