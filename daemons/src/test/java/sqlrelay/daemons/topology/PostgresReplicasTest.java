package sqlrelay.daemons.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.testkit.Jdbc.execute;
import static sqlrelay.testkit.Jdbc.number;
import static sqlrelay.testkit.Jdbc.text;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import sqlrelay.daemons.RunningRelay;

class PostgresReplicasTest extends ReplicasContract {
    @Override
    Cluster newCluster() {
        return new PgCluster();
    }

    @Override
    String setTimeZone() {
        return "set time zone 'Etc/GMT-5'";
    }

    @Override
    String hourOfEpoch() {
        return "to_char(to_timestamp(0), 'HH24')";
    }

    @Override
    Connection connectForWriting(ClusterRelay through) throws SQLException {
        Connection client = cluster.connectThrough(through.port(0), RunningRelay.USER, "targetServerType=primary");
        assertThat(client.unwrap(PGConnection.class).getParameterStatus("in_hot_standby"))
                .isEqualTo("off");
        return client;
    }

    /** R1, R2 and R3 */
    @Test
    @Order(HARMLESS)
    void whatOnlyLooksLikeAReadHasItsEffectOnThePrimary() throws Exception {
        cluster.setUp(
                "create table log (n int); insert into log values (1), (2)",
                "create unlogged table scratch as select 5 as n",
                "create sequence numbers",
                "create function note() returns int language sql as 'insert into log values (3) returning n'");
        try (Connection client = cluster.connectThrough(relay.port(0), RunningRelay.USER, "preferQueryMode=simple")) {
            for (List<String> each : List.of(
                    List.of("with u as (update log set n = 10 where n = 1 returning *) select n from u", "10"),
                    List.of("select n from log where n = 2 for no key update skip locked", "2"),
                    List.of("select note()", "3"),
                    List.of("select nextval('numbers')", "1"),
                    List.of("select last_value from numbers", "1"),
                    List.of("select n from scratch", "5"))) {
                awaitReplicaRead(client);
                assertThat(text(client, each.get(0))).as(each.get(0)).isEqualTo(each.get(1));
            }
            for (String sql : List.of(
                    "explain analyze delete from log where n = 2",
                    "select 1; insert into log values (4)",
                    "select * into copied from log",
                    "select pg_advisory_lock(1)")) {
                awaitReplicaRead(client);
                execute(client, sql);
            }
            assertThat(cluster.database(0).queryColumn("select n from copied"))
                    .containsExactlyInAnyOrder("10", "3", "4");
            assertThat(cluster.database(0).queryText("select pg_try_advisory_lock(1)"))
                    .isEqualTo("f");
            execute(client, "select pg_advisory_unlock(1); create temporary table mine as select 6 as n");
            assertThat(number(client, "select n from mine")).isEqualTo(6);
        }
    }

    /** R5 */
    @Test
    @Order(HARMLESS)
    void aStandbyAppliesTheClientsRoleAndRowSecurity() throws Exception {
        cluster.setUp("""
                create role tenant; create table notes (owner text); insert into notes values ('a'), ('b'), ('b');
                alter table notes enable row level security; grant select on notes, whoami to tenant;
                create policy own on notes using (owner = current_setting('app.tenant'))""");
        String count = "(select count(*) from notes)";
        try (Connection tenant = connect(relay);
                Connection owner = connect(relay)) {
            execute(tenant, "set role tenant; select set_config('app.tenant', 'b', false)");
            assertThat(onReplica(tenant, count)).isEqualTo("2");
            assertThat(onReplica(owner, count)).isEqualTo("3");
        }
    }

    @Test
    @Order(HARMLESS)
    void aSerializableOrListeningClientReadsOnThePrimary() throws Exception {
        try (Connection serializable = connect(relay);
                Connection listener = connect(relay);
                Connection plain = connect(relay)) {
            serializable.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            execute(listener, "listen changes");
            awaitReplicaRead(plain);
            assertThat(number(serializable, WHO)).isEqualTo(cluster.port(0));
            assertThat(number(listener, WHO)).isEqualTo(cluster.port(0));
        }
    }

    @Test
    @Order(HARMLESS)
    void anUnflushedCommitIsReadAndAnOpenTransactionHoldsNoReplicaBack() throws Exception {
        try (Connection client = connect(relay);
                Connection open = cluster.database(0).connect()) {
            open.setAutoCommit(false);
            execute(client, "set synchronous_commit = off");
            awaitReplicaRead(client);
            execute(client, "insert into items values (-1)");
            execute(open, "insert into items values (-2)");
            assertThat(number(client, "select count(*) from items where id < 0"))
                    .isOne();
            assertThat(onReplica(client, "(select count(*) from items where id < 0)"))
                    .isEqualTo("1");
        }
    }

    /** As during VACUUM FULL, both the maintenance connection and every new login wait for the lock. */
    @Test
    @Order(2)
    void aServerWhoseCatalogIsLockedIsNotTakenForFrozen() throws Exception {
        try (ClusterRelay lone = start(only(0).set("servertimeout", "1"));
                Connection client = connect(lone)) {
            // The catalog is read only once some transaction has ended, as the inner block's does.
            execute(client, """
                    do $$ begin
                        lock pg_class;
                        begin insert into items values (24); raise 'undo'; exception when others then end;
                        perform pg_sleep(2.5);
                        insert into items values (23);
                    end $$""");
            assertThat(number(client, "select count(*) from items where id = 23"))
                    .isOne();
        }
    }
}
