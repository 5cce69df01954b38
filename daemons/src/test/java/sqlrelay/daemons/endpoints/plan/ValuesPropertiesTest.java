package sqlrelay.daemons.endpoints.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.LongRange;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.database.Database;

class ValuesPropertiesTest {
    private static final Set<ValueType> EXACT = Set.of(ValueType.INTEGER, ValueType.DECIMAL);

    @Property(seed = "1", tries = 1500)
    void aValueIsRefusedOrKeptExactly(@ForAll("texts") String text, @ForAll Database database) {
        for (ValueType type : ValueType.values()) {
            try {
                String bound = read(new Field("f", type, "", 32, 2, Set.of()), text, database);
                if (EXACT.contains(type)) {
                    assertThat(new BigDecimal(bound)).isEqualByComparingTo(new BigDecimal(text));
                }
            } catch (Misfit refused) {
                assertThat(refused).hasMessageMatching("[a-z].*");
            }
        }
    }

    @Property(seed = "2", tries = 300)
    void everySpellingOfAMomentIsTheSame(@ForAll @LongRange(min = -9_000_000_000L, max = 9_000_000_000L) long seconds) {
        LocalDateTime moment = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
        for (String spelling : new String[] {"uuuuMMddHHmmss", "uuuu-MM-dd'T'HH:mm:ss.000", "uuuu/M/d HH.mm.ss"}) {
            assertThat(read(Field.parameter("f", ValueType.TIMESTAMP), format(moment, spelling), Database.MYSQL))
                    .isEqualTo(format(moment, "uuuu-MM-dd HH:mm:ss"));
        }
    }

    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.of("0 1 9 00 12 59 2024 99999999999 - + . , e E : T Z / ٣ x \0".split(" ", -1))
                .list()
                .ofMaxSize(9)
                .map(parts -> String.join("", parts));
    }

    private static String read(Field field, String text, Database database) {
        return String.valueOf(Values.of(field, Input.of(text), database).text());
    }

    private static String format(LocalDateTime moment, String pattern) {
        return DateTimeFormatter.ofPattern(pattern).format(moment);
    }
}
