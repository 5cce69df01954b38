package sqlrelay.daemons.classify.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** The loader runs as a role with no privileges, and gives up on any lock. */
class PgCatalogLoaderTest {
    private static final PgCatalogLoader LOADER = new PgCatalogLoader(Set.of());
    private static PostgresDatabase database;
    private static JdbcQueries queries;
    private static Connection connection;

    @BeforeAll
    static void connect() throws SQLException {
        database = PostgresServer.shared().createDatabase();
        connection = database.connect();
        execute("""
                create role catalog_reader login password 'reader';
                alter role catalog_reader set lock_timeout = '5s';
                create table busy (id serial primary key, note text check (note <> ''));
                create view busy_view as select * from busy;
                create function noop() returns trigger language plpgsql as 'begin return new; end'""");
        queries = new JdbcQueries(database.as("catalog_reader", "reader"));
    }

    @AfterAll
    static void disconnect() throws SQLException {
        queries.close();
        connection.close();
    }

    @Test
    void anIdleServerCostsOneTrivialQuery() {
        PgCatalog before = refresh();
        Await.until("a refresh of one query", () -> {
            queries.count = 0;
            return refresh().equals(before) && queries.count == 1;
        });
    }

    @Test
    void aWriteCostsOnlyAScanOfRowVersions() throws SQLException {
        for (int round = 0; round < 2; round++) {
            execute("insert into busy (note) values ('a')");
            refresh();
        }
        execute("insert into busy (note) values ('a'); analyze busy");
        queries.count = 0;
        refresh();
        assertThat(queries.count).isEqualTo(2);
    }

    @Test
    void writesMaintenanceAndTemporaryObjectsChangeNothing() throws SQLException {
        PgCatalog before = refresh();
        for (String sql : List.of(
                "insert into busy (note) values ('a')",
                "vacuum analyze busy",
                "vacuum full busy",
                "truncate busy",
                "create temp table t (id serial primary key, a text default 'x' check (a <> ''))",
                "create trigger t after insert on t execute function noop()",
                "create view v as select * from t",
                "create function pg_temp.f() returns int language sql as 'select 1'",
                "create domain pg_temp.d as int check (value > 0)",
                "discard temp")) {
            execute(sql);
            assertThat(refresh()).as(sql).isSameAs(before);
        }
    }

    @Test
    void everyKindOfDefinitionIsNoticed() throws SQLException {
        for (String sql : List.of(
                "create schema s",
                "create table s.t (id int not null, a varchar(5))",
                "alter table s.t alter a type varchar(9)",
                "alter table s.t alter a type text",
                "alter table s.t rename a to b",
                "alter table s.t alter b set default 'x'",
                "alter table s.t alter id add generated always as identity",
                "create unique index i on s.t (id)",
                "alter table s.t add check (id > 0)",
                "create policy p on s.t using (true)",
                "alter policy p on s.t using (false)",
                "alter table s.t enable row level security",
                "create trigger t after insert on s.t execute function noop()",
                "create rule r as on delete to s.t do nothing",
                "create table s.child (like s.t including constraints)",
                "alter table s.child inherit s.t",
                "create view s.v as select 1 as a",
                "create or replace view s.v as select 2 as a",
                "alter view s.v rename to w",
                "alter view s.w set schema public",
                "create function s.f(int) returns int language sql as 'select 1'",
                "create or replace function s.f(int) returns int language sql as 'select 2'",
                "alter extension plpgsql add function s.f(int)",
                "alter extension plpgsql drop function s.f(int)",
                "create operator s.!! (rightarg = int, function = s.f)",
                "create domain s.d as int",
                "alter domain s.d add check (value > 0)",
                "create cast (uuid as xml) with inout",
                "create type s.e as enum ('a')",
                "alter type s.e rename value 'a' to 'b'",
                "drop index s.i",
                "alter table s.t drop b",
                "alter schema s rename to renamed")) {
            PgCatalog before = refresh();
            execute(sql);
            assertThat(refresh()).as(sql).isNotSameAs(before);
        }
    }

    /** Each step makes its objects in another page than the last did, and changes what some statement does. */
    @Test
    void pagesThatAreKeptGiveTheFactsOfAWholeReading() throws SQLException {
        List<String> statements = List.of(
                "insert into p.a values (1)",
                "update p.a set n = 2 where id = 1",
                "delete from p.a",
                "select * from p.a where id = 1",
                "select * from p.v",
                "insert into p.b values (1)",
                "select p.f(1), 1::p.d",
                "select #!# 1",
                "select * from q.a where id = 1",
                "select q.f(1)");
        PgCatalogLoader loader = new PgCatalogLoader(Set.of("q.f"));
        List<?> before = List.of();
        for (String sql : List.of(
                "create schema p; create table p.a (id int not null, n int)",
                "create unique index on p.a (id)",
                "alter table p.a alter id add generated by default as identity",
                "create function p.f(int) returns int stable language sql as 'select 1'; create domain p.d as int",
                "create view p.v as select p.f(1)",
                "create or replace function p.f(int) returns int language sql as 'select pg_advisory_lock(1); select 1'",
                "alter domain p.d add check (set_config('a.b', 'c', false) <> '')",
                "create table p.b (id int references p.a (id) on delete cascade)",
                "alter table p.b add n p.d",
                "create operator p.#!# (rightarg = int, function = p.f)",
                "create function p.t() returns trigger language plpgsql as 'begin notify c; return new; end';"
                        + " create trigger t after delete on p.a execute function p.t()",
                "create table p.c () inherits (p.a)",
                "alter table p.c no inherit p.a",
                "alter table p.a alter id drop identity",
                "drop table p.b",
                "create policy p on p.a using (p.f(id) = 1); alter table p.a enable row level security",
                "alter schema p rename to q",
                "drop schema q cascade")) {
            execute("select count(lo_unlink(lo_create(0))) from generate_series(1, 256); " + sql);
            List<?> after = describe(loader.refresh(queries).join(), statements);
            assertThat(after)
                    .as(sql)
                    .isNotEqualTo(before)
                    .isEqualTo(describe(
                            new PgCatalogLoader(Set.of("q.f")).refresh(queries).join(), statements));
            before = after;
        }
    }

    @Test
    void ddlReplacesOnlyThePagesThatItTouched() throws SQLException {
        execute("create table altered (n int)");
        List<CatalogPage> before = refresh().pages();
        execute("alter table altered add m int");
        assertThat(refresh().pages()).filteredOn(page -> !before.contains(page)).hasSize(1);
    }

    @Test
    void neverWaitsForALockedTable() throws SQLException {
        execute("begin; lock table busy, busy_view in access exclusive mode");
        try {
            PgCatalog catalog = new PgCatalogLoader(Set.of()).refresh(queries).join();
            assertThat(facts(catalog, "insert into busy_view default values").sequences())
                    .hasSize(1);
        } finally {
            execute("rollback");
        }
    }

    @Test
    void viewsThatWereNotSentAgainFollowTheirFunctions() throws SQLException {
        execute("""
                create function g() returns int stable language sql as 'select 1';
                create view over_g as select g()""");
        assertThat(facts(refresh(), "table over_g").provenRead()).isTrue();
        execute(
                "create or replace function g() returns int stable language sql as 'select pg_advisory_lock(1); select 1'");
        assertThat(facts(refresh(), "table over_g").effects()).containsExactly(Effect.SESSION_LOCKS);
    }

    @Test
    void knowsWhichSequencesAreCached() throws SQLException {
        execute("create sequence blocks");
        long oid = database.queryLong("select 'blocks'::regclass::oid");
        assertThat(refresh().isCachedSequence(oid)).isFalse();
        execute("alter sequence blocks cache 20");
        assertThat(refresh().isCachedSequence(oid)).isTrue();
    }

    @Test
    void followsLongChainsOfCalls() throws SQLException {
        execute("""
                create function link_0() returns void language plpgsql as 'begin notify c; end';
                do $$ begin for i in 1..3000 loop
                    execute format('create function link_%s() returns void language plpgsql as %L',
                        i, format('begin perform link_%s(); end', i - 1));
                end loop; end $$""");
        assertThat(facts(refresh(), "select link_3000()").effects()).containsExactly(Effect.NOTIFIES);
    }

    @Test
    void eventTriggersRunWithDefinitions() throws SQLException {
        execute("""
                create function on_ddl() returns event_trigger language plpgsql as 'begin notify ddl; end';
                create event trigger e on ddl_command_end execute function on_ddl()""");
        PgCatalog catalog = refresh();
        execute("drop event trigger e");
        assertThat(facts(catalog, "create temp table x ()").has(Effect.NOTIFIES))
                .isTrue();
        assertThat(facts(catalog, "select 1").provenRead()).isTrue();
    }

    @Test
    void readsParsedBodies() throws SQLException {
        assumeTrue(database.queryLong("show server_version_num") >= 140000, "BEGIN ATOMIC came with PostgreSQL 14");
        execute("create function parsed() returns text return set_config('a.b', 'c', false)");
        execute("create procedure inserts() begin atomic insert into busy (note) values ('a'); end");
        assertThat(facts(refresh(), "select parsed()").settings()).containsExactly("a.b");
        assertThat(facts(refresh(), "call inserts()").effects()).containsExactly(Effect.DRAWS_SEQUENCES);
    }

    private static PgCatalog refresh() {
        return LOADER.refresh(queries).join();
    }

    private static List<?> describe(PgCatalog catalog, List<String> statements) {
        PgClassifier classifier = new PgClassifier(catalog);
        return statements.stream()
                .map(sql -> classifier.classify(sql, TextRules.DEFAULT))
                .map(found -> List.of(found.facts(), String.valueOf(found.plan())))
                .toList();
    }

    private static Facts facts(PgCatalog catalog, String sql) {
        return new PgClassifier(catalog).classify(sql, TextRules.DEFAULT).facts();
    }

    private static void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
