package sqlrelay.daemons.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.daemons.replication.Sql.awaitFollowerReads;
import static sqlrelay.daemons.replication.Sql.backend;
import static sqlrelay.daemons.replication.Sql.rows;
import static sqlrelay.daemons.replication.Sql.run;
import static sqlrelay.daemons.replication.Sql.serving;

import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;
import org.postgresql.util.PGobject;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.TestDatabase;

class PostgresReplicationTest extends ReplicationContract {
    PostgresReplicationTest() throws SQLException {
        super(Kind.POSTGRESQL);
    }

    private static PGobject typed(String type, String value) throws SQLException {
        PGobject typed = new PGobject();
        typed.setType(type);
        typed.setValue(value);
        return typed;
    }

    private void bind(String sql, Object value) throws SQLException {
        try (PreparedStatement statement = client.prepareStatement(sql)) {
            statement.setObject(1, value, Types.OTHER);
            statement.execute();
        }
    }

    @Test
    void copyFillsDefaultsAlike() throws Exception {
        run(
                client,
                "create table loaded (id int generated always as identity, v text, at timestamptz default now(), u uuid default gen_random_uuid())");
        var copy = client.unwrap(PGConnection.class).getCopyAPI();

        assertThat(copy.copyIn("copy loaded (v) from stdin", new StringReader("a\nb\nc\n")))
                .isEqualTo(3);
        run(client, "insert into loaded (v) values ('d')");
        assertThatThrownBy(() -> copy.copyIn("copy loaded (v, at) from stdin", new StringReader("e\tnow\n")))
                .hasMessageContaining("present time");
        assertThatThrownBy(() -> run(client, "insert into loaded (id, v) values (9, 'x')"))
                .hasMessageContaining("identity");

        assertThat(alike("loaded")).hasSize(4);
        assertThat(alike("(select column_default from information_schema.columns where table_name = 'loaded') d"))
                .contains("now()");
    }

    @Test
    void aPartitionIsDetachedOnlyWhileWritersAreKeptOut() throws SQLException {
        run(
                client,
                "create table whole (id int) partition by range (id)",
                "create table part partition of whole for values from (0) to (9)");
        assertThatThrownBy(() -> run(client, "alter table whole detach partition part concurrently"))
                .hasMessageContaining("cannot run inside a transaction block");
        run(client, "insert into whole values (1)", "alter table whole detach partition part");
        assertThat(alike("part")).containsExactly("1");
    }

    @Test
    void theWordNowIsRefusedOnlyWhereItMeansTheTime() throws SQLException {
        run(client, "create table moment (at timestamptz, word text)", "insert into moment (word) values ('now')");
        assertRefused("insert into moment (at) values ('now')", "present time");
        assertThatThrownBy(() -> bind("insert into moment (at) values (?)", "now"))
                .hasMessageContaining("present time");
        assertThat(alike("moment")).containsExactly("null|now");
    }

    @Test
    void theTimeAsATextIsRefusedInEverySpellingAndInDefinitions() throws SQLException {
        run(
                client,
                "create table spelled (at timestamptz, during tstzrange, word text)",
                "create table worded (word text default 'now()')",
                "insert into spelled (word) values ('[now,)')",
                "create table ranged (at timestamptz) partition by range (at)",
                "create domain stamp_now as timestamptz default now()",
                "create function or_now(at timestamptz default now()) returns timestamptz language sql return at",
                "insert into spelled (at) values (or_now(null))");

        assertRefused("insert into spelled (at) values ('NOW()')", "present time");
        assertRefused("insert into spelled (during) values ('[now,)')", "present time");
        String longArray = "{" + "2020-01-01,".repeat(9) + "now}";
        assertRefused(
                "insert into spelled (at) values (('%s'::timestamptz[])[10])".formatted(longArray), "present time");
        assertThatThrownBy(() ->
                        bind("insert into spelled (at) values ((?::timestamptz[])[10])", typed("varchar", longArray)))
                .hasMessageContaining("present time");
        assertRefused("alter table spelled alter at set default 'now()'", "present time");
        assertRefused("create table ranged_late partition of ranged for values from (now()) to (maxvalue)", "clock");
        assertRefused("alter table spelled add stamped stamp_now", "domain");
        assertRefused("insert into spelled (at) values (or_now())", "its code has now");

        assertThat(alike("spelled")).containsExactly("null|null|[now,)", "null|null|null");
    }

    @Test
    void theWordNowInALongDocumentCountsWhereTimesAreTakenFromIt() throws SQLException {
        run(client, "create table parsed (at timestamptz, doc jsonb)");
        String document = "{\"more\": \"%s\", \"at\": \"now()\"}".formatted("and so on, ".repeat(9));
        List<String> parsing = List.of(
                "insert into parsed select * from json_populate_record(null::parsed, %s::json)",
                "insert into parsed (at) values ((%s::jsonb ->> 'at')::timestamptz)");
        for (String sql : parsing) {
            assertRefused(sql.formatted("'" + document + "'"), "present time");
            assertThatThrownBy(() -> bind(sql.formatted("?"), document)).hasMessageContaining("present time");
        }

        long before = compared();
        bind("insert into parsed (doc) values (?::jsonb)", document);
        bind(parsing.get(1).formatted("?"), document.replace("now()", "2020-01-01"));
        assertThat(compared()).isEqualTo(before);
        assertThat(alike("parsed")).hasSize(2);
    }

    @Test
    void whatFollowsTheOrderOfRowsOrASessionsOwnStateIsRefused() throws SQLException {
        run(client, """
                create table owners (id int primary key); insert into owners values (1);
                create table piled (id int references owners on delete cascade, n int);
                insert into piled values (1, 1), (1, 2);
                create table listed (key serial, id int, n int, ns int[]); insert into listed (id) values (1);
                create function list() returns trigger language plpgsql as
                $$ begin insert into listed (n) values (old.n); return old; end $$;
                create trigger list after delete on piled for each row execute function list()""");
        copies.get(1).execute("update piled set n = 1 where n = 1");

        assertRefused("update listed set ns = array(select n from piled)", "ARRAY");
        assertRefused("insert into listed (id, n) table piled", "order of rows");
        assertRefused("update piled p set n = 0 where p.ctid < '(0,3)'", "CTID");
        assertRefused("delete from owners where id = 1", "order of rows");
        assertRefused("(with w as (update listed set n = p.n from piled p) select)", "WITH");
        try (Connection other = kind.connect(second)) {
            other.setAutoCommit(false);
            run(other, "declare held cursor for select * from listed for update", "fetch held");
            assertRefused(
                    "update piled set n = (select count(*) from (table listed for update skip locked) l)", "SKIP");
            assertThatThrownBy(() -> run(other, "delete from listed where current of held"))
                    .hasMessageContaining("cursor is open on one server");
        }
        run(client, "create temp table owners (id int)", "create temp sequence own_ids");
        assertRefused("update listed set n = (select count(*) from owners)", "temporary");
        assertRefused("update listed set n = nextval('own_ids')", "temporary");

        assertThat(alike("piled")).containsExactly("1|1", "1|2");
        assertThat(alike("listed")).containsExactly("1|1|null|null");
    }

    @Test
    void rarerFormsGetTheSameValuesOnEachCopy() throws SQLException {
        String name = "long_name_".repeat(7);
        run(
                client,
                "create table " + name + " (id serial primary key, n int, at timestamptz default now())",
                "insert into " + name + " (n) values (unnest(array[7, 8]))",
                "alter table " + name + " add code text default 'id-' || gen_random_uuid()",
                "alter table " + name + " add due timestamptz default (now()), alter due set default null",
                "insert into " + name + " (n) values (9)");
        assertThat(alike(name)).hasSize(3);
        assertThat(rows(client, "select id, n, due is null from " + name + " order by id"))
                .containsExactly("1|7|f", "2|8|f", "4|9|t");

        run(client, """
                create table moved (n int, at timestamptz) partition by list (n);
                create table moved_from partition of moved for values in (1);
                create table moved_to partition of moved default;
                create function arrive() returns trigger language plpgsql as $$ begin new.at = now(); return new; end $$;
                create trigger arrive before insert on moved_to for each row execute function arrive();
                insert into moved values (1); update moved set n = 2""");
        assertThat(alike("moved_to")).singleElement().asString().doesNotContain("null");
    }

    @Test
    void codeThatIsNotCalledByNameIsFollowed() throws SQLException {
        run(client, """
                create table traces (at timestamptz default now());
                create function traced(int) returns bool language plpgsql as
                $$ begin insert into traces values (now()); return true; end $$;
                create domain traced_int as int check (traced(value));
                create table checked (n int check (traced(n)), m traced_int, r float8);
                create function jitter(int, int) returns float8 language plpgsql as 'begin return random(); end';
                create operator +~ (function = jitter, leftarg = int, rightarg = int);
                create table dice (r float8);
                create function roll(dice) returns float8 language plpgsql as 'begin return random(); end'""");
        run(client, "insert into checked values (1, 1)", "insert into dice values (1 +~ 2)");
        assertThat(alike("traces")).hasSize(2);
        assertThat(alike("dice")).hasSize(1);
        for (String call : List.of("d.roll", "(d).roll")) {
            run(client, "update dice d set r = " + call);
            assertThat(alike("dice")).hasSize(1);
        }

        run(client, """
                create function trace_ddl() returns event_trigger language plpgsql as
                'begin insert into traces default values; end'""");
        run(client, "create event trigger trace_ddl on ddl_command_end execute function trace_ddl()");
        try {
            assertRefused("create table untraced (n int)", "event trigger");
            assertRefused("create temp table untraced (n int)", "event trigger");
            assertRefused("create index concurrently on dice (r)", "event trigger");
        } finally {
            run(client, "drop event trigger trace_ddl");
        }
        assertThat(alike("traces")).hasSize(2);
    }

    @Test
    void hiddenCodeIsJudgedByItsBodyAndCostsOtherWritesNothing() throws SQLException {
        run(client, """
                create extension citext; create extension unaccent;
                create function bare(text) returns text immutable language sql as 'select public.unaccent($1)';
                create table steady (word citext, bare text generated always as (bare(word)) stored);
                create table marks (at timestamptz);
                create function mark() returns bool language plpgsql as 'begin insert into marks values (now()); return true; end';
                create function marking() returns bool immutable language sql as 'select mark()';
                create type coin as enum ('head');
                create function toss(coin) returns float8 immutable language plpgsql as 'begin return random(); end';
                create cast (coin as float8) with function toss as assignment;
                create function alike(coin, text) returns bool immutable language sql as 'select mark()';
                create operator ~~ (function = alike, leftarg = coin, rightarg = text);
                create domain marked as int check (mark()); create domain deeply_marked as marked;
                create function dated(int) returns timestamptz immutable language plpgsql as 'begin return now(); end';
                create table tosses (r float8); create table coins (c coin); create table nested (ns deeply_marked[]);
                create table derived (n int check (n < 0 or marking()), at timestamptz generated always as (dated(n)) stored)""");
        long before = compared();
        run(client, "insert into steady values ('a')", "update steady set word = 'b' where word like 'A'");
        assertThat(compared()).isEqualTo(before);
        awaitFollowerReads(relay, 1, () -> rows(client, "table tosses")); // Now the classifier knows the operator too.
        assertThat(rows(client, "select bare from steady where bare like 'b'")).containsExactly("b");

        run(client, """
                insert into coins values ('head'); insert into tosses select c from coins;
                delete from coins where c like 'x'; insert into nested values ('{1}'); insert into derived values (1)""");
        bind("insert into tosses values (?)", typed("coin", "head"));
        assertRefused("alter table tosses add check (mark())", "a check");
        assertRefused("alter table steady add at timestamptz generated always as (dated(1)) stored", "not steady");

        assertThat(alike("tosses")).hasSize(2);
        assertThat(alike("derived")).hasSize(1);
        assertThat(alike("marks")).hasSize(3);

        run(client, """
                create function marked_sum(int, int) returns int strict language sql as 'select $1 + $2 where mark()';
                create aggregate moving(int) (sfunc = int4pl, stype = int,
                                              msfunc = marked_sum, minvfunc = int4mi, mstype = int, minitcond = 0)""");
        run(client, "select moving(n) over (rows 1 preceding) from derived");
        assertThat(alike("marks")).hasSize(4);

        run(client, """
                create domain grade as int; create schema games;
                create function marked_match(grade, grade) returns bool language sql as 'select mark()';
                create operator !~ (function = marked_match, leftarg = grade, rightarg = grade);
                create function last_insert_id() returns bool language sql as 'select mark()';
                create function games.random() returns bool language sql as 'select mark()'""");
        try {
            awaitFollowerReads(relay, 1, () -> rows(client, "table tosses"));
            run(client, "select 1 !~ 2", "select last_insert_id()", "select games.random()");
            assertThat(alike("marks")).hasSize(7);
            run(client, """
                    create function uuid_generate_v4() returns uuid language sql
                        as $$select ('7' || substr(gen_random_uuid()::text, 2))::uuid$$;
                    create table tokens (id uuid primary key default uuid_generate_v4(), n float8)""");
            run(client, "insert into tokens (n) select random() from generate_series(1, 20)");
            assertThat(alike("tokens")).hasSize(20);
            assertThat(rows(client, "select 1 from tokens where id::text not like '7%'"))
                    .isEmpty();
        } finally {
            run(client, "drop schema games cascade", "drop function if exists uuid_generate_v4 cascade");
        }
    }

    @Test
    void ordinaryCodeCostsAKeyedWriteNoComparison() throws SQLException {
        run(client, """
                create table tags (name text);
                create function joined(tags text[]) returns text immutable language sql as
                $$ select string_agg(distinct tag, ' ') from unnest(tags) tag $$;
                create function trimmed(tags text) returns text immutable language sql as 'select trim(both from tags)';
                create function aged(timestamp) returns interval immutable language sql as $$ select age($1, '2000-01-01') $$;
                create function hex(digits text) returns int immutable language plpgsql as
                $$ declare n int; begin execute format('select x%L::int', digits); return n; end $$;
                create table posts (code text primary key check (hex(code) > 0), words text[], raw text, at timestamp,
                    search text generated always as (trimmed(joined(words))) stored,
                    age interval generated always as (aged(at)) stored);
                create function parse() returns trigger language plpgsql as 'begin new.at = new.raw::date; return new; end';
                create trigger parse before insert on posts for each row execute function parse()""");
        long before = compared();

        run(
                client,
                "insert into posts values ('ff', '{b,a,b}', '2000-01-02')",
                "update posts set raw = joined('{1,1}') where code = 'ff'",
                "update posts set at = (case when (code = 'ff') then '2000-01-03' end)::timestamp where code = 'ff'",
                "update posts set at = (at + (raw || ' day')::interval)::date where code = 'ff'");

        assertThat(compared()).isEqualTo(before);
        assertThat(alike("(select search, age from posts) p")).containsExactly("a b|3 days");
    }

    @Test
    void aTemporaryTableIsIndexedAndAnalyzedOnTheLeadAlone() throws SQLException {
        run(
                client,
                "create table reported (n int); create index namesake on reported (n)",
                "create temp table report as table reported",
                "create index namesake on report (n); create index on report (n)",
                "begin; analyze report; alter index report_n_idx rename to renamed; commit",
                "create index concurrently unhurried on report (n)",
                "reindex index renamed",
                "drop index concurrently unhurried",
                "drop index public.namesake",
                "drop index renamed, namesake",
                "create index renamed on reported (n)",
                "drop index renamed",
                "drop table report; create table report (n int)",
                "create unique index concurrently on_all on report (n)");

        assertThat(alike("(select indexname from pg_indexes where tablename ^@ 'report') i"))
                .containsExactly("on_all");
    }

    @Test
    void timeOrChanceThatMissesTheStandInsIsRefused() throws SQLException {
        run(client, """
                create table missed (at timestamptz, word text); insert into missed (word) values ('now');
                create table picked (id int primary key); insert into picked select generate_series(0, 9);
                create table picking (id int default 1 + random() * 8 references picked on delete set default);
                insert into picking select 0 from generate_series(1, 30);
                create function inner_now() returns timestamptz language plpgsql as 'begin return now(); end';
                create function outer_now() returns timestamptz set search_path = public language sql as 'select inner_now()'""");

        assertRefused("update missed set at = outer_now()", "its code has now");
        assertRefused("update missed set at = cast(trim(word) as timestamptz)", "stored text");
        assertRefused("delete from picked where id = 0", "random()");

        assertThat(alike("missed")).containsExactly("null|now");
    }

    @Test
    void whatExistsOnTheLeadAloneWritesNoLastingTable() throws Exception {
        run(
                client,
                "create table staying (n int); create function answer() returns int language sql return 1",
                "prepare asked as select answer()",
                "create temp view passing as table staying; create table pg_temp.scratch (n int)",
                "insert into scratch values (1)",
                "analyze scratch");
        assertThat(client.unwrap(PGConnection.class)
                        .getCopyAPI()
                        .copyIn("copy scratch from stdin", new StringReader("2\n")))
                .isOne();
        assertThat(rows(client, "execute asked")).containsExactly("1");
        run(
                client,
                "create or replace function answer() returns int language sql as 'insert into staying values (1) returning n'");

        assertRefused("execute asked", "one server only");
        assertRefused("insert into passing values (1)", "one server only");

        run(client, "deallocate all");
        try (PreparedStatement insert = client.prepareStatement("insert into staying values (1)")) {
            insert.unwrap(PGStatement.class).setPrepareThreshold(1);
            insert.execute();
            String name = rows(
                            client, "select name from pg_prepared_statements where statement ^@ 'insert into staying'")
                    .get(0);
            assertThatThrownBy(() -> run(client, "execute \"" + name + "\"")).hasMessageContaining("only what PREPARE");
        }

        assertThat(alike("staying")).containsExactly("1");
    }

    @Test
    void aSettingThatANewFunctionChangesReachesEachCopy() throws SQLException {
        String setter =
                "create function %s() returns text language sql as $$ select set_config('timezone', 'Asia/Tokyo', false) $$";
        run(
                client,
                "create table zoned (at timestamptz)",
                setter.formatted("go_east"),
                "select go_east()",
                "insert into zoned values ('2020-01-01')");
        assertThat(alike("zoned")).hasSize(1);

        try (Connection other = kind.connect(second)) {
            run(other, "create or replace function go_east() returns text language sql return 'nowhere'");
            run(other, setter.replace("create", "create or replace").formatted("go_east") + "; select go_east()");
            run(other, "insert into zoned values ('2020-01-01')");
        }
        try (Connection other = kind.connect(second)) {
            run(
                    other,
                    "begin",
                    "select set_config(k, v, true) from (values ('timezone', 'Asia/Tokyo')) s (k, v)",
                    "insert into zoned values ('2020-01-01')",
                    "commit");
        }
        assertThat(alike("(select extract(epoch from at)::int from zoned) z"))
                .containsExactly("1577804400", "1577804400", "1577804400");
    }

    @Test
    void currvalSeesTheIdOfItsOwnRowOrIsRefused() throws SQLException {
        run(
                client,
                "create table roots (id serial, root int)",
                "create table leaves (id serial, root int)",
                "insert into roots (root) values (currval('roots_id_seq'))",
                "insert into roots values (default, lastval())",
                "insert into leaves (root) values (currval('roots_id_seq')), (currval(pg_get_serial_sequence('roots', 'id')))");

        assertRefused("insert into roots (root) values (lastval()), (lastval())", "draws ids itself");

        assertThat(alike("roots")).containsExactly("1|1", "2|2");
        assertThat(alike("leaves")).containsExactly("1|2", "2|2");
    }

    @Test
    void aColumnIsAddedIfItDoesNotExistAndOtherwiseKeepsItsDefault() throws SQLException {
        run(
                client,
                "create table widened (n int); insert into widened values (1)",
                "alter table widened add column if not exists at timestamptz not null default now()",
                "alter table widened add if not exists at timestamptz default clock_timestamp()");

        assertThat(alike("widened")).hasSize(1);
        assertThat(rows(
                        client,
                        "select pg_get_expr(adbin, adrelid) from pg_attrdef where adrelid = 'widened'::regclass"))
                .containsExactly("now()");
    }

    @Test
    void codeThatCannotBeMadeAlikeIsRefused() throws SQLException {
        run(client, "create table coded (id int, at timestamptz)", """
                create function late() returns trigger language plpgsql as
                $$ begin new.at := pg_catalog.clock_timestamp(); return new; end $$""");
        run(client, "do $$ begin execute 'insert into ' || 'coded values (1)'; end $$");
        assertRefused(
                "do $$ begin execute 'insert into coded values (2, ' || 'clock_timestamp())'; end $$", "dynamic SQL");
        run(client, "create trigger late before insert on coded for each row execute function late()");
        assertRefused("insert into coded values (3)", "clock_timestamp");
        assertRefused("prepare hidden as delete from coded", "one server only");
        assertRefused("explain analyze delete from coded", "one server only");
        assertRefused("select lo_create(0)", "lo_create");

        assertThat(alike("coded")).containsExactly("1|null");
    }

    @Test
    void aMigrationMayChangeAndFillTablesInOneTransaction() throws SQLException {
        copies.get(1).execute("create type shifts_numbers as enum ()", "drop type shifts_numbers");
        client.setAutoCommit(false);
        run(
                client,
                "create type mood as enum ('good')",
                "create table migrated (id serial, m mood, at timestamptz default now())");
        bind("insert into migrated (m) values (?)", typed("mood", "good"));
        run(
                client,
                "select * into selected from migrated",
                "with gone as (delete from selected returning m) insert into migrated (m) select m from gone");
        client.commit();

        assertThat(alike("migrated")).hasSize(2);
        assertThat(alike("selected")).isEmpty();
    }

    @Test
    void anOldSnapshotCannotMakeTheCopiesDiffer() throws SQLException {
        run(client, "create table source (n int)", "create table sums (n bigint)", "insert into source values (1)");
        client.setAutoCommit(false);
        client.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        assertThat(rows(client, "select count(*) from source")).containsExactly("1");
        try (Connection other = kind.connect(second)) {
            run(other, "insert into source values (2)");
        }

        assertThatThrownBy(() -> run(client, "insert into sums select count(*) from source"))
                .isInstanceOfSatisfying(
                        SQLException.class,
                        error -> assertThat(error.getSQLState()).isEqualTo("40001"));
        client.rollback();
        run(client, "insert into sums select count(*) from source");
        client.commit();

        assertThat(alike("sums")).containsExactly("2");
    }

    @Test
    void theSearchPathPicksTheTable() throws SQLException {
        run(
                client,
                "create schema one",
                "create schema two",
                "create table one.twin (n int)",
                "create table two.twin (n int, id serial, at timestamptz default now())");
        client.setAutoCommit(false);
        run(
                client,
                "set search_path = one",
                "insert into twin values (1)",
                "set search_path = two",
                "insert into twin values (2)");
        client.commit();

        assertThat(alike("one.twin")).containsExactly("1");
        assertThat(alike("two.twin")).hasSize(1);
    }

    @Test
    void aDeferredConstraintFailsTheCommitEverywhere() throws SQLException {
        run(
                client,
                "create table parent (id int primary key)",
                "create table child (id int references parent deferrable initially deferred)");
        client.setAutoCommit(false);
        run(client, "insert into child values (1)");
        assertThatThrownBy(client::commit).hasMessageContaining("foreign key");
        run(client, "insert into child values (2)", "insert into parent values (2)");
        client.commit();

        assertThat(alike("child")).containsExactly("2");
    }

    @Test
    void aDeferredTriggersNoticeReachesTheClientOnce() throws SQLException {
        run(
                client,
                "create table noisy (id int primary key)",
                "create function tell() returns trigger language plpgsql as $$ begin raise notice 'told'; return null; end $$",
                "create constraint trigger tell after insert on noisy initially deferred for each row execute function tell()");
        for (String sql : List.of("insert into noisy values (1)", "begin; insert into noisy values (2); commit")) {
            try (Statement statement = client.createStatement()) {
                statement.execute(sql);
                assertThat((Throwable) statement.getWarnings()).hasMessage("told");
                assertThat((Throwable) statement.getWarnings().getNextWarning()).isNull();
            }
        }
    }

    @Test
    void allCopiesActAsOneParticipantInAnotherCommit() throws SQLException {
        run(client, "create table outer_part (id int)");
        run(client, "begin", "insert into outer_part values (1)", "prepare transaction 'kept'");
        run(client, "begin", "insert into outer_part values (2)", "prepare transaction 'undone'");
        assertThat(alike("outer_part")).isEmpty();

        try (Connection other = kind.connect(second)) {
            run(other, "commit prepared 'kept'");
            run(
                    other,
                    "rollback prepared '"
                            + rows(other, "select gid from pg_prepared_xacts where gid like 'undone%'")
                                    .get(0) + "'");
        }

        assertThat(alike("outer_part")).containsExactly("1");
        assertThat(alike("(select gid from pg_prepared_xacts where database = current_database()) p"))
                .isEmpty();
    }

    @Test
    void theRelaysOwnStatementsAreHiddenAndOutliveTheClients() throws SQLException {
        run(client, "create table kept (id serial, at timestamptz default now())");
        for (String forget : List.of("deallocate all", "discard all")) {
            run(client, "insert into kept default values");
            assertThat(rows(client, "select name from pg_prepared_statements where name ~ 'relay'"))
                    .isEmpty();
            run(client, forget);
        }
        run(client, "insert into kept default values");

        assertThat(rows(client, "select lastval()")).containsExactly("3");
        assertThat(alike("kept")).hasSize(3);
    }

    @Test
    void aFollowersCommitThatIsCancelledOrBusyIsTriedAgain() throws Exception {
        run(client, "create table retried (state text primary key)");
        try (Tripwire wire = new Tripwire(kind.host(1).port());
                RunningRelay wired = kind.relay(List.of(copies.get(0).connectString(), wire.inFrontOf(copies.get(1))))
                        .start();
                Connection writer = kind.connect(wired)) {
            for (String state : List.of("57014", "55000")) {
                wire.replaceOnce("COMMIT PREPARED '[^']+'", "DO $$BEGIN RAISE SQLSTATE '" + state + "'; END$$");
                run(writer, "insert into retried values ('" + state + "')");

                assertThat(wire.hasReplaced()).isTrue();
                assertThat(alike("retried")).contains(state);
                assertThat(serving(wired)).containsExactly("db0", "db1");
            }
        }
    }

    @Test
    void aCopyThatFreezesWhileItIsReseededKeepsWritersOutNoLonger() throws Exception {
        List<TestDatabase> own = kind.newCopies(2);
        own.get(0).execute("create table lone (id int primary key)");
        CompletableFuture<Void> thawed = new CompletableFuture<>();
        try (Tripwire wire = new Tripwire(kind.host(1).port());
                RunningRelay wired = kind.relay(List.of(own.get(0).connectString(), wire.inFrontOf(own.get(1))))
                        .set("servertimeout", "0.6")
                        .start()) {
            wire.arm("DROP SCHEMA", false, () -> {
                kind.host(1).freeze();
                thawed.join();
            });
            assertThatThrownBy(() -> backend(wired).reseed("db1").join()).hasMessageContaining("the reseed failed");
            try (Connection writer = kind.connect(wired)) {
                assertThat(run(writer, "insert into lone values (1)")).isEqualTo(1);
            }
        } finally {
            kind.host(1).thaw();
            thawed.complete(null);
        }
    }

    @Test
    void decisionsArePruned() throws SQLException {
        run(client, "create table pruned (id int)", "begin", "insert into pruned values (1)");
        assertThat(rows(client, "select id from sqlrelay.copy_commits")).isNotEmpty();
        run(client, "commit");
        Await.until(
                "no decision is left",
                () -> copies.get(0).queryLong("select count(*) from sqlrelay.copy_commits") == 0);
    }
}
