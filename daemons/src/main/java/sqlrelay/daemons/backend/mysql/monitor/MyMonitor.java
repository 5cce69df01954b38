package sqlrelay.daemons.backend.mysql.monitor;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import sqlrelay.core.sql.Fingerprint;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.backend.mysql.connection.ServerDefaults.Globals;
import sqlrelay.daemons.classify.mysql.MyCatalog;
import sqlrelay.daemons.classify.mysql.MyCatalogLoader;
import sqlrelay.daemons.classify.mysql.MyClassifier;
import sqlrelay.daemons.sharing.watch.ServerMonitor;

/** Watches one MySQL or MariaDB server: its catalog, its defaults and who waits for a table. */
public final class MyMonitor extends ServerMonitor<MyClassifier> {
    public static final String LOCK_WAIT_TIMEOUT = "lock_wait_timeout";

    private static final String SET_UP =
            "SET NAMES utf8mb4, autocommit = 1, sql_mode = '', sql_select_limit = 18446744073709551615";

    private static final String LOCKS = """
            SELECT id, CONCAT(IFNULL(db, ''), ' ', LEFT(info, 2000)) FROM information_schema.processlist
             WHERE state LIKE 'Waiting for table%' AND info IS NOT NULL
            UNION ALL SELECT NULL, @@GLOBAL.lock_wait_timeout""";

    private final Consumer<Globals> onGlobals;

    public MyMonitor(Access access, Consumer<Globals> onGlobals) {
        super(access, SET_UP, new MyClassifier(MyCatalog.EMPTY));
        this.onGlobals = onGlobals;
    }

    /** The server doesn't say which table a thread waits for, so the shape of its statement stands for that. */
    @Override
    public CompletableFuture<Locks> locks() {
        return run(LOCKS).thenApply(rows -> {
            Locks locks = new Locks();
            for (String[] row : rows) {
                if (row[0] == null) {
                    locks.defaultTimeouts().put(LOCK_WAIT_TIMEOUT, row[1]);
                } else {
                    String shape = Fingerprint.of(row[1], LexicalRules.MYSQL);
                    locks.awaited().put(Long.valueOf(row[0]), shape);
                    locks.exclusive().add(shape);
                }
            }
            return locks;
        });
    }

    @Override
    protected Supplier<CompletableFuture<MyClassifier>> loader(Set<String> harmlessFunctions) {
        MyCatalogLoader loader = new MyCatalogLoader(harmlessFunctions);
        return () -> run(Globals.QUERY)
                .thenAccept(rows -> onGlobals.accept(Globals.of(rows.get(0))))
                .thenCompose(read -> loader.refresh(this))
                .thenApply(catalog -> classifier().judgingBy(catalog));
    }
}
