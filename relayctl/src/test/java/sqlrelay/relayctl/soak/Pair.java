package sqlrelay.relayctl.soak;

import java.util.List;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** A PostgreSQL primary and its standby, which can change places. */
final class Pair {
    private static final String[] SETTINGS = {"wal_keep_size=256MB", "wal_retrieve_retry_interval=200ms"};

    private final List<PostgresServer> servers;
    private final String database;

    Pair() {
        PostgresServer primary = PostgresServer.start(SETTINGS);
        database = primary.createDatabase().name();
        servers = List.of(primary, primary.startStandby(SETTINGS));
    }

    List<PostgresServer> servers() {
        return servers;
    }

    TestDatabase[] databases() {
        return servers.stream().map(server -> server.database(database)).toArray(TestDatabase[]::new);
    }

    /** As a failover tool would: the primary dies, the standby is promoted, and the old primary is made to follow it. */
    void failOver(long millisWithoutPrimary) {
        PostgresServer primary = primary();
        PostgresDatabase heir = other(primary).database(database);
        makeSynchronous(primary.database(database));
        primary.killHard();
        Threads.sleep(millisWithoutPrimary);
        heir.execute("select pg_promote()");
        primary.resumeAsStandbyOf(other(primary));
    }

    /** Has the relay try a switchover, and if it happened, makes the old primary follow the new one. */
    void switchOver(Runnable command) {
        PostgresServer primary = primary();
        command.run();
        if (!isStandby(other(primary))) {
            primary.stop();
            primary.resumeAsStandbyOf(other(primary));
        }
    }

    /** From then on the standby has every acknowledged write, so one that is lost was lost by the relay. */
    private static void makeSynchronous(TestDatabase primary) {
        primary.execute("alter system set synchronous_standby_names = '*'", "select pg_reload_conf()");
        // The checkpointer is the one that tells the sessions to wait.
        primary.execute("checkpoint");
        String caughtUp = "select count(*) from pg_stat_replication where sync_state = 'sync' and flush_lsn >= '%s'"
                .formatted(primary.queryText("select pg_current_wal_flush_lsn()"));
        Await.until("the standby has caught up", () -> primary.queryLong(caughtUp) == 1);
    }

    private PostgresServer primary() {
        return servers.get(isStandby(servers.get(0)) ? 1 : 0);
    }

    private PostgresServer other(PostgresServer server) {
        return servers.get(1 - servers.indexOf(server));
    }

    private boolean isStandby(PostgresServer server) {
        return server.database(database).queryLong("select pg_is_in_recovery()::int") == 1;
    }
}
