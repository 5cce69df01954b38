package sqlrelay.daemons.classify.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

class ReusePlanTest {
    private static final Map<Integer, String> TYPE_NAMES =
            Map.of(0, "unknown", 20, "int8", 23, "int4", 1700, "numeric");
    private static final List<String> NUMBERS = List.of(
            "0",
            "1",
            "2",
            "-1",
            "- 2",
            "002",
            "(3)",
            "40000",
            "2147483647",
            "2147483648",
            "-2147483648",
            "-2147483649",
            "9223372036854775807",
            "-9223372036854775808",
            "9223372036854775809",
            "1.0",
            "1e0",
            "null");
    private static final List<String> STRINGS = List.of(
            "'a'",
            "'A'",
            "'a  '",
            "'1'",
            "''",
            "'it''s'",
            "'a'\n'b'",
            "'\\'",
            "E'a'",
            "$$a$$",
            "'2020-01-01'",
            "'today'");
    private static final List<String> TEMPLATES = List.of(
            "select * from items where id = #",
            "select id, #, @ from items i where # = i.id and small = #order by 1 limit 1",
            "select * from items where (big=# and (amount = #)) -- x",
            "select * from items where id = @",
            "select * from items where id = # and (small = # or big = #) and not fixed = @",
            "select * from items where id = 1 and day = @and fixed = @",
            "select * from items where fixed = @",
            "select * from items where folded = @",
            "select * from items where code = @",
            "select * from items where code = #",
            "select * from items left join pairs p on p.a = items.id and p.b = @ where items.id = #",
            "select * from pairs, items where a = # and b = @ and id = a",
            "update items set count = count + #, amount = # where id = #",
            "update items i set big = #, small = small - # where i.id = # and count = #",
            "update items set small = # where id = #",
            "update items set count = #, day = null where id = #",
            "delete from items where big = #",
            "insert into history values (#, #, default)",
            "insert into items (id, big, amount) values (#, #, #)");

    private static final Map<ReusePlan, String> PREPARED = new HashMap<>();
    private static PostgresDatabase database;
    private static PgClassifier classifier;
    private static Connection connection;

    @BeforeAll
    static void createTables() throws SQLException {
        database = PostgresServer.shared().createDatabase();
        database.execute("""
                create extension citext;
                create domain code as varchar(5) not null default 'z';
                create table items (id int primary key, big int8 unique, small int2, count int, amount numeric,
                    fixed char(4) unique, folded citext unique, code code unique, day date);
                insert into items values (1, 2147483648, 1, 2147483647, 1, 'a', 'a', 'a', '2020-01-01'),
                    (2, -1, 2, 0, 2, 'it''s', 'ab', '1', null), (-1, 1, 0, 1, 0, '', '\\', '', null);
                create table pairs (a int, b text, c int, primary key (a, b) include (c));
                insert into pairs values (1, 'a', 1), (2, 'ab', 2);
                create table history (a int, b int8, c text default 'x');
                create table skewed (id int, kind int, flag int);
                create index on skewed (kind);
                create unique index on skewed (id) where flag = 1;
                create unique index on skewed (abs(flag));
                create table parted (id int primary key) partition by range (id);
                create view item_view as select * from items;
                create table triggered (id int primary key);
                create trigger t before update on triggered for each row
                    execute function suppress_redundant_updates_trigger();
                create function tenant() returns text immutable language sql as $$ select current_setting('a.b') $$;
                create schema other;
                create table twin (id int primary key);
                create table other.twin (id int);
                create table altered (k char(4) primary key, secret int);
                insert into altered values ('a', 1);
                create role column_reader;
                grant select (k) on altered to column_reader""");
        classifier = new PgClassifier(JdbcQueries.catalogOf(database));
        connection = JdbcQueries.connect(database, "public");
        run("set plan_cache_mode = force_generic_plan");
    }

    @AfterAll
    static void disconnect() throws SQLException {
        connection.close();
    }

    @Test
    void liftsLiteralsWithTheirTypes() {
        Classification first = classify("SELECT count /* c */ FROM items WHERE id = -5 AND big = 5000000000 LIMIT 1;");
        assertThat(first.plan())
                .isEqualTo(new ReusePlan(
                        "SELECT count FROM items WHERE id = $1 AND big = $2 LIMIT 1", List.of(23, 20), true));
        assertThat(List.of(first.liftedValue(0), first.liftedValue(1))).containsExactly("-5", "5000000000");
        assertThat(classify("SELECT count FROM items WHERE id = 7 AND big = 6000000000 LIMIT 1")
                        .plan())
                .isSameAs(first.plan());
        assertThat(classify("SELECT count /* c */ FROM items WHERE id = -5 AND big = 5000000000 LIMIT 2;")
                        .plan()
                        .sql())
                .endsWith("LIMIT 2");
        assertThat(classify("select 1 from items where fixed = 'it''s'").liftedValue(0))
                .isEqualTo("it's");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select 1",
                "select $1::int + 1",
                "SELECT \"items\".\"id\" FROM \"public\".\"items\" WHERE (\"items\".\"id\" = $1 AND day > $2) LIMIT $3",
                "select i1_0.id, p.c from pairs p inner join items as i1_0 on i1_0.id=p.c where p.a=$1::INTEGER and p.b='x'",
                "select count(*) from public.twin where id = 1 order by 1 fetch first 1 rows only",
                "UPDATE items SET count = count + -4211 WHERE id = 52;",
                "INSERT INTO history (a, b, c) VALUES (1, -2, CURRENT_TIMESTAMP);",
                "delete from items where id = 1",
            })
    void keyedStatementsHaveAPlan(String sql) {
        assertThat(classify(sql).plan()).isNotNull();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select * from skewed where kind = 1",
                "select * from skewed where id = $1 and flag = 1",
                "select * from pairs where a = 1",
                "select * from items where id > 1",
                "select * from items where id = 1 or id = 2",
                "select * from items where small between 1 and id = 2",
                "select * from items where id = big",
                "select * from items, skewed where items.id = 1",
                "select * from items i left join pairs p on i.id = p.c where a = 1 and b = 'a'",
                "select (select max(id) from skewed where kind = $1) from items where id = $2",
                "select * from items where id = $1 and lower(code) = $2",
                "select * from items where id = $1 and day > 'today'",
                "select * from items where id = 1 for update",
                "select '2020-01-01 10:00'::timestamptz",
                "select tenant() from items where id = 1",
                "select /*+ SeqScan(items) */ * from items where id = 1",
                "select * from parted where id = 1",
                "select * from item_view where id = 1",
                "select * from twin where id = 1",
                "select 'public'::regnamespace::oid",
                "select 1; select 2",
                "update items set count = $1 where id = $2",
                "update items set small = 99999 where id = 1",
                "update items set count = 2147483647 + 1 where id = 1",
                "update items set code = 'a' where id = 1",
                "update items set count = 1 where fixed = 'a'",
                "update items set count = 1 where id = 1 returning *",
                "update triggered set id = 1 where id = 2",
                "delete from items",
                "insert into history values (1, 1, null), (2, 2, null)",
                "insert into history values (1, 1, null) on conflict do nothing",
            })
    void othersHaveNone(String sql) {
        assertThat(classify(sql).plan()).isNull();
    }

    @Test
    void aPlanGivesTheRowsTypesAndErrorsOfItsText() throws SQLException {
        Random random = new Random(11);
        Pattern hole = Pattern.compile("[#@]");
        int planned = 0;
        for (int round = 0; round < 2500; round++) {
            String sql = hole.matcher(TEMPLATES.get(random.nextInt(TEMPLATES.size())))
                    .replaceAll(found -> {
                        List<String> values = found.group().equals("#") ? NUMBERS : STRINGS;
                        int among = random.nextBoolean() ? 4 : values.size();
                        return Matcher.quoteReplacement(values.get(random.nextInt(among)));
                    });
            Classification found = classify(sql);
            if (found.plan() != null) {
                planned++;
                assertThat(outcome(executing(found), sql))
                        .as("%s as %s", sql, found.plan())
                        .isEqualTo(outcome(sql, sql));
            }
        }
        assertThat(planned).isGreaterThan(1000);
    }

    @Test
    void theGuardRunsOnceNeedsNoPrivilegeAndStopsAPlanWhoseColumnChanged() throws SQLException {
        Classification found = classify("select 1 from altered where k = 'a  '");
        String execute = executing(found);
        run("set role column_reader");
        assertThat(run(execute)).contains("1");
        assertThat(run("explain " + execute)).anyMatch(line -> line.contains("One-Time Filter"));
        run("reset role");
        database.execute("alter table altered alter k type varchar(4)");
        assertThat(outcome(executing(classify("select 1 from altered where k = 'no such row'")), ""))
                .first()
                .asString()
                .startsWith("22012");
        assertThat(classify("select 1 from altered where k = $1").plan().sql()).contains("pg_typeof");
    }

    private static Classification classify(String sql) {
        return classifier.classify(sql, TextRules.DEFAULT);
    }

    /** The statements that run a plan with its values, preparing it first if that hasn't worked yet. */
    private static String executing(Classification found) {
        ReusePlan plan = found.plan();
        String name = PREPARED.getOrDefault(plan, "p" + PREPARED.size());
        String types = plan.parameterTypes().stream().map(TYPE_NAMES::get).collect(Collectors.joining(", ", "(", ")"));
        String values = IntStream.range(0, plan.parameterTypes().size())
                .mapToObj(i -> "'" + found.liftedValue(i).replace("'", "''") + "'")
                .collect(Collectors.joining(", ", "(", ")"));
        String prepare = "prepare " + name + types.replace("()", "") + " as " + plan.sql();
        if (!PREPARED.containsKey(plan)) {
            try {
                run(prepare);
            } catch (SQLException e) {
                return prepare;
            }
            PREPARED.put(plan, name);
        }
        return "execute " + name + (plan.parameterTypes().isEmpty() ? "" : values);
    }

    /** What a client would see, and what is stored afterwards. A read's error is not compared: its text is run again. */
    private static List<String> outcome(String sql, String original) throws SQLException {
        run("begin");
        try {
            List<String> seen = run(sql);
            seen.addAll(run("select i::text from items i union all select h::text from history h order by 1"));
            return seen;
        } catch (SQLException e) {
            return List.of(
                    original.startsWith("select")
                            ? "error"
                            : e.getSQLState() + e.getMessage().lines().findFirst());
        } finally {
            run("rollback");
        }
    }

    private static List<String> run(String sql) throws SQLException {
        List<String> seen = new ArrayList<>();
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            if (!statement.execute(sql)) {
                seen.add("count " + statement.getUpdateCount());
                return seen;
            }
            ResultSet rows = statement.getResultSet();
            ResultSetMetaData columns = rows.getMetaData();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                seen.add(columns.getColumnLabel(i) + " " + columns.getColumnType(i) + " " + columns.getPrecision(i));
            }
            while (rows.next()) {
                for (int i = 1; i <= columns.getColumnCount(); i++) {
                    seen.add(String.valueOf(rows.getString(i)));
                }
            }
        }
        return seen;
    }
}
