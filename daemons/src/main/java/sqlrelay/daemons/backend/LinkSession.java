package sqlrelay.daemons.backend;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.FirstRow;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Session;

/** A neutral session that is a small client on a link, so that every front end gets the link's sharing. */
public abstract class LinkSession implements Session {
    public static final Set<String> ISOLATION_LEVELS =
            Set.of("read uncommitted", "read committed", "repeatable read", "serializable");

    protected abstract LinkConversation conversation();

    /** Starts a load into a table, with its columns as SQL names them after INTO or COPY. */
    protected abstract CompletableFuture<BulkLoad> startLoad(String target, List<Column> columns);

    @Override
    public final CompletableFuture<BulkLoad> load(String quotedTable, List<String> quotedColumns) {
        String names = String.join(", ", quotedColumns);
        String target = names.isEmpty() ? quotedTable : quotedTable + " (" + names + ")";
        // The types tell which columns take raw bytes.
        return describe("SELECT " + (names.isEmpty() ? "*" : names) + " FROM " + quotedTable, List.of())
                .exceptionallyCompose(failure ->
                        CompletableFuture.failedFuture(RelayError.from(failure).withPosition(0)))
                .thenCompose(table -> startLoad(target, table.columns()));
    }

    @Override
    public final CompletableFuture<Void> commit() {
        return run("COMMIT");
    }

    @Override
    public final CompletableFuture<Void> rollback() {
        return run("ROLLBACK");
    }

    @Override
    public final void resume() {
        conversation().resume();
    }

    @Override
    public final CompletableFuture<Boolean> renew(boolean seemsClean) {
        return conversation().renew(seemsClean);
    }

    @Override
    public void cancel() {
        conversation().cancel();
    }

    @Override
    public final void close() {
        conversation().close();
    }

    /** The first value of a query's first row, or empty. */
    protected final CompletableFuture<String> ask(String sql) {
        return FirstRow.of(this, Request.of(sql))
                .thenApply(first -> first.map(row -> row.text(0)).orElse(""));
    }

    protected final CompletableFuture<Void> run(String sql) {
        return ask(sql).thenAccept(ignored -> {});
    }
}
