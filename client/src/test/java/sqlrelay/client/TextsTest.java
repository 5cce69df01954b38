package sqlrelay.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;

class TextsTest {
    @Property(tries = 300, seed = "1")
    void aRowReadsEveryLong(@ForAll long number) {
        assertThat(rowOf(Long.toString(number)).getLong(0)).isEqualTo(number);
    }

    @ParameterizedTest
    @ValueSource(strings = {"9223372036854775808", "1e999999999", "", "-", "12x"})
    void refusesWhatIsNoLong(String text) {
        assertThatThrownBy(() -> rowOf(text).getLong(0)).isInstanceOf(RelayError.class);
    }

    @Property(tries = 300, seed = "1")
    void momentsSurviveTheirText(
            @ForAll @LongRange(min = -200_000_000_000L, max = 900_000_000_000L) long seconds,
            @ForAll @IntRange(max = 999_999_999) int nanos,
            @ForAll @IntRange(min = -50_000, max = 50_000) int offset) {
        OffsetDateTime moment = Instant.ofEpochSecond(seconds, nanos).atOffset(ZoneOffset.ofTotalSeconds(offset));
        for (Temporal part : List.<Temporal>of(
                moment, moment.toLocalDateTime(), moment.toLocalDate(), moment.toLocalTime(), moment.toOffsetTime())) {
            assertThat(TimeTexts.parse(TimeTexts.toValue(part).text())).isEqualTo(part);
        }
    }

    @Property(tries = 500, seed = "1")
    void aDamagedMomentIsReadOrRefused(
            @ForAll @IntRange(max = 27) int at,
            @ForAll @CharRange(from = ' ', to = 'Z') @StringLength(max = 3) String damage) {
        try {
            assertThat(TimeTexts.parse(new StringBuilder("2024-03-09 08:05:00.25+01 BC")
                            .replace(at, at + 1, damage)
                            .toString()))
                    .isNotNull();
        } catch (RelayError refused) {
            assertThat(refused.sqlState()).isEqualTo("22018");
        }
    }

    @Test
    void substitutesOnceAndLeavesUnknownNames() {
        assertThat(SqlText.substitute("$(a) $(b) $(c)", Map.of("a", "$(b)\\", "b", "$1")))
                .isEqualTo("$(b)\\ $1 $(c)");
    }

    @Test
    void aQueryFileMayHaveAByteOrderMarkButMustBeUtf8(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("query.sql"), "\uFEFFselect 'é'\r\n");
        assertThat(SqlText.read(file)).isEqualTo("select 'é'\r\n");
        for (String charset : List.of("UTF-16", "UTF-16LE", "ISO-8859-1")) {
            Files.write(file, "select 'é'".getBytes(Charset.forName(charset)));
            assertThat(catchThrowableOfType(RelayError.class, () -> SqlText.read(file))
                            .fullText())
                    .contains("query.sql", "UTF-8");
        }
    }

    private static Row rowOf(String text) {
        return Row.of(List.of(Column.of("n", ValueType.BIGINT)), List.of(Value.of(ValueType.BIGINT, text)));
    }
}
