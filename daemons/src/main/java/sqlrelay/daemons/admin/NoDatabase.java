package sqlrelay.daemons.admin;

import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.session.TransactionStatus;

/** What is behind the bare console: it humours the SET and BEGIN that drivers send unasked, and refuses the rest. */
final class NoDatabase implements Session {
    private final Client client;
    private TransactionStatus status = TransactionStatus.IDLE;
    private boolean closed;

    NoDatabase(Client client) {
        this.client = client;
    }

    @Override
    public void execute(Request request, ResultSink sink) {
        answer(() -> tagOf(request.sql())).whenComplete((tag, failure) -> {
            if (failure == null) {
                if (!tag.isEmpty() && !tag.equals("SET")) {
                    status = tag.equals("BEGIN") ? TransactionStatus.OPEN : TransactionStatus.IDLE;
                }
                sink.onComplete(new Completion(tag, -1));
            }
            sink.onEnd(failure == null ? null : RelayError.from(failure));
        });
    }

    @Override
    public CompletableFuture<Description> describe(String sql, List<ValueType> parameterTypes) {
        return answer(() -> tagOf(sql)).thenApply(tag -> new Description(List.of(), List.of()));
    }

    @Override
    public void list(Listing listing, ResultSink sink) {
        refuse().whenComplete((nothing, failure) -> sink.onEnd(RelayError.from(failure)));
    }

    @Override
    public CompletableFuture<BulkLoad> load(String quotedTable, List<String> quotedColumns) {
        return refuse();
    }

    @Override
    public CompletableFuture<Void> begin() {
        return moveTo(TransactionStatus.OPEN);
    }

    @Override
    public CompletableFuture<Void> commit() {
        return moveTo(TransactionStatus.IDLE);
    }

    @Override
    public CompletableFuture<Void> rollback() {
        return moveTo(TransactionStatus.IDLE);
    }

    @Override
    public TransactionStatus transactionStatus() {
        return status;
    }

    @Override
    public CompletableFuture<String> get(SessionProperty property) {
        return refuse();
    }

    @Override
    public CompletableFuture<Void> set(SessionProperty property, String value) {
        return refuse();
    }

    @Override
    public void resume() {}

    @Override
    public void cancel() {}

    @Override
    public void close() {
        closed = true;
    }

    private static String tagOf(String sql) {
        Lexer lexer = new Lexer(sql, LexicalRules.POSTGRESQL);
        if (lexer.next() == TokenKind.END || lexer.isSymbol(';')) {
            return "";
        }
        if (!lexer.isAnyWord("set", "begin", "commit", "rollback")
                || StatementSplitter.split(sql, LexicalRules.POSTGRESQL).size() > 1) {
            throw notACommand();
        }
        return lexer.text().toUpperCase(Locale.ROOT);
    }

    private static RelayError notACommand() {
        return new RelayError(
                ErrorKind.UNSUPPORTED,
                "the admin console has no such command",
                "",
                "Use " + ConsoleCommand.SYNTAX + ".");
    }

    private CompletableFuture<Void> moveTo(TransactionStatus next) {
        return answer(() -> next).thenAccept(reached -> status = reached);
    }

    private <T> CompletableFuture<T> refuse() {
        return answer(() -> {
            throw notACommand();
        });
    }

    private <T> CompletableFuture<T> answer(Supplier<T> answer) {
        return CompletableFuture.supplyAsync(
                answer,
                task -> client.loop().execute(() -> {
                    if (!closed) {
                        task.run();
                    }
                }));
    }
}
