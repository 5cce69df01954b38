package sqlrelay.daemons.frontend.postgres.neutral;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.pgwire.Bytea;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgType;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.testkit.PostgresServer;

/** The binary formats, with PostgreSQL's own send functions as the oracle. */
class ValueFormatsTest {
    private static final Formats BINARY = new Formats(List.of(true));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            BOOLEAN | boolsend | true
            SMALLINT | int2send | -32768
            INTEGER | int4send | 2147483647
            BIGINT | int8send | -9223372036854775808
            DECIMAL | numeric_send | 0.00
            DECIMAL | numeric_send | -0.000012300
            DECIMAL | numeric_send | 100000000
            DECIMAL | numeric_send | 12345678.9
            DECIMAL | numeric_send | NaN
            REAL | float4send | 1.5
            DOUBLE | float8send | -Infinity
            CHAR | bpcharsend | é
            VARCHAR | varcharsend | é
            TEXT | textsend | é
            DATE | date_send | 0001-02-03
            TIME | time_send | 23:59:59.000001
            TIME_WITH_ZONE | timetz_send | 08:05:00-03:30
            TIMESTAMP | timestamp_send | 1969-12-31 23:59:59.5
            TIMESTAMP_WITH_ZONE | timestamptz_send | 2024-03-09 08:05:00.25+00:00
            UUID | uuid_send | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
            JSON | json_send | {"a": 1}
            """)
    void eachTypeIsWrittenAndReadAsPostgresDoes(ValueType type, String function, String text) {
        byte[] expected = HexFormat.of()
                .parseHex(PostgresServer.shared()
                        .database("postgres")
                        .queryText("select encode(%s('%s'), 'hex')".formatted(function, text)));
        assertThat(binary(type, text)).isEqualTo(expected);
        assertThat(ParameterValues.read(PgType.of(type).oid(), expected, true)).isEqualTo(Value.of(type, text));
    }

    @Test
    void anOffsetMovesATimestampToUtc() {
        assertThat(binary(ValueType.TIMESTAMP_WITH_ZONE, "2024-03-09T09:05:00+01"))
                .isEqualTo(binary(ValueType.TIMESTAMP_WITH_ZONE, "2024-03-09 08:05:00Z"));
    }

    @Test
    void aValueThatDoesNotFitItsColumnIsRefusedByName() {
        assertThatThrownBy(() -> binary(ValueType.BIGINT, "1.5")).hasMessageContaining("column \"c\"");
        assertThatThrownBy(() -> binary(ValueType.DECIMAL, "1e999999999")).hasMessageContaining("column \"c\"");
    }

    @Property(seed = "1", tries = 300)
    void numbersSurviveTheirBinaryForm(@ForAll long unscaled, @ForAll byte scale) {
        String text = BigDecimal.valueOf(unscaled, scale).toPlainString();
        assertThat(new BigDecimal(Numerics.read(ByteBuffer.wrap(binary(ValueType.DECIMAL, text)))))
                .isEqualTo(text);
    }

    @Property(seed = "2", tries = 300)
    void bytesSurviveTheirTextForm(@ForAll byte[] bytes) {
        ByteBuf text = Unpooled.buffer();
        Bytea.encode(bytes, text);
        assertThat(Bytea.decode(ByteBufUtil.getBytes(text))).isEqualTo(bytes);
    }

    @Test
    void anyBytesAreReadOrRefused() {
        Random random = new Random(3);
        List<PgType> types = List.of(PgType.values());
        for (int round = 0; round < 30_000; round++) {
            byte[] bytes = new byte[random.nextInt(18)];
            for (int at = 0; at < bytes.length; at++) {
                bytes[at] = (byte) (random.nextBoolean() ? random.nextInt() : "\0\0\\x07".charAt(random.nextInt(6)));
            }
            PgType type = types.get(random.nextInt(types.size()));
            try {
                assertThat(ParameterValues.read(type.oid(), bytes, random.nextBoolean())
                                .bytes())
                        .isNotNull();
            } catch (RelayError refused) {
                assertThat(refused.sqlState()).matches("22...|0A000");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            select * from t where t.id >= $1 and "day" between $2 and $3 limit $4 | INTEGER DATE DATE BIGINT
            select * from t where id not in ($1, $2) or id = $3 + 1 or other = $4 | INTEGER INTEGER UNKNOWN UNKNOWN
            insert into t (day, id) values ($1, $2), (f($3, 1), $4)               | DATE INTEGER UNKNOWN INTEGER
            insert into t values ($2, $1)                                         | DATE INTEGER
            update t set day = $1, id = cast($2 as integer) where id = $3         | DATE BIGINT INTEGER
            """)
    void aParameterTakesTheTypeOfItsColumn(String sql, String expected) {
        List<ValueType> wanted =
                Stream.of(expected.split(" ")).map(ValueType::valueOf).toList();
        List<ValueType> types = new ArrayList<>(Collections.nCopies(wanted.size(), ValueType.UNKNOWN));
        ParameterClues clues = new ParameterClues(sql, LexicalRules.SQLITE);
        clues.infer(types, List.of(List.of(Column.of("ID", ValueType.INTEGER), Column.of("day", ValueType.DATE))));
        assertThat(clues.tables()).containsExactly("t");
        assertThat(types).isEqualTo(wanted);
    }

    private static byte[] binary(ValueType type, String text) {
        List<Column> columns = List.of(Column.of("c", type));
        ByteBuf row = Unpooled.buffer();
        new RowWriter(columns, columns, BINARY).write(ArrayRow.ofTexts(text), row);
        return ByteBufUtil.getBytes(row.skipBytes(PgProtocol.HEADER + Short.BYTES + Integer.BYTES));
    }
}
