package sqlrelay.daemons.backend.mysql.neutral;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_FOUND_ROWS;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_IGNORE_SPACE;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_INTERACTIVE;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_LOCAL_FILES;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_MULTI_STATEMENTS;
import static sqlrelay.daemons.mywire.MyProtocol.COM_PING;
import static sqlrelay.daemons.mywire.MyProtocol.COM_QUERY;
import static sqlrelay.daemons.mywire.MyProtocol.COM_STMT_CLOSE;
import static sqlrelay.daemons.mywire.MyProtocol.COM_STMT_PREPARE;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_ANSI_QUOTES;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_AUTOCOMMIT;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_IN_TRANS;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_NO_BACKSLASH_ESCAPES;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.backend.LinkChannel;
import sqlrelay.daemons.backend.LinkConversation;
import sqlrelay.daemons.mywire.MyAnswers;
import sqlrelay.daemons.mywire.MyColumn;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyOk;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.net.Framer;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Link;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.RowPackets;

/** The client's side of MySQL's protocol: one command at a time, and the statements that it has prepared. */
final class MyConversation extends LinkConversation {
    private static final int KEPT_STATEMENTS = 128;
    private static final int KEPT_SCRIPTS = 16;
    private static final int LONGEST_KEPT_SCRIPT = 4096;
    private static final int CAPABILITIES = MyLink.CAPABILITIES
            & ~(CLIENT_FOUND_ROWS
                    | CLIENT_LOCAL_FILES
                    | CLIENT_IGNORE_SPACE
                    | CLIENT_INTERACTIVE
                    | CLIENT_MULTI_STATEMENTS);

    /** Above those of the server's threads and of MySQL's clients. */
    private static final long FIRST_CONNECTION_ID = 1L << 31;

    /** The errors that the relay makes itself, by the number and SQLSTATE that {@link MyErrors} gives them. */
    private static final Map<String, ErrorKind> KINDS = Map.of(
            "1040 08004", ErrorKind.POOL_EXHAUSTED,
            "1045 28000", ErrorKind.LOGIN_REFUSED,
            "1053 08S01", ErrorKind.CONNECTION_LOST,
            "1158 08S01", ErrorKind.CONNECTION_LOST,
            "1317 70100", ErrorKind.CANCELLED,
            "1429 08S01", ErrorKind.DATABASE_DOWN,
            "1927 70100", ErrorKind.CONNECTION_LOST);

    record Prepared(int id, int parameterCount, List<MyColumn> columns) {}

    private final MyLink.Source source;
    private final MyAnswers answers = new MyAnswers();
    private final Map<String, Prepared> statements = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<String, Script> scripts = new LinkedHashMap<>(16, 0.75f, true);
    private final List<Prepared> unwanted = new ArrayList<>();
    private MyAnswers.@Nullable Handler running;
    private int status;

    MyConversation(MyLink.Source source, Client client) {
        super(client, listener -> new MyChannel(source, client, listener));
        this.source = source;
        MyLink.Greeting greeting = source.greeting();
        status = greeting == null ? SERVER_STATUS_AUTOCOMMIT : greeting.status();
    }

    boolean isInTransaction() {
        return (status & SERVER_STATUS_IN_TRANS) != 0;
    }

    LexicalRules rules() {
        return LexicalRules.mysql(
                (status & SERVER_STATUS_ANSI_QUOTES) != 0, (status & SERVER_STATUS_NO_BACKSLASH_ESCAPES) != 0);
    }

    /** The server's, or empty if none has been reached yet. */
    String version() {
        MyLink.Greeting greeting = source.greeting();
        return greeting == null ? "" : greeting.version();
    }

    /** A text with parameters is likely to come again, so its reading is kept. */
    Script script(Request request) {
        String sql = request.sql();
        if (request.parameters().isEmpty() || sql.length() > LONGEST_KEPT_SCRIPT) {
            return new Script(sql, rules(), version());
        }
        Script script = scripts.get(sql);
        if (script == null || !script.wasReadBy(rules(), version())) {
            script = new Script(sql, rules(), version());
            scripts.put(sql, script);
            if (scripts.size() > KEPT_SCRIPTS) {
                scripts.remove(scripts.keySet().iterator().next());
            }
        }
        return script;
    }

    void query(String sql, MyAnswers.Handler handler) {
        send(out -> MyWriter.command(out, COM_QUERY, Utf8View.of(sql)), handler, false);
    }

    /** Runs a statement that returns no rows. */
    CompletableFuture<MyOk> run(String sql) {
        Outcome outcome = new Outcome();
        query(sql, outcome);
        return outcome.result;
    }

    void execute(Prepared statement, List<Value> values, MyAnswers.Handler handler) {
        send(out -> MyBinds.writeExecute(out, statement.id(), values), handler, false);
    }

    CompletableFuture<MyOk> run(Prepared statement, List<Value> values) {
        Outcome outcome = new Outcome();
        execute(statement, values, outcome);
        return outcome.result;
    }

    CompletableFuture<MyOk> run(Prepared statement, BulkRows rows, int count) {
        Outcome outcome = new Outcome();
        send(out -> rows.write(out, statement.id(), count), outcome, false);
        return outcome.result;
    }

    /** The values of a query's first row, as text; none if it has no row. */
    CompletableFuture<List<String>> firstRow(String sql) {
        FirstTexts texts = new FirstTexts();
        query(sql, texts);
        return texts.result;
    }

    boolean insertsPlainlyInBulk(String table) {
        return link() instanceof MyLink open && open.insertsPlainlyInBulk(Utf8View.of(table));
    }

    /** The future is already complete if the statement is kept. Its columns are then those of that time. */
    CompletableFuture<Prepared> prepared(String sql) {
        Prepared kept = statements.get(sql);
        return kept == null ? prepare(sql) : completedFuture(kept);
    }

    CompletableFuture<Prepared> prepare(String sql) {
        Preparing preparing = new Preparing();
        send(out -> MyWriter.command(out, COM_STMT_PREPARE, Utf8View.of(sql)), preparing, true);
        return preparing.result.thenApply(statement -> {
            Prepared old = statements.put(sql, statement);
            if (statements.size() > KEPT_STATEMENTS) {
                old = statements.remove(statements.keySet().iterator().next());
            }
            if (old != null) {
                unwanted.add(old);
            }
            return statement;
        });
    }

    /** A prepared statement keeps the database and the modes that it was prepared under. */
    void forgetStatements() {
        unwanted.addAll(statements.values());
        statements.clear();
    }

    @Override
    public void close() {
        answers.abandon();
        super.close();
    }

    @Override
    protected Framer input() {
        return answers.input();
    }

    @Override
    protected @Nullable Object cancellable() {
        return running;
    }

    @Override
    protected void readReplies() {
        paused = !answers.read();
    }

    @Override
    protected void fail(RelayError reason) {
        answers.end(reason);
    }

    private void send(Consumer<ByteBuf> command, MyAnswers.Handler handler, boolean isPrepare) {
        ByteBuf out = Transport.ALLOCATOR.ioBuffer();
        unwanted.forEach(statement -> MyWriter.command(out, COM_STMT_CLOSE, statement.id()));
        unwanted.clear();
        command.accept(out);
        running = new Tracking(handler);
        if (isPrepare) {
            answers.expectPrepared(running);
        } else {
            answers.expectResults(running);
        }
        begin(out);
    }

    private static RelayError withKind(RelayError error) {
        ErrorKind kind = error.kind() == ErrorKind.DATABASE ? KINDS.get(error.number() + " " + error.sqlState()) : null;
        if (kind == null) {
            return error;
        }
        boolean isQueueFull = error.getMessage().startsWith("too many clients are waiting");
        RelayError known = as(isQueueFull ? ErrorKind.QUEUE_FULL : kind, error);
        return known.withCodes(known.kind().sqlState(), error.number());
    }

    /** Follows the status, which an error does not report although it may have ended the transaction. */
    private final class Tracking implements MyAnswers.Handler {
        private final MyAnswers.Handler handler;

        Tracking(MyAnswers.Handler handler) {
            this.handler = handler;
        }

        @Override
        public void onPrepared(int statementId, int parameterCount) {
            handler.onPrepared(statementId, parameterCount);
        }

        @Override
        public void onColumns(List<MyColumn> columns, int flags) {
            handler.onColumns(columns, flags);
        }

        @Override
        public boolean onRow(ByteBuf payload) {
            return handler.onRow(payload);
        }

        @Override
        public @Nullable RowPackets rowPackets() {
            return handler.rowPackets();
        }

        @Override
        public void onResult(MyOk outcome, boolean hadRows) {
            status = outcome.status();
            handler.onResult(outcome, hadRows);
        }

        @Override
        public void onEnd(@Nullable RelayError failure) {
            running = null;
            RelayError error = failure == null ? null : withKind(failure);
            if (error != null && error.kind() == ErrorKind.CONNECTION_LOST && !isBroken()) {
                breakOff(error);
                status &= ~SERVER_STATUS_IN_TRANS;
            }
            if (error == null || isBroken() || (!isInTransaction() && (status & SERVER_STATUS_AUTOCOMMIT) != 0)) {
                handler.onEnd(error);
                return;
            }
            answers.expectResults(lost -> {
                status = lost == null ? answers.status() : status;
                handler.onEnd(error);
            });
            ByteBuf out = Transport.ALLOCATOR.ioBuffer();
            MyWriter.command(out, COM_PING, "");
            begin(out);
        }
    }

    private abstract static class Awaited<T> implements MyAnswers.Handler {
        final CompletableFuture<T> result = new CompletableFuture<>();

        abstract T value();

        @Override
        public void onEnd(@Nullable RelayError failure) {
            if (failure == null) {
                result.complete(value());
            } else {
                result.completeExceptionally(failure);
            }
        }
    }

    private static final class Outcome extends Awaited<MyOk> {
        private MyOk last = MyOk.of(0);

        @Override
        public void onResult(MyOk outcome, boolean hadRows) {
            last = outcome;
        }

        @Override
        MyOk value() {
            return last;
        }
    }

    private static final class FirstTexts extends Awaited<List<String>> {
        private final List<String> texts = new ArrayList<>();

        @Override
        public boolean onRow(ByteBuf payload) {
            if (texts.isEmpty()) {
                for (MyReader row = new MyReader(payload); row.remaining() > 0; ) {
                    texts.add(Utf8View.toText(Objects.requireNonNullElse(row.stringOrNull(), "")));
                }
            }
            return true;
        }

        @Override
        List<String> value() {
            return texts;
        }
    }

    private static final class Preparing extends Awaited<Prepared> {
        private Prepared statement = new Prepared(0, 0, List.of());

        @Override
        public void onPrepared(int statementId, int parameterCount) {
            statement = new Prepared(statementId, parameterCount, List.of());
        }

        @Override
        public void onColumns(List<MyColumn> columns, int flags) {
            statement = new Prepared(statement.id(), statement.parameterCount(), columns);
        }

        @Override
        Prepared value() {
            return statement;
        }
    }

    private static final class MyChannel extends LinkChannel implements MyLink.Peer {
        private final MyLink.Source source;
        private final Client client;

        MyChannel(MyLink.Source source, Client client, Listener listener) {
            super(client, listener);
            this.source = source;
            this.client = client;
        }

        @Override
        protected Link open() {
            return source.link(
                    client, new MyLink.Startup(CAPABILITIES, 0, "", "", FIRST_CONNECTION_ID + client.id()), this);
        }

        @Override
        public void onStarted(int flags) {
            onReady();
        }

        @Override
        public void onChangeUser(ByteBuf unread) {
            unread.release();
            onClosed();
        }

        @Override
        public RelayError kill(long connectionId, boolean queryOnly) {
            return new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "KILL is only for MySQL clients",
                    "",
                    "Use your driver's cancel, or relayctl kill.");
        }
    }
}
