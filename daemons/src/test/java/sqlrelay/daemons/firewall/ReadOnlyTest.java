package sqlrelay.daemons.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.testkit.Jdbc.execute;
import static sqlrelay.testkit.Jdbc.failure;
import static sqlrelay.testkit.Jdbc.text;
import static sqlrelay.testkit.Tasks.meanwhile;

import java.io.StringWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.fastpath.FastpathArg;
import sqlrelay.client.ConnectionSettings;
import sqlrelay.client.RelayConnection;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.backend.mysql.MyBackend;
import sqlrelay.daemons.backend.mysql.monitor.MyMonitor;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.mysql.MyTextRules;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.TestDatabase;

class ReadOnlyTest {
    private static final String READER = "reader";
    private static final List<String> WRITES = List.of(
            "insert into t values (2)",
            "/* c */ UPDATE t set id = 2",
            "select id from t; delete from t",
            "with c as (select 1 from t) delete from t",
            "create table u (id int)",
            "select id into u from t");

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb", "sqlite", "h2", "firebird"})
    void readerReadsAndNeverWritesWhileOthersDo(String kind) throws Exception {
        try (Site site = site(Site.database(kind))) {
            for (String protocol : Site.PROTOCOLS) {
                try (Connection reader = site.connect(protocol, READER);
                        Connection writer = site.connect(protocol, RunningRelay.USER)) {
                    for (String sql : WRITES) {
                        assertThat(failure(reader, sql).getMessage()).as(sql).contains("may only read");
                    }
                    assertThat(text(reader, "select id from t where 'delete' <> 'drop'"))
                            .isEqualTo("1");
                    reader.setAutoCommit(false);
                    assertThat(text(reader, "select id from t")).isEqualTo("1");
                    reader.commit();
                    execute(writer, "update t set id = 1");
                }
            }
            try (RelayConnection loader = new RelayConnection(new ConnectionSettings()
                    .address("127.0.0.1", site.relay.port("sqlrclient"))
                    .login(READER, Site.PASSWORD))) {
                assertThatThrownBy(() -> loader.load("t", List.of("id")).finish())
                        .hasMessageContaining("may only read");
            }
            site.assertUnchanged();
        }
    }

    @Test
    @SuppressWarnings("deprecation") // The driver has no other way to call a function by number.
    void postgresqlHasNoWayAround() throws Exception {
        TestDatabase database = Site.database("postgresql");
        database.execute(
                "create function wipe() returns int language sql as 'delete from t returning id'",
                "create view innocent as select wipe()",
                "create function unlock() returns text language sql"
                        + " as $$select set_config('default_transaction_read_only', 'off', false)$$",
                "create function slip() returns int language plpgsql as $$begin"
                        + " perform set_config('transaction_read_only', null, true); return wipe(); end$$",
                "create view sly as select slip()",
                "create function forget() returns int language plpgsql as"
                        + " 'begin reset transaction_read_only; return wipe(); end'",
                "create function clear(x text) returns int language sql as 'select set_config(x, null, true); select wipe()'",
                "create function parsed() returns text return set_config('transaction_read_only', null, true)",
                "create function end_session(id int) returns bool stable language sql as 'select pg_terminate_backend(id)'",
                "create function store() returns oid return lo_create(0)",
                "create function tell() returns void language plpgsql as 'begin notify news; end'",
                "create function export() returns void language plpgsql as $$begin copy t to '/dev/null'; end$$",
                "create function tenant() returns text language sql as $$select set_config('app.tenant', '7', true)$$",
                "create function run(x text) returns void language plpgsql as 'begin execute x; end'");
        try (Site site = site(database)) {
            for (String protocol : List.of("postgresql", "sqlrclient")) {
                try (Connection reader = site.connect(protocol, READER, optionsToWrite(protocol))) {
                    assertAllRefused(reader, """
                            begin read write
                            set transaction read write
                            set session characteristics as transaction read write
                            set default_transaction_read_only = off
                            set "transaction_read_only" to default
                            reset transaction_read_only
                            select set_config('transaction_read_only', null, true)
                            select pg_catalog."set_config"('default_transaction_' || 'read_only', 'off', false)
                            update pg_settings set setting = 'off' where name = 'default_transaction_read_only'
                            do $$ begin commit; set transaction read write; delete from t; end $$
                            prepare p as delete from t
                            explain analyze create table u as select 1
                            copy t to '/dev/null'
                            copy (delete from t returning id) to stdout
                            select lo_create(0)
                            select U&"set_config" uescape '!' ('transaction_read_only', null, true)
                            select unlock()
                            select slip()
                            select * from sly
                            prepare s as select * from sly
                            select forget()
                            select clear('transaction_read_only')
                            select parsed(), wipe()
                            select end_session(0)
                            select store()
                            select tell()
                            select export()
                            select run('reset transaction_read_only; delete from t')
                            """);
                    for (String reset : List.of("reset all", "discard all", "set default_transaction_read_only = on")) {
                        execute(reader, reset);
                        assertThat(failure(reader, "select * from innocent").getSQLState())
                                .isEqualTo("25006");
                    }
                    assertThat(text(reader, "select tenant()")).isEqualTo("7");
                    execute(reader, "prepare w as select wipe()");
                    assertThat(failure(reader, "execute w").getSQLState()).isEqualTo("25006");
                }
            }
            try (Connection reader = site.connect("postgresql", READER, "preferQueryMode=simple")) {
                assertThat(failure(reader, "reset all; commit; select wipe()").getSQLState())
                        .isEqualTo("25006");
                PGConnection driver = reader.unwrap(PGConnection.class);
                StringWriter copied = new StringWriter();
                driver.getCopyAPI().copyOut("copy t to stdout", copied);
                assertThat(copied).hasToString("1\n");
                assertThatThrownBy(() -> driver.getCopyAPI().copyIn("copy t from stdin"))
                        .hasMessageContaining("may only read");
                driver.getFastpathAPI().addFunction("lo_creat", 957);
                driver.getFastpathAPI().addFunction("set_config", 2078);
                FastpathArg[] arguments = {new FastpathArg(-1)};
                assertThatThrownBy(() -> driver.getFastpathAPI().fastpath("lo_creat", arguments))
                        .hasMessageContaining("may only read");
                assertThatThrownBy(() -> driver.getFastpathAPI().fastpath("set_config", arguments))
                        .hasMessageContaining("called by number");
                assertThat(text(reader, "select count(*) from pg_largeobject_metadata"))
                        .isEqualTo("0");
                assertThat(reader.getMetaData()
                                .getTables(null, "public", "t", null)
                                .next())
                        .isTrue();
            }
            try (Wire wire = Wire.to(site.relay)) {
                site.reload(
                        relay -> relay.element("<restrictions><restriction user='*' readonly='yes'/></restrictions>"));
                assertThat(wire.next()).isEqualTo("E 57P01");
            }
            try (Wire wire = Wire.to(site.relay)) {
                wire.run("reset all").run("commit").run("select wipe()").sync();
                wire.run("discard all").run("select wipe()").sync().send();
                assertThat(wire.untilReady()).contains("E 25006");
                assertThat(wire.untilReady()).contains("E 25006");
            }
            site.assertUnchanged();
        }
    }

    @Test
    void mariaDbHasNoWayAround() throws Exception {
        TestDatabase database = Site.database("mariadb");
        database.execute(
                "create function wipe() returns int deterministic begin delete from t; return 1; end",
                "create function widen() returns int begin set global max_error_count = default; return 1; end",
                "create function export() returns int begin select 1 into outfile '/dev/null'; return 1; end",
                "create function next_one() returns int begin set transaction read write; return 1; end",
                "create function free() returns int deterministic begin set session tx_read_only = 0; return 1; end");
        try (Site site = site(database)) {
            for (String protocol : List.of("mysql", "sqlrclient")) {
                try (Connection reader = site.connect(protocol, READER)) {
                    assertAllRefused(reader, """
                            start transaction read write
                            set session transaction read write
                            set @@session.`tx_read_only` = 0
                            set global max_connections = 10
                            set statement tx_read_only = 0 for select wipe()
                            /*!50000 delete from t */
                            select 1 /*!99999 x */ /*! into outfile '/dev/null' */
                            select /*!50000.5into outfile '/dev/null' */
                            select u.x'\\'' into outfile '/dev/null' from (select 1 x) u -- '
                            prepare p from 'set tx_read_only = 0'
                            prepare p from @text
                            execute immediate 'delete from t'
                            begin not atomic set tx_read_only = 0; end
                            call anything()
                            flush tables
                            select free()
                            select widen()
                            select export()
                            select next_one()
                            """);
                    assertThat(failure(reader, "select wipe()").getErrorCode()).isEqualTo(1792);
                    assertThat(failure(reader, "execute immediate 'select wipe()'")
                                    .getErrorCode())
                            .isEqualTo(1792);
                    assertThat(text(reader, "show create table t")).isEqualTo("t");
                }
            }
            try (Connection reader = site.connect("mysql", READER, "useResetConnection=true")) {
                reader.unwrap(org.mariadb.jdbc.Connection.class).reset();
                assertThat(failure(reader, "select wipe()").getErrorCode()).isEqualTo(1792);
            }
            site.assertUnchanged();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgresql | postgresql | language plpgsql as 'begin %s return 1; end' | reset transaction_read_only; delete from t;
            mariadb    | mysql      | deterministic begin %s return 1; end         | set session tx_read_only = 0;
            """)
    void codeThatWasJustMadeOrReplacedIsReadFirst(String kind, String protocol, String body, String escape)
            throws Exception {
        String define = "create or replace function %s() returns int " + body;
        try (Site site = site(Site.database(kind));
                Connection reader = site.connect(protocol, READER);
                Connection writer = site.connect(protocol, RunningRelay.USER)) {
            for (int round = 0; round < 2; round++) {
                execute(writer, define.formatted("replaced", ""));
                assertThat(text(reader, "select replaced()")).isEqualTo("1");
                execute(writer, define.formatted("replaced", escape));
                assertAllRefused(reader, "select replaced()");
                site.database.execute(define.formatted("made" + round, escape));
                assertAllRefused(reader, "select made" + round + "()");
            }
            site.assertUnchanged();
        }
    }

    @Test
    void aReaderWaitsForATableThatDdlHolds() throws Exception {
        try (Site site = site(Site.database("mariadb"));
                Connection reader = site.connect("mysql", READER);
                Connection holder = site.database.connect()) {
            site.database.execute("create table z (n int)");
            execute(holder, "lock tables z read");
            CompletableFuture<Void> ddl = CompletableFuture.runAsync(
                    () -> site.database.execute("rename table t to x, x to t, z to x, x to z"));
            MyBackend backend = (MyBackend) site.relay.instance().backend();
            MyMonitor monitor = backend.monitorOf(backend.pool().servers().get(0));
            Await.until(
                    "the relay finds the table held",
                    () -> monitor.classifier()
                            .classify("select id from t", MyTextRules.DEFAULT)
                            .has(Effect.HELD_TABLES));
            Future<String> read = meanwhile(() -> text(reader, "select id from t"));
            Await.until(
                    "the reader has a connection",
                    () -> read.isDone() || site.relay.pool().active() > 0);
            monitor.catalog().reread().join();
            monitor.catalog().reread().join();
            execute(holder, "unlock tables");
            ddl.join();
            assertThat(read.get()).isEqualTo("1");
        }
    }

    @Test
    @EnabledIfSystemProperty(named = "sqlrelay.slow", matches = "true", disabledReason = "it waits for 10 s")
    void aReaderIsRefusedWhileTheCatalogCannotBeReadAndThenGoesOn() throws Exception {
        try (Site site = site(Site.database("postgresql"));
                Connection reader = site.connect("postgresql", READER);
                Connection holder = site.database.connect()) {
            holder.setAutoCommit(false);
            execute(holder, "lock table pg_catalog.pg_policy");
            site.database.execute("create function unread() returns int language sql as 'select 7'");
            assertThat(failure(reader, "select unread()").getMessage()).contains("has not read the catalog in 10 s");
            holder.rollback();
            assertThat(text(reader, "select unread()")).isEqualTo("7");
        }
    }

    @Test
    void firebirdRefusesWhatAProcedureWrites() throws Exception {
        TestDatabase database = Site.database("firebird");
        database.execute("create procedure wipe returns (n int) as begin delete from t; n = 1; suspend; end");
        try (Site site = site(database);
                Connection reader = site.connect("sqlrclient", READER)) {
            assertThatThrownBy(() -> text(reader, "select n from wipe")).hasMessageContaining("read-only");
            site.assertUnchanged();
        }
    }

    @Test
    void h2KeepsNothingThatAFunctionWrites() throws Exception {
        TestDatabase database = Site.database("h2");
        database.execute("create alias wipe for '" + Procedures.class.getName() + ".wipe'");
        try (Site site = site(database);
                Connection reader = site.connect("sqlrclient", READER)) {
            text(reader, "select wipe()");
            text(reader, "explain analyze select wipe()");
            reader.setAutoCommit(false);
            text(reader, "select wipe()");
            reader.commit();
            failure(reader, "select * from old table (delete from t)");
            failure(reader, "select 1 // '\n; delete from t -- '");
            site.assertUnchanged();
        }
    }

    public static final class Procedures {
        private Procedures() {}

        public static int wipe(Connection connection) throws SQLException {
            execute(connection, "delete from t");
            return 1;
        }
    }

    private static String[] optionsToWrite(String protocol) {
        return protocol.equals("postgresql")
                ? new String[] {"options=-c%20default_transaction_read_only=off"}
                : new String[0];
    }

    private static void assertAllRefused(Connection reader, String statements) {
        statements
                .lines()
                .forEach(sql -> assertThat(failure(reader, sql).getMessage())
                        .as(sql)
                        .containsAnyOf("may only read", "can't check", "may not run code"));
    }

    private static Site site(TestDatabase database) {
        return new Site(database, relay -> relay.user(READER, Site.PASSWORD, "readonly='yes'"));
    }
}
