package sqlrelay.daemons.commit;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.classify.Queries;

/** Where a set of databases keep their commit decisions: a table of the same name in each. */
public final class CommitLog {
    private final CommitDialect dialect;
    private final String table;
    private final String scope;
    private final Map<String, String> tags = new ConcurrentHashMap<>();

    /**
     * A log in a table of the relay's own.
     *
     * @param table a bare name, such as {@code shard_commits}
     * @param scope tells this set's transactions from others in the same databases. It must be the same in every relay
     *     that serves the set, as must the names of its sites
     */
    public CommitLog(CommitDialect dialect, String table, String scope) {
        this.dialect = dialect;
        this.table = dialect.table(table);
        this.scope = BranchName.tag(scope);
    }

    public CommitDialect dialect() {
        return dialect;
    }

    /** Checks that a database can prepare transactions, and creates the table in it if it is missing. */
    public CompletableFuture<Void> setUp(String name, Queries database) {
        CompletableFuture<?> checked = dialect == CommitDialect.POSTGRESQL
                ? database.run("SHOW max_prepared_transactions").thenAccept(rows -> requirePrepares(name, rows))
                : CompletableFuture.completedFuture(null);
        return checked.thenCompose(fit -> database.run("SELECT 1 FROM " + table + " WHERE 1 = 0")
                .thenAccept(rows -> {})
                .exceptionallyCompose(missing -> Steps.each(dialect.createLog(table), database::run)));
    }

    String table() {
        return table;
    }

    String scope() {
        return scope;
    }

    String tag(String site) {
        return tags.computeIfAbsent(site, BranchName::tag);
    }

    private static void requirePrepares(String name, List<String[]> rows) {
        if (rows.get(0)[0].equals("0")) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    "\"%s\" can't take part in a two-phase commit: its max_prepared_transactions is 0".formatted(name),
                    "",
                    "Set max_prepared_transactions to at least maxconnections on that server, and restart it.");
        }
    }
}
