package sqlrelay.daemons.topology;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

final class PgCluster extends Cluster {
    private static final String[] SETTINGS = {"wal_retrieve_retry_interval=50ms", "wal_keep_size=64MB"};

    private final List<PostgresServer> servers = new ArrayList<>();

    PgCluster() {
        servers.add(PostgresServer.start(SETTINGS));
        database(0)
                .execute(
                        "create table beat as select 0 as n",
                        "create view whoami as select current_setting('port')::int as port");
        while (servers.size() < SIZE) {
            servers.add(servers.get(0).startStandby(SETTINGS));
        }
    }

    @Override
    TestDatabase database(int server) {
        return servers.get(server).database("postgres");
    }

    @Override
    List<PostgresServer> servers() {
        return servers;
    }

    @Override
    void setReplaying(int server, boolean replaying) {
        database(server).execute(replaying ? "select pg_wal_replay_resume()" : "select pg_wal_replay_pause()");
    }

    @Override
    void promote(int server) {
        database(server).execute("select pg_promote()");
        primary = server;
    }

    @Override
    void redirect(int server) {
        configure(
                server,
                "primary_conninfo = 'host=127.0.0.1 port=%d user=%s password=%s'"
                        .formatted(port(primary), PostgresServer.USER, PostgresServer.PASSWORD));
    }

    @Override
    void rejoin(int server) {
        servers.get(server).kill();
        servers.get(server).resumeAsStandbyOf(servers.get(primary));
    }

    @Override
    void makeSynchronous() {
        configure(primary, "synchronous_standby_names = 'any 1 (*)'");
        Await.until(
                "commits wait",
                () -> database(primary)
                        .queryColumn("select sync_state from pg_stat_replication")
                        .contains("quorum"));
    }

    @Override
    List<String> running(int server, String text) {
        return database(server)
                .queryColumn("select pid from pg_stat_activity where state = 'active' and pid <> pg_backend_pid()"
                        + " and backend_type = 'client backend' and query like '%" + text + "%'");
    }

    @Override
    void endSession(int server, String id, boolean queryOnly) {
        database(server).execute("select pg_%s_backend(%s)".formatted(queryOnly ? "cancel" : "terminate", id));
    }

    @Override
    String promoteCommand() {
        return "PGPASSWORD=%s %s -Xq -h \"$SQLRELAY_CANDIDATE_HOST\" -p \"$SQLRELAY_CANDIDATE_PORT\" -U %s postgres -c 'select pg_promote()'"
                .formatted(PostgresServer.PASSWORD, PostgresServer.binary("psql"), PostgresServer.USER);
    }

    @Override
    Connection connectThrough(int port, String user, String options) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:%d/%s?%s".formatted(port, RunningRelay.ID, options),
                user,
                RunningRelay.PASSWORD);
    }

    private void configure(int server, String setting) {
        database(server).execute("alter system set " + setting, "select pg_reload_conf()");
    }
}
