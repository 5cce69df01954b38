package sqlrelay.daemons.backend.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.SessionContract;
import sqlrelay.daemons.session.TestSession;
import sqlrelay.daemons.session.TestSession.Answer;
import sqlrelay.daemons.session.TransactionStatus;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.TestDatabase;

class SqliteSessionTest extends SessionContract {
    @Override
    protected TestDatabase createDatabase() {
        return EmbeddedDatabases.sqlite();
    }

    @Override
    protected String serialKey() {
        return "integer primary key autoincrement";
    }

    @Override
    protected void leaveState(TestSession session) {
        session.run("create table 'temp'.mine (n)");
    }

    @Override
    protected boolean showsState(TestSession session) {
        return !session.text("select count(*) from sqlite_temp_master").equals("0");
    }

    private static List<ValueType> types(List<Column> columns) {
        return columns.stream().map(Column::type).toList();
    }

    @Test
    void anInsertsLiteralsHaveTheSameEffectAsParameters() {
        LiftedLiterals.check(
                a,
                "typeof(v) || quote(v)",
                "integer",
                "real",
                "numeric",
                "text",
                "blob",
                "integer primary key",
                "check (v > 0)");
    }

    @Test
    void aRepeatedQueryFollowsOutsideDdlAndKeepsNeitherLocksNorValues() {
        String sql = "select *, ?2 from shifting where n >= ?1";
        database.execute("create table shifting (n integer)", "insert into shifting values (1), (2)");
        assertThat(a.run(sql, number(1), text("secret")).row(0)).containsExactly("1", "secret");
        assertThat(b.run(sql, number(2)).row(0)).containsExactly("2", null);

        database.execute(
                "drop table shifting",
                "create table shifting (n real not null, label varchar(9))",
                "insert into shifting values (1.5, 'x')");
        TestSession.Answer changed = a.run(sql, number(1), text("y"));
        assertThat(changed.row(0)).containsExactly("1.5", "x", "y");
        assertThat(types(changed.columns.get(0))).containsExactly(ValueType.DOUBLE, ValueType.VARCHAR, ValueType.TEXT);
        assertThat(changed.columns.get(0).get(0).flags()).doesNotContain(Column.Flag.NULLABLE);

        database.execute("drop table shifting");
        assertThat(a.failure(sql, number(1), text("z")).sqlState()).isEqualTo("42P01");
    }

    @Test
    void expressionsAreTypedBeforeTheyRun() {
        Map<String, ValueType> expected = Map.ofEntries(
                Map.entry("count(*)", ValueType.BIGINT),
                Map.entry("max(id) + 1 next", ValueType.BIGINT),
                Map.entry("sum(i.id) as total", ValueType.BIGINT),
                Map.entry("sum(price)", ValueType.DECIMAL),
                Map.entry("avg(id)", ValueType.DOUBLE),
                Map.entry("id * 1.5", ValueType.DOUBLE),
                Map.entry("name || 'x'", ValueType.TEXT),
                Map.entry("id > 3", ValueType.BIGINT),
                Map.entry("cast(name as integer)", ValueType.BIGINT),
                Map.entry("case when id = 1 then 2 else null end", ValueType.BIGINT),
                Map.entry("coalesce(name, 'none')", ValueType.TEXT),
                Map.entry("(select max(n) from digits)", ValueType.BIGINT),
                Map.entry("x'00'", ValueType.BINARY),
                Map.entry("null", ValueType.UNKNOWN));

        expected.forEach(
                (expression, type) -> assertThat(types(a.describe("select " + expression + " from items i where id = ?")
                                .columns()))
                        .as(expression)
                        .containsExactly(type));
        assertThat(types(a.describe("select c from (select count(*) c from digits)")
                        .columns()))
                .containsExactly(ValueType.BIGINT);
        assertThat(types(a.describe("select c from (" + slowQuery().replace("count(*)", "count(*) c") + ")")
                        .columns()))
                .containsExactly(ValueType.UNKNOWN);
    }

    @Test
    void aColumnIsWidenedToHoldItsValues() {
        a.run("create table mixed (i integer, j integer, d date, t text, b boolean)");
        a.run("insert into mixed values (1, 1, '2024-01-02', 'a', 1), (1.5, 'x', 17, x'ff', 0)");

        Answer answer = a.run("select * from mixed");
        assertThat(types(answer.columns.get(0)))
                .containsExactly(
                        ValueType.DECIMAL, ValueType.TEXT, ValueType.TEXT, ValueType.BINARY, ValueType.BOOLEAN);
        assertThat(answer.row(1)).startsWith("1.5", "x", "17");
    }

    @Test
    void aLateValueThatDoesNotFitIsAnErrorAndNotAWrongNumber() {
        RelayError error = a.failure("with recursive c(n) as (select 1 union all select n + 1 from c where n < 60000)"
                + " select iif(n = 60000, 0.5, n) as v from c");

        assertThat(error.sqlState()).isEqualTo("42804");
        assertThat(error.hint()).contains("CAST");
    }

    @Test
    void emptyValuesAreNotNull() {
        assertThat(a.run("select '', x'', ?", new Value(ValueType.BINARY, new byte[0]))
                        .row(0))
                .containsExactly("", "", "");
    }

    @Test
    void columnsCarryTheirDeclarationsAndConstraints() {
        assertThat(a.run("select id from serials").columns.get(0).get(0).flags())
                .contains(Column.Flag.PRIMARY_KEY, Column.Flag.AUTO_INCREMENT);
        assertThat(a.run("select * from items").columns.get(0))
                .extracting(Column::typeName)
                .containsExactly("INTEGER", "VARCHAR", "DECIMAL");
    }

    @Test
    void commonErrorsHavePostgresStates() {
        a.run("pragma foreign_keys = on");
        a.run("create table strict_one (n not null check (n > 0) unique); insert into strict_one values (1)");

        Map.of(
                        "insert into strict_one values (1)", "23505",
                        "insert into strict_one values (null)", "23502",
                        "insert into strict_one values (0)", "23514",
                        "insert into parts values (1, 99)", "23503",
                        "selec 1", "42601",
                        "select * from missing", "42P01",
                        "select missing from items", "42703",
                        "create table items (n)", "42P07")
                .forEach((sql, state) ->
                        assertThat(a.failure(sql).sqlState()).as(sql).isEqualTo(state));
        assertThat(a.failure("select * from missing")).hasMessage("no such table: missing");
    }

    @Test
    void countersAndTheLastRowidFollowTheClient() {
        a.run("insert into items (id) values (5), (7)");
        assertThat(b.run("select last_insert_rowid(), changes(), total_changes()")
                        .row(0))
                .containsExactly("0", "0", "0");
        b.run("insert into items (id) values (9)");

        assertThat(a.run("select last_insert_rowid(), changes(), total_changes()")
                        .row(0))
                .containsExactly("7", "2", "2");
    }

    @Test
    void anUpsertThatUpdatesGeneratesNoKey() {
        Request upsert = new Request(
                "insert into items (id) values (4) on conflict do update set name = 'again'", List.of(), true);

        assertThat(a.run(upsert).completion().generatedKeys())
                .extracting(Value::text)
                .containsExactly("4");
        assertThat(a.run(upsert).completion().generatedKeys()).isEmpty();
    }

    @Test
    void theStatusFollowsSavepointsAndConflictsThatRollBack() {
        a.run("savepoint outermost");
        assertThat(a.status()).isEqualTo(TransactionStatus.OPEN);
        a.run("insert into items (id) values (1)");
        a.failure("insert into items (id) values (1)");
        assertThat(a.status()).isEqualTo(TransactionStatus.OPEN);
        a.failure("insert or rollback into items (id) values (1)");
        assertThat(a.status()).isEqualTo(TransactionStatus.IDLE);
    }

    @Test
    void aPragmaPinsEvenWhenOnlyDescribed() {
        a.run("pragma table_info(items)");
        assertThat(a.client().pinReason()).isEmpty();
        a.describe("pragma foreign_keys = on");
        a.close();

        assertThat(b.text("pragma foreign_keys")).isEqualTo("0");
    }

    @Test
    void clientsCannotReachOtherFiles(@TempDir Path folder) {
        Path file = folder.resolve("other.db");
        for (String sql : List.of(
                "attach '%s' as other",
                "/**/ ATTACH DATABASE '%s' as o",
                "select fts3_tokenizer('%s')",
                "select 1; vacuum main into '%s'",
                "explain pragma 'temp_store_directory' = '%s'")) {
            assertThat(a.failure(sql.formatted(file)).sqlState()).as(sql).isEqualTo("42501");
        }
        assertThat(a.failure("backup to " + file).sqlState()).isEqualTo("42601");
        assertThat(a.failure("select load_extension('" + file + "')")).hasMessageContaining("not authorized");
        assertThat(file).doesNotExist();

        try (RunningRelay open = RunningRelay.of("sqlite")
                        .server(database.connectString() + ";fileaccess=yes", 1)
                        .start();
                TestSession session = new TestSession(open)) {
            session.run("vacuum into '" + file + "'");
        }
        assertThat(file).exists();
    }

    @Test
    void thereAreNoDatabaseLoginsToCheck() {
        try (TestSession stranger = new TestSession(relay, new Credentials("anyone", "anything"))) {
            assertThat(stranger.failure("select 1").kind()).isEqualTo(ErrorKind.LOGIN_REFUSED);
        }
    }
}
