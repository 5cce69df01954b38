package sqlrelay.daemons.backend.mysql.neutral;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.daemons.backend.LinkConversation;
import sqlrelay.daemons.backend.LinkSession;
import sqlrelay.daemons.backend.mysql.connection.MyServer;
import sqlrelay.daemons.backend.mysql.connection.MySettings;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.session.Batch;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.session.TransactionStatus;

/** The neutral session as a small MySQL client. */
public final class MyNeutralSession extends LinkSession {
    private final MyConversation conversation;
    private final BulkInserts bulkInserts;
    private Runnable stopper = () -> {};

    public MyNeutralSession(MyLink.Source source, Client client) {
        this.conversation = new MyConversation(source, client);
        this.bulkInserts = new BulkInserts(this, conversation);
    }

    @Override
    public void execute(Request request, ResultSink sink) {
        bulkInserts.onRequest(request);
        Execution execution = new Execution(conversation, request, sink);
        stopper = execution::cancel;
        execution.start();
    }

    @Override
    public void executeBatch(Batch batch) {
        stopper = bulkInserts::cancel;
        if (!bulkInserts.start(batch)) {
            execute(batch.current(), batch);
        }
    }

    @Override
    protected LinkConversation conversation() {
        return conversation;
    }

    @Override
    public CompletableFuture<Description> describe(String sql, List<ValueType> parameterTypes) {
        List<StatementSplitter.Statement> statements = StatementSplitter.split(sql, conversation.rules());
        String text = statements.size() == 1 ? statements.get(0).text(sql) : sql;
        return conversation.prepare(statements.isEmpty() ? "DO 0" : text).thenApply(statement -> {
            List<ValueType> types = new ArrayList<>();
            for (int index = 0; index < statement.parameterCount(); index++) {
                types.add(index < parameterTypes.size() ? parameterTypes.get(index) : ValueType.UNKNOWN);
            }
            return new Description(types, MyColumns.of(statement.columns()));
        });
    }

    @Override
    public void list(Listing listing, ResultSink sink) {
        execute(MyListings.request(listing), sink);
    }

    @Override
    protected CompletableFuture<BulkLoad> startLoad(String target, List<Column> columns) {
        InsertLoad load = new InsertLoad(conversation, target, columns);
        stopper = load::cancel;
        return load.start();
    }

    @Override
    public CompletableFuture<Void> begin() {
        // Another BEGIN would commit.
        return run(conversation.isInTransaction() ? "" : "BEGIN");
    }

    @Override
    public TransactionStatus transactionStatus() {
        return conversation.isInTransaction() ? TransactionStatus.OPEN : TransactionStatus.IDLE;
    }

    @Override
    public LexicalRules rules() {
        return conversation.rules();
    }

    @Override
    public CompletableFuture<String> get(SessionProperty property) {
        return switch (property) {
            case CATALOG -> ask("SELECT DATABASE()");
            case SCHEMA -> ask("");
            case ISOLATION ->
                ask("SELECT @@" + MyServer.of(conversation.version()).isolationName())
                        .thenApply(level -> level.toLowerCase(Locale.ROOT).replace('-', ' '));
            case USER -> ask("SELECT CURRENT_USER()").thenApply(user -> user.replaceFirst("@[^@]*$", ""));
            case DATABASE_VERSION -> ask("SELECT VERSION()");
            case LAST_INSERT_ID -> ask("SELECT LAST_INSERT_ID()");
        };
    }

    @Override
    public CompletableFuture<Void> set(SessionProperty property, String value) {
        return switch (property) {
            case CATALOG -> run("USE " + Database.MYSQL.quote(value));
            case ISOLATION -> setIsolation(value);
            case SCHEMA, USER, DATABASE_VERSION, LAST_INSERT_ID ->
                conversation.failLater(new RelayError(ErrorKind.UNSUPPORTED, property + " can't be set on MySQL"));
        };
    }

    @Override
    public void cancel() {
        stopper.run();
        super.cancel();
    }

    private CompletableFuture<Void> setIsolation(String level) {
        try {
            return run("SET SESSION TRANSACTION ISOLATION LEVEL "
                    + MySettings.isolationLevel(level, ErrorKind.INVALID_INPUT));
        } catch (RelayError unknown) {
            return conversation.failLater(unknown);
        }
    }
}
