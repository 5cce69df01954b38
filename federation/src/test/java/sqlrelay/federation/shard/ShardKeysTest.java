package sqlrelay.federation.shard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import sqlrelay.config.ShardsConfig.Method;
import sqlrelay.config.ShardsConfig.Table;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.frontend.postgres.Wire;
import sqlrelay.federation.shard.map.KeyType;
import sqlrelay.federation.shard.map.Partitioning;

/** The hash is a stored format, and equal keys meet on one shard however they are spelt or bound. */
class ShardKeysTest {
    private static final Table TABLE = new Table("", "t", "k", Method.HASH, "", List.of());
    private static Stage stage;

    record Kind(String type, Function<Random, Object> values) {
        @Override
        public String toString() {
            return type;
        }
    }

    @BeforeAll
    static void start() throws SQLException {
        stage = new Stage("<table name='t' key='k'/>");
    }

    @AfterAll
    static void stop() throws SQLException {
        stage.close();
    }

    /** The expected numbers are the first eight digits that md5sum gives for the canonical text, modulo 1000. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            int8        | 42                                     | 42                                   | 184
            int4        | ' +042 '                               | 42                                   | 184
            numeric     | 4.200e1                                | 42                                   | 184
            numeric     | -0.50                                  | -0.5                                 | 189
            text        | Zoë                                    | Zoë                                  | 579
            bpchar      | 'ab  '                                 | ab                                   | 251
            uuid        | {A0EEBC999C0B4EF8BB6D6BB9BD380A11}     | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 | 388
            bool        | YES                                    | true                                 | 374
            bytea       | \\x00FF                                | 00ff                                 | 193
            date        | 2024-01-02                             | 1704153600                           | 849
            timestamp   | 1969-12-31 23:59:59.250+05             | -0.75                                | 975
            timestamptz | 2024-01-02T05:30:00+05:30              | 1704153600                           | 849
            """)
    void hashIsAsSpecifiedBothInTheRelayAndInSql(String type, String spelling, String canonical, int shard) {
        Partitioning partitioning = new Partitioning(TABLE, KeyType.named(type), 1000);

        assertThat(KeyType.named(type).canonical(Utf8View.of(spelling))).isEqualTo(Utf8View.of(canonical));
        assertThat(partitioning.shardOf(Utf8View.of(canonical))).isEqualTo(shard);
        assertThat(stage.whole.queryText("select " + partitioning.shardSql("'" + spelling + "'::" + type)))
                .isEqualTo(Integer.toString(shard));
    }

    static Stream<Kind> kinds() {
        Function<Random, LocalDateTime> moments = random ->
                LocalDateTime.ofEpochSecond(random.nextInt(), random.nextInt(1_000_000) * 1000, ZoneOffset.UTC);
        return Stream.of(
                new Kind("smallint", random -> (short) random.nextInt()),
                new Kind("bigint", Random::nextLong),
                new Kind("numeric(14,2)", random -> BigDecimal.valueOf(random.nextInt(), random.nextInt(5))),
                new Kind("text", random -> "é'\\" + random.nextInt() + " "),
                new Kind("char(12)", random -> Integer.toString(random.nextInt())),
                new Kind("uuid", random -> new UUID(random.nextLong(), random.nextLong())),
                new Kind("bytea", random -> Long.toString(random.nextLong()).getBytes(UTF_8)),
                new Kind("date", random -> LocalDate.ofEpochDay(random.nextInt(40_000))),
                new Kind("timestamp(2)", moments::apply),
                new Kind(
                        "timestamptz",
                        random -> moments.apply(random).atOffset(ZoneOffset.ofHours(random.nextInt(20) - 10))));
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void rowIsFoundByItsKeyAsLiteralAndBoundAsTextAndBinary(Kind kind) throws SQLException {
        stage.run("drop table if exists t", "create table t (k " + kind.type + ", n int)");
        Random random = new Random(7);
        try (Connection binary = stage.relay.connect("prepareThreshold=-1")) {
            List<Object> keys = new ArrayList<>();
            for (int n = 0; n < 16; n++) {
                keys.add(kind.values.apply(random));
                Stage.outcome(stage.single, "insert into t values (?, ?)", keys.get(n), n);
                assertThat(Stage.outcome(
                                n % 2 == 0 ? binary : stage.sharded, "insert into t values (?, ?)", keys.get(n), n))
                        .containsExactly("count 1");
            }
            for (Object key : keys) {
                List<String> expected = stage.same("select n from t where k = ?", key);
                assertThat(Stage.outcome(binary, "select n from t where k = ?", key))
                        .isEqualTo(expected);
            }
        }
        for (String literal : Stage.outcome(stage.single, "select quote_literal(k) from t").stream()
                .skip(1)
                .toList()) {
            assertThat(stage.same("select n from t where k = " + literal)).hasSize(2);
        }
        assertThat(stage.counts("t")).doesNotContain(0L);
    }

    @Test
    void keyedStatementsTouchOnlyTheirShard() throws SQLException {
        stage.run(
                "drop table if exists t",
                "create table t (k int primary key, n int)",
                "insert into t select n, n from generate_series(1, 12) n");
        int key = Integer.parseInt(stage.shards.get(2).queryText("select min(k) from t"));
        try (Connection first = stage.shards.get(0).connect();
                Connection second = stage.shards.get(1).connect()) {
            for (Connection other : List.of(first, second)) {
                other.setAutoCommit(false);
                Stage.value(other, "lock table t");
            }
            for (int round = 0; round < 7; round++) {
                stage.same("select * from t where k = " + key);
                stage.same("select count(*) from t a join t b using (k) where a.k = ?", key);
                stage.same("update t set k = ?, n = n + 1 where k = ? returning n", key, (long) key);
                stage.same("insert into t values (?, 0) on conflict (k) do update set n = t.n + 1", key);
            }
        }
    }

    /** From its second time on, each of these reads goes to its shard as it came. */
    @Test
    void keyedReadsOfAKnownShapeAreAnsweredAsByOneServer() throws IOException {
        stage.run(
                "drop table if exists t",
                "create table t (k int primary key, n int)",
                "insert into t select n, n from generate_series(1, 6) n");
        try (Wire sharded = Wire.to(stage.relay);
                Wire single = Wire.to(stage.whole)) {
            for (Wire wire : List.of(sharded, single)) {
                wire.parse("named", "select n from t where k = $1").sync().untilReady();
            }
            for (int round = 0; round < 14; round++) {
                String key = Integer.toString(round % 7);
                String zone = round % 2 == 0 ? "Asia/Tokyo" : "Europe/Oslo";
                List<UnaryOperator<Wire>> requests = List.of(
                        wire -> wire.query("select 6 / (n - 3) from t where k = " + key),
                        wire -> wire.query("select repeat('x', n * 30000) from t where k = " + key),
                        wire -> wire.query("select 1; select 6 / (n - 3) from t where k = " + key),
                        wire -> wire.run("select 6 / (n - 4) from t where k = $1", key)
                                .sync(),
                        wire -> wire.bind("", "", "5").execute("", 0).sync(),
                        wire -> wire.execute("", 0).sync(),
                        wire -> wire.query("select n from t where k = " + key),
                        wire -> wire.bind("", "", "5").execute("", 0).sync(),
                        wire -> wire.run("select n from t where k = $1 and n > '" + key.replace("2", "x") + "'", key)
                                .sync(),
                        wire -> wire.bind("", "", "5").execute("", 0).sync(),
                        wire -> wire.bind("", "named", key)
                                .describe('P', "")
                                .execute("", 0)
                                .sync(),
                        wire -> wire.query("set timezone = '" + zone + "'"),
                        wire -> wire.query("select to_timestamp(n) from t where k = " + key));
                for (UnaryOperator<Wire> request : requests) {
                    assertThat(request.apply(sharded).untilReady())
                            .as("request %d of round %d", requests.indexOf(request), round)
                            .isEqualTo(request.apply(single).untilReady());
                }
            }
        }
    }

    @Test
    void keyedReadOfAKnownShapeCanBeCancelled() throws IOException, SQLException {
        stage.run("drop table if exists t", "create table t (k int)", "insert into t values (1)");
        try (Wire wire = Wire.to(stage.relay);
                Connection locker = stage.relay.connect()) {
            List<String> answer = wire.query("select k from t where k = 1").untilReady();
            locker.setAutoCommit(false);
            Stage.value(locker, "lock table t");
            wire.query("select k from t where k = 1").send();
            stage.awaitLockWaits(1);
            wire.cancel(0);
            assertThat(wire.untilReady()).containsExactly("E 57014", "Z I");
            locker.rollback();
            assertThat(wire.query("select k from t where k = 1").untilReady()).isEqualTo(answer);
        }
    }

    @Test
    void arraysAndBatchesOfBoundValuesAreSpread() throws SQLException {
        stage.run("drop table if exists t", "create table t (k int primary key, n int[])");
        try (Connection binary = stage.relay.connect("prepareThreshold=-1");
                PreparedStatement insert = binary.prepareStatement("insert into t values (?, ?)")) {
            assertThat(Stage.outcome(binary, "insert into t select k, ? from unnest(?) k", new int[] {1}, new int[] {
                        1, 2, 3, 4, 5
                    }))
                    .containsExactly("count 5");
            assertThat(Stage.outcome(
                            binary,
                            "insert into t values (?, ?), (?, null), (8, ?) returning k, n",
                            6,
                            new int[] {6},
                            7,
                            new int[] {8}))
                    .endsWith("6|{\"6\"}", "7|null", "8|{\"8\"}");
            assertThat(Stage.outcome(
                            binary, "select count(*) from t where k = any(?)", (Object) new int[] {1, 2, 8, 9}))
                    .endsWith("3");
            for (int key : List.of(20, 21, 22, 23, 3)) {
                insert.setInt(1, key);
                insert.setObject(2, new int[] {key});
                insert.addBatch();
            }
            assertThatThrownBy(insert::executeBatch).hasMessageContaining("duplicate key");
        }
        assertThat(Stage.value(stage.sharded, "select count(*) from t")).isEqualTo("8");
    }
}
