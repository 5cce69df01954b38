package sqlrelay.daemons.javaclient;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static sqlrelay.daemons.javaclient.Relays.MARIADB;
import static sqlrelay.daemons.javaclient.Relays.POSTGRESQL;
import static sqlrelay.daemons.javaclient.Relays.rows;
import static sqlrelay.testkit.Tasks.meanwhile;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.BatchUpdateException;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.JDBCType;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.TimeZone;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.mapper.reflect.ConstructorMapper;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jdbi.v3.core.transaction.TransactionIsolationLevel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.client.RelayConnection;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.TestDatabase;

class JdbcDriverTest {
    public record Book(long id, String title, BigDecimal price, boolean sold, Instant added) {}

    @ParameterizedTest
    @EnumSource
    void servesJdbiOverHikari(Relays relay) {
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(relay.url());
        config.setUsername(RunningRelay.USER);
        config.setPassword(RunningRelay.PASSWORD);
        config.setMaximumPoolSize(2);
        Book book = new Book(1, "Émile ?", new BigDecimal("9.75"), true, Instant.parse("2024-03-09T08:05:00Z"));
        try (HikariDataSource pool = new HikariDataSource(config)) {
            Jdbi jdbi = Jdbi.create(pool);
            jdbi.useHandle(handle -> {
                handle.execute("create table books (id " + relay.identityType
                        + ", title text, price decimal(9, 2), sold boolean, added timestamp null)");
                assertThat(handle.createUpdate(
                                        "insert into books (title, price, sold, added) values (:title, :price, :sold, :added)")
                                .bindMethods(book)
                                .executeAndReturnGeneratedKeys("id")
                                .mapTo(long.class)
                                .one())
                        .isEqualTo(1);
                PreparedBatch batch = handle.prepareBatch("insert into books (title) values (?)");
                assertThat(batch.add("b")
                                .add("c")
                                .executePreparedBatch("id")
                                .mapTo(int.class)
                                .list())
                        .containsExactly(2, 3);
            });
            assertThatThrownBy(() -> jdbi.useTransaction(handle -> {
                        handle.execute("delete from books");
                        handle.execute("select nothing");
                    }))
                    .hasCauseInstanceOf(SQLException.class);
            jdbi.useTransaction(TransactionIsolationLevel.SERIALIZABLE, handle -> {
                handle.execute("delete from books where id = ?", 2);
                handle.savepoint("any name; at all");
                handle.execute("delete from books");
                handle.rollbackToSavepoint("any name; at all");
            });
            jdbi.useHandle(handle -> assertThat(handle.select("select * from books where id = ?", 1)
                            .map(ConstructorMapper.of(Book.class))
                            .one())
                    .isEqualTo(book));
        }
        assertThat(relay.database().queryColumn("select id from books order by id"))
                .containsExactly("1", "3");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "true",
                "7::int2",
                "-7",
                "9223372036854775807",
                "1.50",
                "1.5::float4",
                "'-Infinity'::float8",
                "'é🙂'::text",
                "'a'::char(3)",
                "'\\x00ff'::bytea",
                "null::int",
                "date '1500-02-28'",
                "date '0044-03-15 BC'",
                "time '08:05:00.25'",
                "timestamp '2024-03-09 08:05:00.123456'",
                "timestamptz '2024-03-09 08:05:00.5+05:30'",
                "'123e4567-e89b-12d3-a456-426614174000'::uuid"
            })
    void readsAndBindsValuesAsPostgresqlsOwnDriverDoes(String expression) throws Exception {
        try (Connection direct = POSTGRESQL.database().connect();
                Connection relayed = POSTGRESQL.jdbc()) {
            ResultSet expected = firstRow(direct.prepareStatement("select " + expression));
            ResultSet actual = firstRow(relayed.prepareStatement("select " + expression));
            assertThat(actual.getObject(1)).isEqualTo(expected.getObject(1));
            assertThat(actual.wasNull()).isEqualTo(expected.wasNull());
            assertThat(actual.getString(1)).isEqualTo(expected.getString(1));
            assertThat(actual.getMetaData().getColumnTypeName(1))
                    .isEqualTo(expected.getMetaData().getColumnTypeName(1));

            PreparedStatement same = relayed.prepareStatement("select " + expression + " is not distinct from ?");
            same.setObject(1, expected.getObject(1));
            assertThat(firstRow(same).getBoolean(1)).isTrue();
        }
    }

    @Test
    void aStringHasItsOwnTypeUnlessItIsBoundAsOther() throws Exception {
        try (Connection connection = POSTGRESQL.jdbc();
                PreparedStatement statement =
                        connection.prepareStatement("select concat('%', ?, '%', ? is null, 1 + ?)")) {
            statement.setString(1, "a");
            statement.setString(2, null);
            statement.setObject(3, "2", Types.OTHER);
            assertThat(firstRow(statement).getString(1)).isEqualTo("%a%t3");
        }
    }

    @Test
    void honoursCalendarsArraysStreamsAndRanges() throws Exception {
        Calendar tokyo = Calendar.getInstance(TimeZone.getTimeZone("Asia/Tokyo"));
        Timestamp moment = Timestamp.from(Instant.parse("2024-03-09T08:05:00Z"));
        try (Connection connection = POSTGRESQL.jdbc();
                PreparedStatement statement = connection.prepareStatement(
                        "select ?::timestamp, ?::timestamptz, ?::text[], ?, 3000000000, '{\"a\": 1}'::jsonb ?? ?, {fn ucase('x')}")) {
            statement.setTimestamp(1, moment, tokyo);
            statement.setObject(2, moment.toInstant().atOffset(ZoneOffset.ofHours(-3)));
            statement.setArray(3, connection.createArrayOf("text", new String[] {"a,\"b\"", null}));
            statement.setCharacterStream(4, new StringReader("abcdef"), 3);
            assertThatThrownBy(statement::execute).hasMessage("parameter 5 has no value");
            statement.setString(5, "a");
            ResultSet row = firstRow(statement);
            assertThat(row.getString(1)).isEqualTo("2024-03-09 17:05:00");
            assertThat(row.getTimestamp(1, tokyo)).isEqualTo(moment);
            assertThat(row.getObject(2, Instant.class)).isEqualTo(moment.toInstant());
            assertThat(row.getArray(3).getArray()).isEqualTo(new String[] {"a,\"b\"", null});
            assertThat(row.getString(4) + row.getBoolean(6) + row.getString(7)).isEqualTo("abctrueX");
            assertThatThrownBy(() -> row.getInt(5)).isInstanceOf(SQLDataException.class);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "SQLITE"})
    void aBatchInAutocommitIsAllOrNothing(Relays relay) throws Exception {
        relay.database().execute("create table many (id int primary key, data " + relay.binaryType + ")");
        try (Connection connection = relay.jdbc();
                PreparedStatement insert = connection.prepareStatement("insert into many values (?, ?)")) {
            addRows(insert, 900, 800);
            assertThatThrownBy(insert::executeBatch).isInstanceOfSatisfying(BatchUpdateException.class, failure -> {
                assertThat(failure.getMessage()).startsWith("batch entry 800 failed");
                assertThat(failure.getUpdateCounts()).isEmpty();
            });
            addRows(insert, 900, 900);
            assertThat(insert.executeBatch()).hasSize(900).containsOnly(1);
            addRows(insert, 3, 3);
            assertThatThrownBy(insert::executeBatch).hasMessageStartingWith("batch entry 0 failed");

            Statement plain = connection.createStatement();
            plain.addBatch("delete from many where id < 100");
            plain.addBatch("delete from many where id < 300");
            assertThat(plain.executeBatch()).containsExactly(100, 200);
        }
        assertThat(relay.database().queryLong("select count(*) from many")).isEqualTo(600);
    }

    @Test
    void aStatementWhoseTransactionCannotBeginDoesNotRun() throws Exception {
        TestDatabase database = EmbeddedDatabases.sqlite();
        database.execute("create table marks (n int)");
        try (RunningRelay relay = RunningRelay.inFrontOf(database)
                        .poolSize(1)
                        .listener("sqlrclient")
                        .start();
                RelayConnection holder = new RelayConnection(Relays.settingsFor(relay));
                Connection connection = relay.connectBy("sqlrclient");
                Statement statement = connection.createStatement()) {
            holder.begin();
            connection.setAutoCommit(false);
            Future<Boolean> insert = meanwhile(() -> statement.execute("insert into marks values (1)"));
            Await.until("it waits for the pool", () -> relay.pool().waiting() == 1);
            statement.cancel();
            assertThatThrownBy(insert::get).hasMessageContaining("canceling statement");

            holder.rollback();
            statement.execute("insert into marks values (2)");
            connection.rollback();
            statement.execute("insert into marks values (3)");
            connection.commit();
        }
        assertThat(database.queryColumn("select n from marks")).containsExactly("3");
    }

    @Test
    void aWriteThatFailsAtCommitFailsItsOwnCall() throws Exception {
        POSTGRESQL.database().execute("create table deferred (id int unique deferrable initially deferred)");
        try (Connection connection = POSTGRESQL.jdbc();
                Statement statement = connection.createStatement()) {
            assertThatThrownBy(() -> statement.executeQuery("insert into deferred values (1), (1) returning id"))
                    .isInstanceOf(SQLIntegrityConstraintViolationException.class);
            connection.setAutoCommit(false);
            connection.setReadOnly(true);
            assertThatThrownBy(() -> statement.execute("insert into deferred values (1)"))
                    .hasMessageContaining("read-only");
            assertThat(connection.isValid(5)).isTrue();
            assertThatThrownBy(connection::commit).hasMessageContaining("rolled back");
        }
    }

    @Test
    void stepsThroughResultsAndCollectsWarnings() throws Exception {
        try (Connection connection = POSTGRESQL.jdbc();
                Statement statement = connection.createStatement()) {
            assertThat(statement.execute("select 1 as a; drop table if exists absent; select 2 as a"))
                    .isTrue();
            assertThat(rows(statement.getResultSet(), "a")).containsExactly("1");
            assertThat(statement.getMoreResults()).isFalse();
            assertThat(statement.getUpdateCount()).isZero();
            assertThat(statement.getMoreResults()).isTrue();
            assertThat(rows(statement.getResultSet(), "A")).containsExactly("2");
            assertThat(statement.getMoreResults()).isFalse();
            assertThat(statement.getUpdateCount()).isEqualTo(-1);
            assertThat(statement.getWarnings().getMessage()).contains("absent");
        }
    }

    @Test
    void limitsLooksAheadAndScrolls() throws Exception {
        try (Connection connection = POSTGRESQL.jdbc();
                Statement statement = connection.createStatement()) {
            statement.setMaxRows(2);
            ResultSet limited = statement.executeQuery("select generate_series(1, 100000) as n");
            assertThat(limited.isBeforeFirst() && limited.next() && !limited.isLast())
                    .isTrue();
            assertThat(limited.getInt("n")).isEqualTo(1);
            assertThat(rows(limited, "n")).containsExactly("2");

            ResultSet held = connection
                    .createStatement(ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY)
                    .executeQuery("select generate_series(1, 5)");
            assertThat(held.last() && held.previous()).isTrue();
            assertThat(held.getRow() + " " + held.getInt(1)).isEqualTo("4 4");
        }
    }

    @Test
    void aTimeoutOrCancelStopsOnlyItsOwnStatement() throws Exception {
        try (Connection connection = POSTGRESQL.jdbc();
                Statement timed = connection.createStatement();
                Statement other = connection.createStatement()) {
            timed.setQueryTimeout(1);
            CompletableFuture<Void> strayCancel = cancelOnceRunning(other, "jdbc_timeout");
            assertThatThrownBy(() -> timed.execute("select pg_sleep(20) as jdbc_timeout"))
                    .isInstanceOf(SQLTimeoutException.class);
            strayCancel.get();
            CompletableFuture<Void> cancel = cancelOnceRunning(other, "jdbc_cancel");
            assertThat(catchThrowableOfType(
                                    SQLException.class, () -> other.execute("select pg_sleep(20) as jdbc_cancel"))
                            .getSQLState())
                    .isEqualTo("57014");
            cancel.get();
            assertThat(rows(timed.executeQuery("select 1 as a"), "a")).containsExactly("1");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void callsProceduresAndFunctions(Relays relay) throws Exception {
        if (relay == MARIADB) {
            relay.database()
                    .execute(
                            "create procedure swap(in a int, inout b int, out c text) begin set c = concat('was ', b); set b = a; end",
                            "create function twice(a int) returns int deterministic return 2 * a");
        } else {
            relay.database()
                    .execute(
                            "create procedure swap(a int, inout b int, out c text) language sql as $$ select a, 'was ' || b $$",
                            "create function twice(a int) returns int language sql return 2 * a");
        }
        try (Connection connection = relay.jdbc();
                CallableStatement swap = connection.prepareCall("{call swap(?, ?, ?)}");
                CallableStatement twice = connection.prepareCall("{? = call twice(?)}")) {
            swap.setInt(1, 1);
            swap.setInt(2, 2);
            swap.registerOutParameter(2, Types.INTEGER);
            swap.registerOutParameter(3, JDBCType.VARCHAR);
            swap.execute();
            assertThat(swap.getObject(2)).isEqualTo(1);
            assertThat(swap.getString(3)).isEqualTo("was 2");
            assertThatThrownBy(() -> swap.getInt(1)).hasMessageContaining("not registered");

            twice.registerOutParameter(1, Types.INTEGER);
            twice.setInt(2, 21);
            twice.execute();
            assertThat(twice.getInt(1)).isEqualTo(42);
        }
    }

    @Test
    void aFunctionGivesAnOutputCursor() throws Exception {
        POSTGRESQL
                .database()
                .execute("create function counted(n int, out rows refcursor) language plpgsql"
                        + " as $$ begin open rows for select generate_series(1, n) as a; end $$");
        try (Connection connection = POSTGRESQL.jdbc();
                CallableStatement call = connection.prepareCall("{call counted(?, ?)}")) {
            connection.setAutoCommit(false);
            call.setInt(1, 2);
            call.registerOutParameter(2, Types.REF_CURSOR);
            call.execute();
            assertThat(rows(call.getObject(2, ResultSet.class), "a")).containsExactly("1", "2");
        }
    }

    @Test
    void worksWithoutTheExtension() throws Exception {
        POSTGRESQL.database().execute("create table plain (id serial, flag boolean)");
        try (Connection connection = DriverManager.getConnection(
                        POSTGRESQL.url() + "?dialect=v3", RunningRelay.USER, RunningRelay.PASSWORD);
                PreparedStatement insert = connection.prepareStatement(
                        "insert into plain (flag) values (?)", Statement.RETURN_GENERATED_KEYS)) {
            connection.setAutoCommit(false);
            insert.setBoolean(1, true);
            insert.executeUpdate();
            connection.rollback();
            insert.executeUpdate();
            assertThat(rows(insert.getGeneratedKeys(), "id", "flag")).containsExactly("2 t");
            connection.commit();
            assertThat(rows(connection.getMetaData().getColumns(null, "public", "plain", null), "COLUMN_NAME"))
                    .containsExactly("id", "flag");
        }
        assertThat(POSTGRESQL.database().queryColumn("select id from plain")).containsExactly("2");
    }

    private static CompletableFuture<Void> cancelOnceRunning(Statement statement, String text) {
        return CompletableFuture.runAsync(() -> {
            Relays.awaitRunning(text);
            try {
                statement.cancel();
            } catch (SQLException failure) {
                throw new AssertionError(failure);
            }
        });
    }

    private static void addRows(PreparedStatement insert, int rows, int distinct) throws SQLException {
        for (int row = 0; row < rows; row++) {
            insert.setInt(1, row % distinct);
            insert.setBytes(2, new byte[row == 500 ? 100_000 : 50]);
            insert.addBatch();
        }
    }

    private static ResultSet firstRow(PreparedStatement statement) throws SQLException {
        ResultSet rows = statement.executeQuery();
        assertThat(rows.next()).isTrue();
        return rows;
    }
}
