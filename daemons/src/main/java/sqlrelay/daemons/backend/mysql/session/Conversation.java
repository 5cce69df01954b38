package sqlrelay.daemons.backend.mysql.session;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.MyConnection;
import sqlrelay.daemons.backend.mysql.connection.Reply.Shape;
import sqlrelay.daemons.backend.mysql.connection.ServerStatement;
import sqlrelay.daemons.backend.mysql.monitor.MyMonitor;
import sqlrelay.daemons.backend.mysql.state.ClientStatement;
import sqlrelay.daemons.backend.mysql.state.Commands;
import sqlrelay.daemons.backend.mysql.state.Diagnostics;
import sqlrelay.daemons.backend.mysql.state.Outcome;
import sqlrelay.daemons.backend.mysql.state.SessionState;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.mysql.MyCommand;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.sharing.KeptStatements.Entry;

/** A client's commands on a connection of its own: one at a time, but for a run of like statements in a transaction. */
final class Conversation {
    private static final int ID_AT = MyProtocol.HEADER + 1;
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
    private final ArrayDeque<Relayed> running = new ArrayDeque<>(1);
    private @Nullable Upload upload;
    private boolean beginUnsent;
    private boolean beginUnanswered;
    private boolean cancelNext;
    private boolean ended;

    Conversation(Wire wire, MyMonitor monitor, LocalAnswers local, Statements statements) {
        this.wire = wire;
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
        return !running.isEmpty() || upload != null;
    }

    boolean isUploading() {
        return upload != null;
    }

    boolean hasPieceOfFile() {
        return upload != null && upload.hasPiece();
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

    boolean movePieceOfFile() {
        if (!connection.isWritable()) {
            return false;
        }
        if (requireNonNull(upload).movePiece(running.isEmpty() ? null : connection)) {
            upload = null;
        }
        return true;
    }

    void cancel() {
        if (running.isEmpty()) {
            cancelNext = session.isBusy();
        } else if (!connection.isCancelling()) {
            connection.cancel();
        }
    }

    void end() {
        ended = true;
        copies.dropAll();
    }

    /** Deals with the next command, or returns false if that has to wait. */
    boolean step(boolean mayDeferBegin) {
        beginUnsent = false;
        connection.closeRetiredStatements();
        int code = input.code();
        boolean cancelled = cancelNext;
        cancelNext = false;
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
        boolean plain = code == MyProtocol.COM_QUERY || code == MyProtocol.COM_STMT_EXECUTE;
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
                || !(running.peekLast() instanceof Running last)
                || running.size() >= MOST_RUNNING
                || !connection.isInTransaction()
                || connection.isStatusStale()
                || connection.isCancelling()
                || !connection.isWritable()
                || copies.hasOwn()
                || !statements.mayRepeat(last.statement.facts())) {
            return false;
        }
        ClientStatement prepared = last.prepared;
        if (prepared == null) {
            return input.code() == MyProtocol.COM_QUERY
                    && monitor.classifier()
                            .classify(input.text(), session.rules())
                            .equals(last.statement.facts());
        }
        return input.code() == MyProtocol.COM_STMT_EXECUTE
                && input.payload().readableBytes() > Integer.BYTES
                && prepared.equals(statement())
                && prepared.accept(input.payload())
                && !ClientStatement.asksForCursor(input.payload());
    }

    boolean sendFollower() {
        Running last = (Running) running.getLast();
        return last.prepared == null
                ? sendQuery(new Statement(input.text(), session.rules(), last.statement.facts(), null))
                : sendExecute(last.statement, null, last.prepared, requireNonNull(last.copy));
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
        return copies.hasOwn() && input.code() == MyProtocol.COM_STMT_EXECUTE ? statement() : null;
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
        Statement statement =
                new Statement(sql, session.rules(), monitor.classifier().classify(sql, session.rules()), null);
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
        Relayed reply = new Relayed() {
            @Override
            void conclude() {
                onCommandEnded(this);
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
        refusal = refusal != null ? refusal : statements.before(statement);
        if (refusal != null) {
            return refuse(refusal);
        }
        return sendQuery(statement);
    }

    private boolean sendQuery(Statement statement) {
        connection.allowSeveralStatements(statement.sql(), session.allowsMultiStatements());
        Substitutions substitutions = statements.substitutions(statement);
        Running reply = new Running(statement, substitutions, null, null);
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
                prepared.key().sql(), prepared.rules(), facts, namesLock ? prepared.firstString(payload) : null);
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
        refusal = copy.error() != null ? copy.error() : statements.before(statement);
        if (refusal != null) {
            return refuse(refusal);
        }
        copies.setLongData(prepared, false);
        return sendExecute(statement, substitutions, prepared, copy);
    }

    private boolean sendExecute(
            Statement statement,
            @Nullable Substitutions substitutions,
            ClientStatement prepared,
            ServerStatement copy) {
        ByteBuf payload = input.payload();
        Running reply = new Running(statement, substitutions, prepared, copy);
        ByteBuf out = connection.send(ClientStatement.asksForCursor(payload) ? Shape.CURSOR : Shape.RESULTS, reply);
        reply.alignSequence(input.answerSequence(), prepared.writeExecute(out, payload, copy.id()));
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
        Preparing reply = new Preparing(key, facts);
        reply.entry = connection.prepare(key.sql(), reply);
        return start(reply);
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
        copies.setLongData(prepared, true);
        copyWithId(connection.out(), copy);
        input.consume();
        session.endAnswer(status());
        return true;
    }

    private boolean fetch() {
        ClientStatement prepared = statement();
        Relayed reply = new Relayed() {
            @Override
            void conclude() {
                onCommandEnded(this);
                if (endedWith(MyProtocol.SERVER_STATUS_LAST_ROW_SENT)) {
                    copies.dropOwn(prepared);
                }
            }
        };
        copyWithId(connection.send(Shape.ROWS, reply), requireNonNull(copies.ownCopy(prepared)));
        return start(reply);
    }

    private boolean pass(Shape shape) {
        Relayed reply = new Relayed() {
            @Override
            void conclude() {
                onCommandEnded(this);
            }
        };
        input.copyTo(connection.send(shape, reply));
        return start(reply);
    }

    private void onCommandEnded(Outcome outcome) {
        RelayError error = outcome.error();
        if (error != null) {
            session.diagnostics().onError(error);
            wire.onConditionsRaised();
        } else if (outcome.ok() != null) {
            session.diagnostics().setRowCount(0);
        }
    }

    private void copyWithId(ByteBuf out, ServerStatement copy) {
        int start = out.writerIndex();
        input.copyTo(out);
        out.setIntLE(start + ID_AT, copy.id());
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
        running.add(reply);
        return true;
    }

    /** The answer to a command that the client waits for. */
    private abstract class Relayed extends Outcome {
        Relayed() {
            super(session.output());
        }

        abstract void conclude();

        boolean offersFile(String name) {
            return false;
        }

        @Override
        public void onBytes(Part part, ByteBuf bytes, int start, int length) {
            if (part == Part.REQUEST) {
                if (!offersFile(new MyReader(bytes, start, length)
                        .skip(MyProtocol.HEADER + 1)
                        .rest())) {
                    throw new RelayError(
                            ErrorKind.PROTOCOL_VIOLATION,
                            "the server asked for a file that the client's statement does not name in LOAD DATA LOCAL");
                }
                upload = new Upload(input.framer());
            }
            if (!ended) {
                super.onBytes(part, bytes, start, length);
            }
        }

        @Override
        public final void onDone() {
            running.remove();
            if (!ended) {
                if (error() != null) {
                    session.noteFailure();
                }
                conclude();
                session.endAnswer(wire.status());
                if (running.peek() instanceof Running next) {
                    session.beginRequest();
                    session.noteStatement(next.statement.facts().fingerprint());
                }
            }
        }
    }

    private final class Running extends Relayed {
        private final Statement statement;
        private final @Nullable Substitutions substitutions;
        private final @Nullable ClientStatement prepared;
        private final @Nullable ServerStatement copy;

        Running(
                Statement statement,
                @Nullable Substitutions substitutions,
                @Nullable ClientStatement prepared,
                @Nullable ServerStatement copy) {
            this.statement = statement;
            this.substitutions = substitutions;
            this.prepared = prepared;
            this.copy = copy;
        }

        @Override
        boolean offersFile(String name) {
            return statement.facts().has(Effect.LOCAL_FILE)
                    && MyCommand.parse(statement.sql(), statement.rules()).stream()
                            .anyMatch(command -> command.kind() == MyCommand.Kind.LOAD_LOCAL
                                    && command.name().equals(name));
        }

        @Override
        public void onBytes(Part part, ByteBuf bytes, int start, int length) {
            if (substitutions != null && part == Part.COLUMN && !ended) {
                substitutions.writeColumn(output.out(), bytes, start, length);
            } else {
                super.onBytes(part, bytes, start, length);
            }
        }

        @Override
        void conclude() {
            if (!endedWith(MyProtocol.SERVER_STATUS_CURSOR_EXISTS)) {
                copies.dropOwn(prepared);
            }
            statements.after(statement, this);
        }
    }

    private final class Preparing extends Relayed {
        private final ClientStatement.Key key;
        private final Facts facts;
        private final int id = session.statements().nextId();
        private @Nullable Entry<ServerStatement> entry;

        Preparing(ClientStatement.Key key, Facts facts) {
            this.key = key;
            this.facts = facts;
        }

        @Override
        public void onBytes(Part part, ByteBuf bytes, int start, int length) {
            if (part == Part.HEAD) {
                bytes.setIntLE(start + ID_AT, id);
            }
            super.onBytes(part, bytes, start, length);
        }

        @Override
        void conclude() {
            ServerStatement copy = requireNonNull(entry).handle();
            if (!copy.isReady()) {
                onCommandEnded(this);
                return;
            }
            connection.statements().keep(key, entry);
            session.statements().add(id, new ClientStatement(key, session.rules(), copy.parameterCount()));
            if (copy.warnings() > 0 || Diagnostics.clearsConditions(facts, true)) {
                session.diagnostics().onWarnings(copy.warnings());
            }
            if (copy.warnings() > 0) {
                wire.onConditionsRaised();
            }
        }
    }
}
