package sqlrelay.daemons.admin;

import sqlrelay.config.control.PoolStatus;
import sqlrelay.config.control.Stats;
import sqlrelay.config.control.Table;

/** SHOW POOLS and SHOW STATS in PgBouncer 1.18's columns. */
final class PgBouncerViews {
    private PgBouncerViews() {}

    static Table pools(String database, String user, PoolStatus pool) {
        Table table = Table.withColumns("database user cl_active# cl_waiting# cl_active_cancel_req#"
                + " cl_waiting_cancel_req# sv_active# sv_active_cancel# sv_being_canceled# sv_idle# sv_used# sv_tested#"
                + " sv_login# maxwait# maxwait_us# pool_mode");
        // No connection or request is ever in the states that are given as 0.
        table.add(
                database,
                user,
                Math.max(0, pool.clients() - pool.waiting()),
                pool.waiting(),
                0,
                0,
                pool.active() + pool.pinned(),
                0,
                0,
                pool.idle(),
                0,
                0,
                pool.opening(),
                pool.longestWaitMicros() / 1_000_000,
                pool.longestWaitMicros() % 1_000_000,
                pool.pooling().equals("session") ? "session" : "transaction");
        return table;
    }

    static Table stats(String database, Stats now, Stats earlier) {
        Table table = Table.withColumns("database total_xact_count# total_query_count# total_received# total_sent#"
                + " total_xact_time# total_query_time# total_wait_time# avg_xact_count# avg_query_count# avg_recv#"
                + " avg_sent# avg_xact_time# avg_query_time# avg_wait_time#");
        long millis = Math.max(1, now.uptimeMillis() - earlier.uptimeMillis());
        long transactions = now.transactions() - earlier.transactions();
        long statements = now.statements() - earlier.statements();
        table.add(
                database,
                now.transactions(),
                now.statements(),
                now.receivedBytes(),
                now.sentBytes(),
                now.transactionMicros(),
                now.totalMicros(),
                now.waitMicros(),
                transactions * 1000 / millis,
                statements * 1000 / millis,
                (now.receivedBytes() - earlier.receivedBytes()) * 1000 / millis,
                (now.sentBytes() - earlier.sentBytes()) * 1000 / millis,
                (now.transactionMicros() - earlier.transactionMicros()) / Math.max(1, transactions),
                (now.totalMicros() - earlier.totalMicros()) / Math.max(1, statements),
                (now.waitMicros() - earlier.waitMicros()) / Math.max(1, now.leases() - earlier.leases()));
        return table;
    }
}
