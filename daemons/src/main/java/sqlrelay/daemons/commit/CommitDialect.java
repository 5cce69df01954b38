package sqlrelay.daemons.commit;

import java.time.Duration;
import java.util.List;
import sqlrelay.core.RelayError;

/** How a kind of database spells two-phase commit. Names and ids are the relay's own, and need no quoting. */
public enum CommitDialect {
    POSTGRESQL {
        @Override
        public List<String> prepare(String branch) {
            return List.of("PREPARE TRANSACTION '" + branch + "'");
        }

        @Override
        public String finish(String branch, boolean commit) {
            return (commit ? "COMMIT" : "ROLLBACK") + " PREPARED '" + branch + "'";
        }

        @Override
        public String listPrepared() {
            return "SELECT gid FROM pg_catalog.pg_prepared_xacts WHERE database = pg_catalog.current_database()";
        }

        @Override
        public boolean isNoSuchBranch(RelayError error) {
            return error.sqlState().equals("42704");
        }

        @Override
        public String limitLockWaits(Duration limit) {
            return "SELECT pg_catalog.set_config('lock_timeout', '%d', true)".formatted(limit.toMillis())
                    + " WHERE pg_catalog.current_setting('lock_timeout') = '0'";
        }

        @Override
        public String table(String name) {
            return "sqlrelay." + name;
        }

        @Override
        List<String> createLog(String table) {
            return List.of(
                    "CREATE SCHEMA IF NOT EXISTS sqlrelay",
                    "GRANT USAGE ON SCHEMA sqlrelay TO PUBLIC",
                    "CREATE TABLE IF NOT EXISTS %s (id text COLLATE \"C\" PRIMARY KEY, committed int NOT NULL)"
                            .formatted(table),
                    "GRANT INSERT ON %s TO PUBLIC".formatted(table));
        }

        @Override
        String record(String table, String id) {
            return "SELECT " + DURABLY + "; " + super.record(table, id);
        }

        @Override
        String settle(String table, String id) {
            return "SET LOCAL lock_timeout = 100; INSERT INTO %s VALUES ('%s', 0)".formatted(table, id)
                    + " ON CONFLICT (id) DO UPDATE SET id = excluded.id RETURNING committed";
        }

        @Override
        String prune(String table, String ids) {
            return "SET LOCAL lock_timeout = 100; DELETE FROM %s WHERE id IN (%s)".formatted(table, ids);
        }
    },

    MARIADB {
        @Override
        public List<String> prepare(String branch) {
            return List.of("XA END '" + branch + "'", "XA PREPARE '" + branch + "'");
        }

        @Override
        public String finish(String branch, boolean commit) {
            return (commit ? "XA COMMIT '" : "XA ROLLBACK '") + branch + "'";
        }

        @Override
        public String listPrepared() {
            return "XA RECOVER";
        }

        @Override
        public boolean isNoSuchBranch(RelayError error) {
            return error.number() == 1397 || error.number() == 1402;
        }

        @Override
        public String limitLockWaits(Duration limit) {
            return "DO 0"; // innodb_lock_wait_timeout always limits them.
        }

        @Override
        public String table(String name) {
            return "sqlrelay_" + name;
        }

        @Override
        List<String> createLog(String table) {
            return List.of("CREATE TABLE IF NOT EXISTS " + table
                    + " (id varbinary(64) PRIMARY KEY, committed int NOT NULL) ENGINE=InnoDB");
        }

        @Override
        String settle(String table, String id) {
            return "SET STATEMENT innodb_lock_wait_timeout = 0 FOR INSERT INTO %s VALUES ('%s', 0)".formatted(table, id)
                    + " ON DUPLICATE KEY UPDATE id = id RETURNING committed";
        }

        /** A plain IN list becomes a scan of the table, which would wait for the rows of transactions under way. */
        @Override
        String prune(String table, String ids) {
            return "SET STATEMENT innodb_lock_wait_timeout = 0 FOR DELETE log FROM"
                    + " JSON_TABLE('[%s]', '$[*]' COLUMNS (id varbinary(64) PATH '$')) old"
                            .formatted(ids.replace('\'', '"'))
                    + " STRAIGHT_JOIN %s log FORCE INDEX (PRIMARY) ON log.id = old.id".formatted(table);
        }
    };

    /** An expression for PostgreSQL. A decision that a crash could take back would undo only the lead's part. */
    public static final String DURABLY = "CASE pg_catalog.current_setting('synchronous_commit') WHEN 'off'"
            + " THEN pg_catalog.set_config('synchronous_commit', 'on', true) END";

    public abstract List<String> prepare(String branch);

    public abstract String finish(String branch, boolean commit);

    /** A query with a row for each prepared branch, whose last column is the branch's name. */
    public abstract String listPrepared();

    public abstract boolean isNoSuchBranch(RelayError error);

    /**
     * A query that limits the transaction's lock waits, unless its session has a limit. No server sees a cycle of waits
     * that runs through another.
     */
    public abstract String limitLockWaits(Duration limit);

    /** The full name of one of the relay's own tables. */
    public abstract String table(String name);

    abstract List<String> createLog(String table);

    String record(String table, String id) {
        return insert(table, "'" + id + "'");
    }

    static String insert(String table, String idValue) {
        return "INSERT INTO " + table + " VALUES (" + idValue + ", 1)";
    }

    /** Gives 1 if the transaction committed and 0 if it never can. While it is under way, its row is locked. */
    abstract String settle(String table, String id);

    /** @param ids string literals, with commas between them */
    abstract String prune(String table, String ids);
}
