package sqlrelay.daemons.backend.mysql.connection;

import static sqlrelay.daemons.mywire.MyProtocol.HEADER;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.Reply.Shape;
import sqlrelay.daemons.mywire.MyLink.Greeting;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.sharing.KeptStatements;
import sqlrelay.daemons.sharing.Mode;
import sqlrelay.daemons.sharing.NativeConnection;
import sqlrelay.daemons.sharing.Profile;
import sqlrelay.daemons.sharing.QueryResult;

/** A logged-in connection to MySQL or MariaDB, and what the relay knows of its state. */
public final class MyConnection extends NativeConnection {
    /** The server's max_prepared_stmt_count, 16382 by default, is for all connections together. */
    private static final int KEPT_STATEMENTS = 200;

    private static final long KILL_PATIENCE_SECONDS = 10;

    /** The limit overrides sql_select_limit. */
    private static final String READ_CONDITIONS = "SHOW WARNINGS LIMIT 65535";

    private static final String UNKNOWN_DATABASE = "1049";

    private final Channel channel;
    private final MyLogin.Route route;
    private final Greeting greeting;
    private final boolean takesBulk;
    private final MyServer server;
    private final long threadId;
    private final Authentication authentication;
    private final ReplyQueue replies = new ReplyQueue(this::onFatal);
    private final KeptStatements<ServerStatement> statements = new KeptStatements<>(KEPT_STATEMENTS);
    private final LoginGate gate;
    private boolean multiStatements = true;
    private boolean impliedTransaction;
    private boolean wasCancelled;
    private int killsUnderWay;
    private volatile boolean hasLostDatabase;
    private @Nullable Long insertId = 0L;

    MyConnection(Channel channel, MyLogin.Route route, MyLogin.Hello hello) {
        super(channel);
        this.channel = channel;
        this.route = route;
        this.greeting = hello.greeting();
        this.takesBulk = hello.takesBulk();
        this.server = MyServer.of(greeting.version());
        this.threadId = hello.threadId();
        this.authentication = hello.authentication();
        this.gate = new LoginGate(channel);
    }

    public Greeting greeting() {
        return greeting;
    }

    public boolean takesBulk() {
        return takesBulk;
    }

    public MyServer server() {
        return server;
    }

    public int status() {
        return replies.status();
    }

    /** The database that a session with this profile is in. */
    public String databaseOf(Profile profile) {
        return profile.settings().getOrDefault(MySettings.DATABASE, defaultDatabase());
    }

    public String defaultDatabase() {
        return route.endpoint().database();
    }

    /** With autocommit off, savepoints and table locks are held although the server reports no transaction. */
    public void setImpliedTransaction(boolean implied) {
        impliedTransaction = implied;
    }

    /** What LAST_INSERT_ID() answers, or null if that is not known. */
    public @Nullable Long insertId() {
        return insertId;
    }

    public void setInsertId(@Nullable Long id) {
        insertId = id;
    }

    /** Notes that a command is written next, and returns where to write it. */
    public ByteBuf send(Shape shape, Reply reply) {
        if (wasCancelled) {
            wasCancelled = false;
            query("DO 0", answer -> {}); // A KILL that found the thread idle may stop its next statement.
        }
        replies.expect(shape, reply);
        return out();
    }

    public void query(String sql, Consumer<Answer> done) {
        allowSeveralStatements(sql, true);
        MyWriter.command(send(Shape.RESULTS, new Answer(done)), MyProtocol.COM_QUERY, sql);
    }

    /** Runs a statement without which those behind it would be wrong, so the connection is closed if it fails. */
    public void require(String sql) {
        require(sql, answer -> {});
    }

    /** The same for one statement, whose semicolons need not change what the server takes. */
    public void requireOne(String sql) {
        MyWriter.command(
                send(Shape.RESULTS, new Answer(answer -> closeOnError(answer.error()))), MyProtocol.COM_QUERY, sql);
    }

    public void require(String sql, Consumer<Answer> onSuccess) {
        query(sql, answer -> {
            closeOnError(answer.error());
            if (answer.error() == null) {
                onSuccess.accept(answer);
            }
        });
    }

    /**
     * Asks for the last statement's conditions. If its database was missing when it came back from another's routine or
     * view, the server says so in a note and leaves the connection without one, which no other client must inherit.
     */
    public void readConditions(Consumer<Answer> done) {
        query(READ_CONDITIONS, answer -> {
            if (answer.rows().stream().anyMatch(row -> row[0].equals("Note") && row[1].equals(UNKNOWN_DATABASE))) {
                hasLostDatabase = true;
            }
            done.accept(answer);
        });
    }

    public void ping(Consumer<Answer> done) {
        MyWriter.command(send(Shape.RESULTS, new Answer(done)), MyProtocol.COM_PING, "");
    }

    /** After an error, nothing more of the server's is believed. */
    public void closeOnError(@Nullable RelayError error) {
        if (error != null) {
            replies.stop();
            onFatal(error);
        }
    }

    /** Sets whether the server takes several statements in one text, if that matters to this one. True if that took a command. */
    public boolean allowSeveralStatements(String sql, boolean allowed) {
        boolean changes = multiStatements != allowed && sql.indexOf(';') >= 0;
        if (changes) {
            multiStatements = allowed;
            ByteBuf out = send(Shape.ONE_PACKET, new Answer(answer -> closeOnError(answer.error())));
            MyWriter.command(out, MyProtocol.COM_SET_OPTION, allowed ? "\0\0" : "\1\0");
        }
        return changes;
    }

    /** The entry must later be either kept or retired. */
    public KeptStatements.Entry<ServerStatement> prepare(String sql, Reply listener) {
        ServerStatement statement = new ServerStatement(listener);
        MyWriter.command(send(Shape.PREPARED, statement), MyProtocol.COM_STMT_PREPARE, sql);
        return new KeptStatements.Entry<>(statement);
    }

    @Override
    public KeptStatements<ServerStatement> statements() {
        return statements;
    }

    @Override
    public void closeRetiredStatements() {
        for (ServerStatement statement : statements.takeToClose()) {
            if (!statement.isAnswered()) {
                statements.closeLater(statement);
            } else if (statement.exists()) {
                MyWriter.command(out(), MyProtocol.COM_STMT_CLOSE, statement.id());
            }
        }
    }

    @Override
    public boolean isOpen() {
        return !hasLostDatabase && super.isOpen();
    }

    @Override
    public long processId() {
        return threadId;
    }

    @Override
    public boolean isExpectingAnswers() {
        return !replies.isEmpty();
    }

    @Override
    public boolean isInTransaction() {
        return impliedTransaction || (replies.status() & MyProtocol.SERVER_STATUS_IN_TRANS) != 0;
    }

    /** Whether the oldest command that is unanswered is one of the relay's. */
    public boolean isRunningOwnStatement() {
        return replies.isOwnNext();
    }

    /** Whether the last answer was an error, which may have begun or ended a transaction without saying so. */
    public boolean isStatusStale() {
        return replies.isStatusStale();
    }

    /** An error would be out of sequence anywhere inside an answer. */
    @Override
    public boolean isMidRow() {
        return replies.isMidAnswer();
    }

    @Override
    public void ask(String sql, Consumer<QueryResult> done) {
        query(sql, done::accept);
    }

    @Override
    public void rollBack(Consumer<@Nullable RelayError> done) {
        impliedTransaction = false;
        query("ROLLBACK AND NO CHAIN NO RELEASE", answer -> done.accept(answer.error()));
    }

    @Override
    public void reset(Consumer<@Nullable RelayError> done) {
        logInAgain(defaultDatabase(), done);
        setMode(Mode.DEFAULT);
    }

    /** A KILL that is on its way would hit what the relay asks after the statement that it was meant for, so that waits. */
    @Override
    public void flush() {
        if (killsUnderWay == 0) {
            flushNow();
        }
    }

    private void flushNow() {
        ByteBuf pending = takeOutput();
        if (pending != null) {
            gate.send(pending);
        }
    }

    @Override
    protected void writeSwitch(@Nullable Mode current, Mode wanted, Consumer<@Nullable RelayError> done) {
        Steps steps = new Steps(done);
        String database = databaseOf(wanted.profile());
        Mode from = current;
        boolean moves = from == null || !databaseOf(from.profile()).equals(database);
        if (from == null
                || (moves && database.isEmpty())
                || MySettings.dropsUserVariables(from.profile(), wanted.profile())) {
            logInAgain(database.isEmpty() ? "" : defaultDatabase(), steps.next());
            from = Mode.DEFAULT;
            moves = !database.isEmpty() && !database.equals(defaultDatabase());
        }
        if (moves) {
            if (database.chars().anyMatch(c -> c > '~')) {
                Map<String, String> settings = new HashMap<>(from.profile().settings());
                settings.remove(MySettings.CLIENT_CHARSET);
                Mode inUtf8 = new Mode(Profile.of(settings), from.readOnly());
                change(from, inUtf8, steps);
                from = inUtf8;
            }
            MyWriter.command(send(Shape.RESULTS, steps.nextAnswer()), MyProtocol.COM_INIT_DB, database);
        }
        change(from, wanted, steps);
        if (steps.isEmpty()) {
            MyWriter.command(send(Shape.RESULTS, steps.nextAnswer()), MyProtocol.COM_PING, "");
        }
    }

    @Override
    protected void read(ByteBuf bytes) {
        try {
            replies.read(bytes);
        } catch (RelayError violation) {
            closeOnError(violation);
        }
    }

    @Override
    protected void releaseInput() {
        replies.release();
        gate.release();
    }

    @Override
    protected void writeGoodbye() {
        MyWriter.command(out(), MyProtocol.COM_QUIT, "");
    }

    /** A user may always stop its own threads. While this connection is open, its id can't be anybody else's. */
    @Override
    protected CompletableFuture<Void> requestCancel(EventLoop loop) {
        CompletableFuture<Void> told = new CompletableFuture<>();
        wasCancelled = true;
        killsUnderWay++;
        return MyLogin.connect(route, loop)
                .thenCompose(killer -> {
                    told.orTimeout(KILL_PATIENCE_SECONDS, TimeUnit.SECONDS)
                            .whenComplete((done, failure) -> killer.close());
                    killer.query(channel.isActive() ? "KILL QUERY " + threadId : "DO 0", answer -> told.complete(null));
                    killer.flush();
                    return told;
                })
                .whenCompleteAsync(
                        (done, failure) -> {
                            killsUnderWay--;
                            flush();
                        },
                        loop);
    }

    static void sendProof(Channel channel, byte @Nullable [] proof, int sequence) {
        if (proof != null) {
            ByteBuf out = channel.alloc().buffer();
            int begun = MyWriter.begin(out);
            MyWriter.end(out.writeBytes(proof), begun, sequence);
            channel.writeAndFlush(out, channel.voidPromise());
        }
    }

    private void change(Mode from, Mode to, Steps steps) {
        String sql = MySettings.change(from, to, server.readOnlyName());
        if (!sql.isEmpty()) {
            MyWriter.command(send(Shape.RESULTS, steps.nextAnswer()), MyProtocol.COM_QUERY, sql);
        }
    }

    /** COM_CHANGE_USER, unlike COM_RESET_CONNECTION, also clears the role and can leave no database chosen. */
    private void logInAgain(String database, Consumer<@Nullable RelayError> done) {
        Answer outcome = new Answer(answer -> {
            closeOnError(answer.error());
            gate.open();
            done.accept(answer.error());
        });
        ByteBuf out = send(Shape.LOGIN, new Reply() {
            @Override
            public void onBytes(Part part, ByteBuf bytes, int start, int length) {
                if (part == Part.REQUEST) {
                    MyReader challenge = new MyReader(bytes, start + HEADER, length - HEADER);
                    sendProof(channel, authentication.answer(challenge), bytes.getByte(start + 3) + 1);
                }
            }

            @Override
            public void onError(RelayError error) {
                outcome.onError(error);
            }

            @Override
            public void onDone() {
                outcome.onDone();
            }
        });
        int begun = MyWriter.begin(out);
        authentication.writeUser(out.writeByte(MyProtocol.COM_CHANGE_USER));
        authentication.writePlugin(MyWriter.terminated(out, database).writeShortLE(MyProtocol.UTF8MB4_GENERAL_CI));
        MyWriter.end(out, begun, 0);
        flushNow();
        gate.close();
        statements.forgetAll();
        impliedTransaction = false;
        insertId = 0L;
    }

    /** Several commands with one outcome: the first error, reported after the last answer. */
    private static final class Steps {
        private final Consumer<@Nullable RelayError> done;
        private @Nullable RelayError firstError;
        private int unanswered;

        Steps(Consumer<@Nullable RelayError> done) {
            this.done = done;
        }

        boolean isEmpty() {
            return unanswered == 0;
        }

        Consumer<@Nullable RelayError> next() {
            unanswered++;
            return error -> {
                firstError = firstError == null ? error : firstError;
                if (--unanswered == 0) {
                    done.accept(firstError);
                }
            };
        }

        Answer nextAnswer() {
            Consumer<@Nullable RelayError> step = next();
            return new Answer(answer -> step.accept(answer.error()));
        }
    }
}
