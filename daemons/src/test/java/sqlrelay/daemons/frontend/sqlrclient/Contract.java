package sqlrelay.daemons.frontend.sqlrclient;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.client.protocol.BindType;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.protocol.Features;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.frontend.sqlrclient.OriginalClient.Result;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.TestDatabase;

/** What the original's programs count on, on every database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Contract {
    private static final String NUMBERS = "select n from numbers order by n";

    TestDatabase database;
    RunningRelay relay;
    OriginalClient client;

    abstract TestDatabase createDatabase();

    /** The SQL types for long text and for bytes. */
    abstract List<String> lobTypes();

    @BeforeAll
    void startRelay() {
        database = createDatabase();
        database.execute(
                "create table numbers (n integer not null primary key, word varchar(20))",
                "create table scratch (n integer)",
                "create table lobs (n integer, c %s, b %s)".formatted(lobTypes().toArray()));
        database.execute(IntStream.rangeClosed(1, 8)
                .mapToObj(n -> "insert into numbers values (%d, %s)".formatted(n, n == 8 ? "null" : "'w" + n + "'"))
                .toArray(String[]::new));
        relay = RunningRelay.inFrontOf(database).listener("sqlrclient").start();
    }

    @AfterAll
    void stopRelay() {
        if (relay != null) {
            relay.close();
        }
    }

    @BeforeEach
    void connect() {
        client = OriginalClient.loggedIn(relay);
    }

    @AfterEach
    void disconnect() {
        client.close();
        Await.until(
                "the sessions have ended",
                () -> relay.instance().clients().isEmpty() && relay.pool().active() == 0);
        database.execute("delete from scratch");
    }

    @ParameterizedTest
    @CsvSource({"21330, 1", "21330, 2", "21331, 2", "21331, 3"})
    void everyDialectGetsRowsNullsAndErrors(int marker, int version) {
        try (OriginalClient other = OriginalClient.loggedIn(relay, marker, version)) {
            assertThat(OriginalClient.refusalOf(() -> other.query("select n from absent")).status)
                    .isZero();
            other.call(Command.ROLLBACK);
            Result result = other.query("select n, word from numbers where n > 6 order by n");
            assertThat(result.rows).containsExactly(List.of("7", "w7"), Arrays.asList("8", null));
            assertThat(result.names).map(name -> name.toLowerCase(Locale.ROOT)).containsExactly("n", "word");
            assertThat(other.query("insert into scratch select n from numbers where n < 4").affected)
                    .isEqualTo(3);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            n > :low and n < :high and n <> :low | low | high
            n > @low and n < @high | low | high
            n > ? and n < ? | 1 | 2
            n < $2 and n > $1 | 1 | 2
            n > :a and n < :b | 1 | 2""")
    void everyPlaceholderStyleWorks(String condition, String low, String high) {
        String sql = "select n from numbers where " + condition + " order by n";
        Result result = client.query(sql, new Binds().integer(high, 5).integer(low, 2));
        assertThat(result.column(0)).containsExactly("3", "4");
        client.abort(result.cursor);
        assertThat(client.reexecute(result.cursor, new Binds().integer(low, 6).text(high, "8"))
                        .column(0))
                .containsExactly("7");
    }

    @Test
    void lobsArriveByteForByte() {
        byte[] bytes = new byte[200_000];
        new Random(1).nextBytes(bytes);
        String text = "it's; ".repeat(20_000);
        String insert = "insert into lobs values (:n, :c, :b)";
        client.query(
                insert,
                new Binds()
                        .integer("n", 1)
                        .bytes("c", BindType.CLOB, text.getBytes(UTF_8))
                        .bytes("b", BindType.BLOB, bytes));
        client.query(
                insert,
                new Binds()
                        .integer("n", 2)
                        .bytes("c", BindType.CLOB, new byte[0])
                        .bytes("b", BindType.BLOB, new byte[0]));
        client.query(insert, new Binds().integer("n", 3).none("c").none("b"));
        String empty = database.dbase().equals("oracle") ? null : "";
        assertThat(client.query("select c, b from lobs order by n").rows)
                .containsExactly(
                        List.of(text, new String(bytes, ISO_8859_1)),
                        Arrays.asList(empty, empty),
                        Arrays.asList(null, null));
    }

    @Test
    void cursorsInterleaveInBlocks() {
        Result outer = client.query(OriginalClient.NEW_CURSOR, NUMBERS, new Binds(), 2);
        Result inner = client.query(OriginalClient.NEW_CURSOR, NUMBERS + " desc", new Binds(), 3);
        assertThat(outer.column(0)).containsExactly("1", "2");
        assertThat(client.fetch(outer, 2, 2).column(0)).containsExactly("5", "6");
        client.call(Command.COMMIT);
        assertThat(client.fetch(inner, 0, 0).column(0)).containsExactly("5", "4", "3", "2", "1");
        assertThat(client.fetch(outer, 0, 2).ended).isFalse();
        assertThat(client.fetch(outer, 0, 2).ended).isTrue();
    }

    @Test
    void aSuspendedResultAndTransactionResumeElsewhere() {
        client.autocommit(false);
        client.query("insert into scratch values (1)");
        Result result = client.query(OriginalClient.NEW_CURSOR, NUMBERS, new Binds(), 4);
        client.send(OriginalClient.request(Command.SUSPEND_RESULT).writeShort(result.cursor));
        try (OriginalClient resumed =
                OriginalClient.at(client.call(Command.SUSPEND_SESSION).text())) {
            Result rest =
                    resumed.result(OriginalClient.request(Command.RESUME_RESULT).writeShort(result.cursor), 0);
            assertThat(rest.lastRow).isEqualTo(3);
            assertThat(rest.column(0)).containsExactly("5", "6", "7", "8");
            assertThat(rest.names).isEqualTo(result.names);
            resumed.endSession();
        }
        assertThat(stored()).isOne();
    }

    @Test
    void aVanishedClientIsRolledBack() {
        client.query("begin");
        client.query("insert into scratch values (1)");
        client.close();
        Await.until("the connection is back", () -> relay.pool().active() == 0);
        assertThat(stored()).isZero();
    }

    @Test
    void implicitModelIsAlwaysInATransaction() {
        client.model("implicit");
        assertState(false);
        insertThen(Command.ROLLBACK, 0);
        insertThen(Command.COMMIT, 1);
        assertState(false);
        client.query("insert into scratch values (1)");
        client.autocommit(true);
        assertState(true);
        assertThat(stored()).isEqualTo(2);
    }

    @Test
    void explicitModelGoesBackToAutocommit() {
        client.model("explicit");
        client.call(Command.BEGIN).call(Command.BEGIN);
        assertState(false);
        insertThen(Command.ROLLBACK, 0);
        client.autocommit(false);
        insertThen(Command.COMMIT, 1);
        assertState(true);
        insertThen(Command.ROLLBACK, 2);
    }

    @Test
    void deferredModelKeepsABegunTransactionAndTheSetting() {
        client.model("explicit-deferred");
        client.call(Command.BEGIN).autocommit(true);
        assertState(false);
        insertThen(Command.ROLLBACK, 0);
        assertState(true);
        client.query("set autocommit = 0");
        insertThen(Command.COMMIT, 1);
        insertThen(Command.ROLLBACK, 1);
        client.query("insert into scratch values (1)");
        client.model("none");
        insertThen(Command.ROLLBACK, 3);
        assertThat(OriginalClient.refusalOf(() -> client.autocommit(false)).status)
                .isZero();
    }

    @Test
    void errorModelRefusesToSwitchInsideATransaction() {
        client.model("explicit-error");
        client.call(Command.BEGIN);
        assertThat(OriginalClient.refusalOf(() -> client.autocommit(true)).code).isEqualTo(999995);
        assertThat(OriginalClient.refusalOf(() -> client.autocommit(false)).code)
                .isEqualTo(999996);
        assertThat(OriginalClient.refusalOf(() -> client.model("other")).code).isEqualTo(900019);
    }

    @Test
    void listsDescribeATable() {
        assertThat(lower(client.list(Command.LIST_TABLES, 1, "", null).column("Tables_in_xxx")))
                .contains("numbers", "scratch", "lobs");
        Result columns = client.list(Command.LIST_COLUMNS, 1, "", "numbers");
        assertThat(lower(columns.column("column_name"))).containsExactly("n", "word");
        assertThat(columns.column("column_key")).containsExactly("PRI", "");
        assertThat(columns.column("is_nullable")).containsExactly("NO", "YES");
        assertThat(columns.column("character_maximum_length")).containsExactly(null, "20");
        assertThat(client.list(Command.LIST_COLUMNS, 1, "w%", "numbers").rows).hasSize(1);
        assertThat(client.list(Command.LIST_COLUMNS, 1, "", "n_mbers").rows).isEmpty();
        Result key = client.list(Command.LIST_PRIMARY_KEYS, 1, "", "numbers");
        assertThat(lower(key.rows.get(0).subList(3, 5))).containsExactly("1", "n");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3, 4})
    void everyListHasEveryLayout(int layout) {
        for (Command list : List.of(
                Command.LIST_CATALOGS, Command.LIST_DATABASES, Command.LIST_SCHEMAS, Command.LIST_TABLE_TYPES)) {
            assertThat(client.list(list, layout, "", null).names).as("%s", list).isNotEmpty();
        }
        assertThat(client.list(Command.LIST_PROCEDURES, layout, "absent", null).rows)
                .isEmpty();
        assertThat(client.list(Command.LIST_PROCEDURE_PARAMETERS, layout, "", "absent").rows)
                .isEmpty();
        assertThat(client.list(Command.LIST_TABLES_OLD, layout, "absent", null).rows)
                .isEmpty();
        assertThat(client.list(Command.LIST_TYPES, layout, "", "*").rows).isNotEmpty();
        assertThat(client.list(Command.LIST_INDEXES, layout, "", "numbers").columnCount)
                .isGreaterThanOrEqualTo(13);
        assertThat(client.list(Command.LIST_COLUMNS, layout, "", "numbers")
                        .names
                        .get(3))
                .isEqualToIgnoringCase(layout == 1 ? "numeric_precision" : "COLUMN_NAME");
    }

    @Test
    void answersQuestionsAboutItself() {
        assertThat(client.call(Command.PING).call(Command.IDENTIFY).text()).isEqualTo(database.dbase());
        assertThat(client.call(Command.DB_VERSION).text()).containsPattern("\\d");
        for (Command question : List.of(
                Command.CURRENT_DATABASE, Command.CURRENT_CATALOG, Command.CURRENT_SCHEMA, Command.CURRENT_USER)) {
            assertThat(client.call(question).text()).doesNotContain("null");
        }
        assertThat(client.call(OriginalClient.request(Command.GET_ISOLATION).writeShort(3))
                        .text())
                .startsWith("TRANSACTION_");
        assertThat(client.call(Command.DB_FEATURES).number()).isEqualTo(136);
        List<String> features = Stream.generate(client::text).limit(136).toList();
        assertThat(features.get(Features.NAMES.indexOf("supports_transactions")))
                .isEqualTo("true");
    }

    /** The name, JDBC code, precision and local name of a type. */
    String typeInfo(String name) {
        List<String> row = client.list(Command.LIST_TYPES, 1, "", name).rows.get(0);
        return String.join(" ", row.get(0), row.get(1), row.get(2), row.get(12));
    }

    /** The uniqueness, place, order and type of a table's one index. */
    String index(String table) {
        Result indexes = client.list(Command.LIST_INDEXES, 1, "", table);
        assertThat(indexes.rows).hasSize(1);
        List<String> row = indexes.rows.get(0);
        return String.join(" ", row.get(1), row.get(3), row.get(5), row.get(10));
    }

    String isolationAfterSetting(String level) {
        client.call(
                OriginalClient.s16(OriginalClient.request(Command.SET_ISOLATION).writeShort(1), level));
        return client.call(OriginalClient.request(Command.GET_ISOLATION).writeShort(1))
                .text();
    }

    private void insertThen(Command end, long expected) {
        client.query("insert into scratch values (1)");
        client.call(end);
        assertThat(stored()).isEqualTo(expected);
    }

    private void assertState(boolean autocommit) {
        assertThat(client.call(Command.GET_AUTOCOMMIT).flag()).isEqualTo(autocommit);
        assertThat(client.call(Command.IN_TRANSACTION).flag()).isEqualTo(!autocommit);
    }

    private long stored() {
        return database.queryLong("select count(*) from scratch");
    }

    private static List<String> lower(List<String> names) {
        return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    }
}
