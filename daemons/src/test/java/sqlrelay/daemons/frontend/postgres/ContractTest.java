package sqlrelay.daemons.frontend.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.TestDatabase;

/** What a PostgreSQL client may count on, whatever the database. PostgreSQL itself shows that the claims are right. */
@ParameterizedClass
@ValueSource(strings = {"postgresql", "sqlite", "h2", "mariadb", "firebird"})
class ContractTest {
    private static final String ENDLESS = IntStream.range(0, 11)
            .mapToObj(n -> "digits t" + n)
            .collect(Collectors.joining(", ", "select sum(t0.n + t10.n) from ", ""));

    private static TestDatabase database;
    private static RunningRelay relay;

    @Parameter
    String kind;

    @BeforeParameterizedClassInvocation
    static void start(String kind) {
        database = TestDatabase.create(kind);
        String timestamp = kind.equals("mariadb") ? "datetime(3)" : "timestamp";
        database.execute(
                "create table items (id integer primary key not null, label varchar(40))",
                "create table digits (n integer)",
                "create table typed (b boolean, s smallint, l bigint, n decimal(12,3), f double precision, v varchar(20), "
                        + "x %s, d date, t time, ts %s)"
                                .formatted(kind.equals("postgresql") ? "bytea" : "blob", timestamp));
        database.execute(IntStream.range(0, 10)
                .mapToObj(n -> "insert into digits values (" + n + ")")
                .toArray(String[]::new));
        relay = RunningRelay.inFrontOf(database).poolSize(2).start();
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        relay.close();
    }

    @BeforeEach
    void empty() {
        database.execute("delete from items", "delete from typed");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, -1})
    void valuesComeBackAsTheyWereBoundInTextAndInBinary(int prepareThreshold) throws SQLException {
        LocalDateTime moment = LocalDateTime.of(1987, 3, 9, 8, 5, 7, 250_000_000);
        byte[] bytes = {0, '\\', -1, '\''};
        List<Object> values = List.of(
                true,
                (short) -7,
                Long.MIN_VALUE,
                new BigDecimal("-12345.678"),
                0.1,
                "it's \\ é€",
                bytes,
                moment.toLocalDate(),
                LocalTime.of(23, 59, 1),
                moment);
        try (Connection connection = relay.connect("prepareThreshold=" + prepareThreshold);
                PreparedStatement insert =
                        connection.prepareStatement("insert into typed values (?,?,?,?,?,?,?,?,?,?)");
                PreparedStatement select = connection.prepareStatement("select * from typed where s = ?")) {
            for (int index = 0; index < values.size(); index++) {
                insert.setObject(index + 1, values.get(index));
            }
            assertThat(insert.executeUpdate()).isOne();
            select.setInt(1, -7);
            ResultSet row = select.executeQuery();
            assertThat(row.next()).isTrue();
            assertThat(List.<Object>of(
                            row.getBoolean(1),
                            row.getShort(2),
                            row.getLong(3),
                            row.getBigDecimal(4),
                            row.getDouble(5),
                            row.getString(6),
                            row.getBytes(7),
                            row.getObject(8, LocalDate.class),
                            row.getObject(9, LocalTime.class),
                            row.getObject(10, LocalDateTime.class)))
                    .containsExactlyElementsOf(values);
        }
    }

    @Test
    void theOlderDateClassesAndNullsAreStoredAsTheColumnsType() throws SQLException {
        try (Connection connection = relay.connect();
                PreparedStatement insert =
                        connection.prepareStatement("insert into typed (d, ts, v) values (?, ?, ?)")) {
            insert.setDate(1, Date.valueOf("2024-02-29"));
            insert.setTimestamp(2, Timestamp.valueOf("2024-02-29 01:02:03"));
            insert.setNull(3, Types.VARCHAR);
            insert.executeUpdate();
        }
        assertThat(
                        database.queryLong(
                                "select count(*) from typed where d = '2024-02-29' and ts = '2024-02-29 01:02:03' and v is null"))
                .isOne();
    }

    @Test
    void placeholdersMayRepeatAndComeInAnyOrder() throws IOException {
        try (Wire wire = Wire.to(relay)) {
            wire.run("select n, '$1' from digits where n >= $2 and n < $1 and n <> $2 order by n", "6", "3")
                    .sync();
            assertThat(wire.untilReady()).containsExactly("1", "2", "D 4,$1", "D 5,$1", "C SELECT 2", "Z I");
        }
    }

    @Test
    void aPipelineFailsAsAWholeUpToItsSync() throws IOException {
        try (Wire wire = Wire.to(relay)) {
            wire.run(insert(1))
                    .run(insert(1))
                    .run(insert(3))
                    .sync()
                    .run(insert(4))
                    .sync();
            assertThat(wire.untilReady())
                    .hasSize(7)
                    .startsWith("1", "2", "C INSERT 0 1")
                    .endsWith("Z I")
                    .anyMatch(reply -> reply.startsWith("E 23"));
            assertThat(wire.untilReady()).containsExactly("1", "2", "C INSERT 0 1", "Z I");
            assertThat(wire.query(insert(5) + ";" + insert(4)).untilReady())
                    .hasSize(3)
                    .endsWith("Z I");
        }
        assertThat(ids()).containsExactly("4");
    }

    @Test
    void aFailedTransactionTakesOnlyARollback() throws SQLException {
        try (Connection connection = relay.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.execute(insert(1));
            Savepoint savepoint = connection.setSavepoint();
            statement.execute(insert(2));
            assertThatThrownBy(() -> statement.execute(insert(1))).isInstanceOf(SQLException.class);
            assertThatThrownBy(() -> statement.execute(insert(3))).hasFieldOrPropertyWithValue("SQLState", "25P02");
            connection.rollback(savepoint);
            statement.execute(insert(4));
            connection.commit();
            statement.execute(insert(5));
            connection.rollback();
        }
        assertThat(ids()).containsExactly("1", "4");
    }

    @Test
    void openResultsSurviveOtherStatements() throws SQLException {
        try (Connection connection = relay.connect("defaultRowFetchSize=1500");
                Statement reader = connection.createStatement();
                Statement writer = connection.createStatement()) {
            connection.setAutoCommit(false);
            ResultSet rows = reader.executeQuery("select a.n + 10 * b.n + 100 * c.n + 1000 * d.n, '" + "x".repeat(60)
                    + "' from digits a, digits b, digits c, digits d order by 1");
            int count = 0;
            while (rows.next()) {
                assertThat(rows.getInt(1)).isEqualTo(count);
                if (count++ % 4000 == 0) {
                    writer.execute(insert(count));
                }
            }
            connection.commit();
            assertThat(count).isEqualTo(10_000);
        }
        assertThat(ids()).containsExactly("1", "4001", "8001");
    }

    @Test
    void batchesAndConnectionHousekeepingWork() throws SQLException {
        try (Connection connection = relay.connect();
                PreparedStatement insert = connection.prepareStatement("insert into items values (?, ?)")) {
            assertThat(connection.isValid(5)).isTrue();
            connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            assertThat(connection.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
            for (int id = 0; id < 20; id++) {
                insert.setInt(1, id);
                insert.setString(2, "item");
                insert.addBatch();
            }
            assertThat(insert.executeBatch()).hasSize(20).containsOnly(1);
            connection.setReadOnly(true);
            connection.setAutoCommit(false);
            insert.setInt(1, 99);
            assertThatThrownBy(insert::execute).hasFieldOrPropertyWithValue("SQLState", "25006");
        }
        assertThat(ids()).hasSize(20);
    }

    @Test
    void aCancelEndsTheStatementAndNotTheSession() throws Exception {
        try (Wire wire = Wire.to(relay)) {
            wire.cancel(0);
            wire.query(ENDLESS).send();
            Await.until("it runs", () -> relay.pool().active() > 0);
            wire.cancel(0);
            assertThat(wire.untilReady()).endsWith("E 57014", "Z I");
            assertThat(wire.query("select count(*) from digits").untilReady()).contains("D 10");
        }
    }

    @Test
    void aVanishedClientIsStoppedAndRolledBackEvenWithItsInputHeldBack() throws Exception {
        try (Wire wire = Wire.to(relay)) {
            assertThat(wire.query("begin;" + insert(1)).untilReady()).endsWith("Z T");
            wire.query(ENDLESS)
                    .query("select 1 -- " + "x".repeat(140_000))
                    .query("select 1 -- " + "x".repeat(80_000))
                    .send();
        }
        Await.until("its connection is back", () -> relay.pool().active() == 0);
        assertThat(ids()).isEmpty();
    }

    @Test
    void aClientThatAnOperatorDisconnectsIsToldWhy() throws Exception {
        try (Wire wire = Wire.to(relay)) {
            assertThat(wire.query("begin;" + insert(1)).untilReady()).endsWith("Z T");
            relay.instance()
                    .clients()
                    .forEach(client -> client.disconnect(new RelayError(ErrorKind.SHUTTING_DOWN, "killed")));
            assertThat(wire.until("EOF")).containsExactly("E 57P01", "EOF");
        }
        Await.until("its connection is back", () -> relay.pool().active() == 0);
        assertThat(ids()).isEmpty();
    }

    private static String insert(int id) {
        return "insert into items (id) values (" + id + ")";
    }

    private static List<String> ids() {
        return database.queryColumn("select id from items order by id");
    }
}
