package sqlrelay.daemons.topology;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.TestDatabase;

final class MariaDbCluster extends Cluster {
    private final List<MariaDbServer> servers = IntStream.range(0, SIZE)
            .parallel()
            .mapToObj(each -> MariaDbServer.startLogging(
                    "read-only", "innodb-flush-log-at-trx-commit=2", "rpl-semi-sync-slave-enabled"))
            .toList();

    MariaDbCluster() {
        for (MariaDbServer server : servers) {
            server.database("mysql")
                    .execute(
                            "set sql_log_bin = 0",
                            "create database app",
                            "create table app.whoami as select " + server.port() + " as port");
        }
        database(0).execute("set global read_only = off", "create table beat as select 0 as n");
        replicas().forEach(this::redirect);
    }

    @Override
    TestDatabase database(int server) {
        return servers.get(server).database("app");
    }

    @Override
    List<MariaDbServer> servers() {
        return servers;
    }

    @Override
    void setReplaying(int server, boolean replaying) {
        database(server).execute(replaying ? "start slave sql_thread" : "stop slave sql_thread");
    }

    @Override
    void promote(int server) {
        // Stopping a semi-synchronous replica has it log in to its primary, which may be frozen.
        database(server)
                .execute(
                        "set global rpl_semi_sync_slave_kill_conn_timeout = 1",
                        "stop slave",
                        "reset slave all",
                        "set global read_only = off");
        primary = server;
    }

    @Override
    void redirect(int server) {
        servers.get(server).follow(servers.get(primary));
    }

    /** It may have run a commit that reached it while it was frozen, so its own history is dropped. */
    @Override
    void rejoin(int server) {
        String position = database(primary).queryText("select @@gtid_binlog_pos");
        database(server).execute("reset master", "set global gtid_slave_pos = '" + position + "'");
        redirect(server);
    }

    @Override
    void makeSynchronous() {
        database(primary)
                .execute("set global rpl_semi_sync_master_wait_point = after_sync,"
                        + " global rpl_semi_sync_master_timeout = 600000, global rpl_semi_sync_master_enabled = on");
        Await.until(
                "commits wait",
                () -> database(primary)
                                .queryLong("select variable_value from information_schema.global_status"
                                        + " where variable_name = 'rpl_semi_sync_master_clients'")
                        > 0);
    }

    @Override
    List<String> running(int server, String text) {
        return database(server)
                .queryColumn("select id from information_schema.processlist"
                        + " where id <> connection_id() and info like '%" + text + "%'");
    }

    @Override
    void endSession(int server, String id, boolean queryOnly) {
        database(server).execute((queryOnly ? "kill query " : "kill ") + id);
    }

    @Override
    String promoteCommand() {
        return ("MYSQL_PWD=%s %s --no-defaults -h \"$SQLRELAY_CANDIDATE_HOST\" -P \"$SQLRELAY_CANDIDATE_PORT\" -u %s"
                        + " -e 'stop slave; reset slave all; set global read_only = off'")
                .formatted(MariaDbServer.PASSWORD, MariaDbServer.binary("mariadb"), MariaDbServer.USER);
    }

    @Override
    Connection connectThrough(int port, String user, String options) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:mariadb://127.0.0.1:%d/%s?useServerPrepStmts=true&%s".formatted(port, RunningRelay.ID, options),
                user,
                RunningRelay.PASSWORD);
    }
}
