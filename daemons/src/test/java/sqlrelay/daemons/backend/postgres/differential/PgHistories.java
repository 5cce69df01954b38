package sqlrelay.daemons.backend.postgres.differential;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import sqlrelay.daemons.differential.History;
import sqlrelay.daemons.differential.History.Step;

/**
 * Makes random histories. Each draws on a few themes only, so that its steps bear on each other. No step waits for a
 * lock, since a client writes only its own rows; and none does what the manual lists as noticeable.
 */
final class PgHistories {
    static final String ROLE = "history_role";

    /** Making this would pin the client that made it, so it is made once, directly. */
    static final String UNREADABLE = """
            create schema lasting;
            create function lasting.run(text) returns void language plpgsql as $$ begin execute $1; end $$""";

    static final String SCHEMA = """
            set local client_min_messages = error; drop schema if exists public, one, two cascade;
            create schema public; create schema one; create schema two;
            grant usage on schema public, one, two to public;
            create table keyed (id int primary key, v int check (v < 5000), code text unique);
            insert into keyed select n, n, 'k' || n from generate_series(0, 19) n;
            create table one.twin (id int primary key, v int); insert into one.twin values (1, 11);
            create table two.twin (id int primary key, v text); insert into two.twin values (1, 'two');
            create table twin (id int primary key, v int); insert into twin values (1, 1);
            create table shape (id int primary key); insert into shape values (1);
            create table parent (id serial, v text); create table child (parent int8, id serial);
            create table plain (n int8); create sequence s start 100;
            grant select on keyed, twin, one.twin to public; grant usage on all sequences in schema public to public;
            create function mark(text) returns text language sql as $$ select set_config('app.mark', $1, false) $$;
            create function scratch() returns bool language plpgsql as $$ begin
                create temp table if not exists made (n int); return pg_try_advisory_lock(9); end $$;
            create function flip() returns text stable language sql as $$ select 'pure' $$;
            create function noisy(n int) returns int stable language plpgsql as $$ begin
                raise notice 'at %', n; return 10 / n; end $$;
            create function audit() returns trigger language plpgsql as $$ begin
                set work_mem = '13MB'; return new; end $$;
            create table audited (n int);
            create trigger audit before insert on audited for each row execute function audit()""";

    private static final Pattern NOTICEABLE_SCRIPT =
            Pattern.compile("(commit|rollback).*; .*(val\\(|execute|pg_prepared).*");

    private final Random random;
    private final List<Supplier<String>> statements = new ArrayList<>();
    private final List<Supplier<String>> requests = new ArrayList<>();
    private int client;

    private PgHistories(Random random) {
        this.random = random;
    }

    static History generate(Random random) {
        return new PgHistories(random).history();
    }

    private History history() {
        statements.addAll(some(
                4,
                List.of(
                        this::setting,
                        this::role,
                        this::reset,
                        this::sqlPrepared,
                        this::temporary,
                        this::lock,
                        this::cursor,
                        this::sequence,
                        this::notification,
                        this::hiddenState,
                        this::keyedRead,
                        this::keyedWrite)));
        statements.add(this::transaction);
        requests.addAll(some(
                3,
                List.of(
                        this::prepared,
                        this::preparedLater,
                        this::portal,
                        this::copy,
                        this::ddl,
                        this::reads,
                        this::writes)));
        requests.addAll(Collections.nCopies(4, () -> request(statement())));
        requests.add(this::pipeline);

        int clients = 1 + random.nextInt(Venue.POOL);
        List<Step> steps = new ArrayList<>();
        for (client = 0; client < clients; client++) {
            steps.add(Step.of(client, login()));
        }
        while (steps.size() < 150) {
            client = random.nextInt(clients);
            int roll = random.nextInt(60);
            steps.add(Step.of(
                    client,
                    roll == 0
                            ? login()
                            : roll == 1
                                    ? "settle"
                                    : roll < 10 ? "stir" : oneOf(requests).get()));
        }
        return new History(steps);
    }

    private String login() {
        return any(
                "connect",
                "connect",
                "connect application_name app" + client,
                "connect options -cwork_mem=7MB TimeZone Asia/Tokyo",
                "connect search_path one,public extra_float_digits 2 app.mark login");
    }

    private String statement() {
        return oneOf(statements).get();
    }

    private String request(String sql) {
        return random.nextInt(5) < 3 ? "Q " + sql : run(sql) + " | S";
    }

    private String run(String sql, String... values) {
        String bind = Stream.of(values).map(value -> " " + value).collect(Collectors.joining());
        return "P - %s | %sB - -%s | %sE - 0".formatted(sql, maybe(6, "D S - | "), bind, maybe(2, "D P - | "));
    }

    private String pipeline() {
        return Stream.generate(() -> switch (random.nextInt(7)) {
                    case 0, 1 -> request(statement());
                    case 2 -> run(statement()) + maybe(3, " | H | wait");
                    case 3 -> run(statement());
                    case 4 -> any("S", "H", run("select 1/0"));
                    case 5 -> prepared();
                    default -> "Q " + script();
                })
                .limit(2 + random.nextInt(3))
                .collect(Collectors.joining(" | ", "", " | S"));
    }

    private String script() {
        String script = statement() + "; " + statement();
        return NOTICEABLE_SCRIPT.matcher(script).matches() ? statement() : script;
    }

    /** Drivers prepare statements of every kind, and run them much later. */
    private String preparedLater() {
        String name = any("x", "y");
        return random.nextInt(3) == 0
                ? "C S %s | P %s %s | S".formatted(name, name, statement())
                : "B - %s | %sE - 0 | S".formatted(name, maybe(2, "D P - | "));
    }

    private String transaction() {
        return any(
                "begin",
                "begin",
                "start transaction",
                "begin isolation level repeatable read read only",
                "commit",
                "commit",
                "commit",
                "rollback",
                "rollback",
                "savepoint p",
                "rollback to p",
                "release p",
                "commit and chain",
                "select 1/0",
                "selec",
                "",
                "set transaction isolation level read committed");
    }

    private String setting() {
        String[] setting = any(
                        "work_mem 5MB",
                        "work_mem 6MB",
                        "work_mem lots",
                        "app.mark a",
                        "app.mark b",
                        "TimeZone UTC",
                        "TimeZone Europe/Paris",
                        "search_path one,public",
                        "search_path two,public",
                        "DateStyle German",
                        "application_name renamed",
                        "client_min_messages error",
                        "default_transaction_read_only on",
                        "default_transaction_read_only off",
                        "client_encoding LATIN1",
                        "standard_conforming_strings off")
                .split(" ", -1);
        return switch (random.nextInt(6)) {
            case 0, 1 -> "set %s%s = '%s'".formatted(maybe(4, "local "), setting[0], setting[1].replace(",", "','"));
            case 2 -> "select set_config('%s', '%s', %s)".formatted(setting[0], setting[1], random.nextInt(4) == 0);
            default -> look();
        };
    }

    private String look() {
        return any(
                "select current_setting('work_mem'), coalesce(current_setting('app.mark', true), ''), current_user",
                "select current_setting('TimeZone'), current_setting('application_name'), session_user",
                "select * from twin where id = 1",
                "show work_mem",
                "show transaction_read_only");
    }

    private String role() {
        return any(
                "set role " + ROLE,
                "set local role " + ROLE,
                "reset role",
                "set role none",
                "set session authorization " + ROLE,
                "reset session authorization",
                look(),
                look());
    }

    private String reset() {
        return any(
                "reset all",
                "discard all",
                "reset work_mem",
                "set time zone default",
                "set search_path to default",
                "reset app.mark",
                "set local work_mem to default",
                "discard plans",
                setting(),
                look(),
                look());
    }

    private String sqlPrepared() {
        return any(
                "prepare %s as select v from keyed where id = $1".formatted(name()),
                "prepare %s (int) as select $1, current_setting('work_mem')".formatted(name()),
                "prepare %s (int) as select mark(concat('p', $1))".formatted(name()),
                "execute %s (%d)".formatted(name(), key()),
                "execute %s (%d)".formatted(name(), key()),
                "DEALLOCATE " + name(),
                maybe(2, "deallocate all"),
                "select name, parameter_types, from_sql from pg_prepared_statements order by 1");
    }

    private String prepared() {
        String name = any(name(), "s", "-");
        String sql = any(
                "select v from keyed where id = $1",
                // EXECUTE never names these, whose columns change.
                "select %s from twin where id = $1".formatted(name.matches("[s-]") ? "*" : "id"),
                "select %s from shape where id = $1".formatted(name.matches("[s-]") ? "*" : "1"),
                "select id from keyed where v > $1 order by id",
                "insert into plain values ($1::int) returning *",
                "select set_config('app.mark', concat($1::int), false)",
                "select nothing from keyed where id = $1");
        String parse = "P %s%s %s".formatted(name, maybe(3, ":23"), sql);
        String run = "B%s - %s %s | %sE - 0"
                .formatted(maybe(4, "*"), name, any("1", "1", "#1", "" + key(), "null", "x"), maybe(2, "D P - | "));
        return any(parse, parse + " | D S " + name, parse + " | " + run, run, run, run, "D S " + name, "C S " + name)
                + " | S";
    }

    private String portal() {
        String portal = any("-", "c");
        return any(
                        "P - select generate_series(1, 5) | B %s - | E %s 2".formatted(portal, portal),
                        "P - select generate_series(1, 5) | B - - | E - 2 | H | wait | E - 0",
                        // Not the unnamed one: PostgreSQL 15 can crash on running it again in a failed transaction.
                        "E c 2",
                        "E c 0",
                        "D P " + portal,
                        "C P " + portal)
                + any(" | S", " | S", " | H");
    }

    private String temporary() {
        return any(
                "create temp table mine (id serial, n int)",
                "create temp table mine (id int, n int) on commit drop",
                "select 1 as id, 2 as n into temp mine",
                "insert into mine (n) values (%d)".formatted(key()),
                "select * from mine order by 1, 2",
                "drop table mine",
                "create temp table keyed as select %d as id, 0 as v, 'temp' as code".formatted(ownKey()),
                keyedWrite(),
                "discard temp");
    }

    private String lock() {
        return any(
                "select pg_try_advisory_lock(%d)".formatted(random.nextInt(2)),
                "select pg_advisory_unlock(%d)".formatted(random.nextInt(2)),
                "select pg_try_advisory_xact_lock(%d)".formatted(random.nextInt(2)),
                "select pg_advisory_unlock_all()");
    }

    private String cursor() {
        return any(
                "declare c cursor %sfor select generate_series(1, 4)".formatted(any("with hold ", "with hold ", "")),
                "fetch 2 c",
                "fetch c",
                "close c",
                "close all",
                "select name, is_holdable from pg_cursors order by 1");
    }

    private String sequence() {
        return any(
                "select nextval('s')",
                "select nextval('s') where false",
                "insert into parent (v) values ('a')",
                "insert into parent values (0, 'no draw')",
                "insert into plain values (lastval()) returning *",
                "insert into child (parent) values (currval('parent_id_seq')) returning *",
                "select setval('s', %d)".formatted(1000 * (1 + random.nextInt(1000))),
                "select lastval()",
                "select lastval()",
                "select currval('s')",
                "select * from " + any("lastval()", "currval('s') c"),
                "select currval(pg_get_serial_sequence('parent', 'id'))",
                maybe(3, "discard sequences"));
    }

    private String notification() {
        String channel = any("a", "b");
        return any(
                "listen " + channel,
                "unlisten " + any(channel, "*"),
                "notify %s, 'n%d'".formatted(channel, key()),
                "select pg_notify('%s', 'f')".formatted(channel),
                "select pg_listening_channels() order by 1");
    }

    private String hiddenState() {
        return any(
                "select mark('m%d')".formatted(key()),
                "insert into audited values (1)",
                "do $$ begin set work_mem = '14MB'; end $$",
                "do $$ begin set work_mem = '15MB'; commit; raise 'no'; end $$",
                "select scratch()",
                "select count(*) from made",
                "select flip()",
                maybe(5, "select lasting.run('set work_mem = 4000')"),
                look(),
                look());
    }

    private String keyedRead() {
        return any(
                "select v from keyed where id = " + key(),
                "select 100 / v from keyed where id = " + random.nextInt(3),
                "SELECT \"k\".\"v\" FROM \"keyed\" \"k\" WHERE \"k\".\"code\" = 'k%d' LIMIT 21 /* app */"
                        .formatted(key()),
                "select k.v, t.v from keyed k join twin t on t.id = k.id where k.id = " + random.nextInt(3),
                "select * from shape where id = " + any("1", "-1", "1.0", "9999999999", "'1'", "'one'"),
                "select noisy(%d)".formatted(random.nextInt(3)),
                "select flip()",
                "select 1",
                look());
    }

    private String keyedWrite() {
        return any(
                "update keyed set v = v + %d where id = %d".formatted(random.nextInt(900), ownKey()),
                "update keyed set v = v + %d where id = %d".formatted(random.nextInt(900), ownKey()),
                "insert into keyed (id, v) values (%d, %d)".formatted(ownKey() + 16, key()),
                "delete from keyed where id = " + ownKey(),
                "select v from keyed where id = " + ownKey());
    }

    /** Often enough to be batched and lifted. */
    private String reads() {
        String read = random.nextBoolean()
                ? request(keyedRead())
                : run("select 100 / v from keyed where id = $1", any("0", "1", "#2", "x")) + " | S";
        return any("", "all | ") + String.join(" | wait | ", Collections.nCopies(1 + random.nextInt(5), read));
    }

    private String writes() {
        return "Q begin | wait | Q %s | wait | Q %s | wait | Q %s%s"
                .formatted(keyedWrite(), keyedRead(), keyedWrite(), any("", " | wait | Q commit", " | Q rollback"));
    }

    private String copy() {
        String into = "copy %s from stdin".formatted(any("plain", "audited", "child (parent)", "nowhere"));
        String data = "d 1 | d %s | %s".formatted(any("2", "2", "bad"), any("c", "c", "f"));
        return any(
                "Q %s | %s".formatted(into, data),
                "%s | %s%s | S".formatted(run(into), maybe(2, "S | "), data),
                request("copy (select * from plain order by 1) to stdout"));
    }

    private String ddl() {
        String flip = "create or replace function public.flip() returns text %s language sql as $$ select %s $$";
        String sql = any(
                "alter table public.shape add column extra text default 'new'",
                "alter table public.shape drop column extra",
                "alter table public.shape alter id type " + any("int8", "int"),
                "alter table public.keyed alter code type " + any("char(4)", "varchar(4)", "text"),
                flip.formatted("stable", "'pure again'"),
                flip.formatted("volatile", "set_config('work_mem', '16MB', false)"),
                any("grant all on public.keyed to public", "revoke all on public.keyed from public"));
        return "ddl Q " + any(sql, sql, "begin; " + sql + "; " + look() + "; rollback") + maybe(2, " | wait | settle");
    }

    private String name() {
        return any("a", "b1");
    }

    private int key() {
        return random.nextInt(22);
    }

    private int ownKey() {
        return Venue.POOL * random.nextInt(3) + client;
    }

    private String maybe(int oneIn, String text) {
        return random.nextInt(oneIn) == 0 ? text : "";
    }

    private String any(String... choices) {
        return oneOf(List.of(choices));
    }

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private List<Supplier<String>> some(int most, List<Supplier<String>> themes) {
        return Stream.generate(() -> oneOf(themes))
                .limit(1 + random.nextInt(most))
                .toList();
    }
}
