package sqlrelay.federation;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import sqlrelay.core.RelayError;
import sqlrelay.federation.sql.QueryParser;
import sqlrelay.federation.value.Numerics;

/** Properties of the parser and of the numeric key, which need no server. */
class PlannerPropertiesTest {
    private static final List<String> SCRAPS = List.of(
            "(",
            ")",
            ",",
            "'",
            "\"",
            "::",
            "[",
            "$1",
            "$0",
            "select",
            "over",
            "in",
            "not",
            ".",
            "*",
            "1e",
            "interval",
            ";",
            "/*",
            "\0");

    @Property(tries = 2000, seed = "1")
    void aDamagedQueryParsesOrGetsAnError(@ForAll long seed) {
        Random random = new Random(seed);
        String sound = new RandomQueries(seed, List.of("a.t")).next();
        assertThat(QueryParser.parse(sound).query().order()).isNotEmpty();
        List<String> words = new ArrayList<>(List.of(sound.split("(?=[ ()])", -1)));
        for (int damage = random.nextInt(3); damage >= 0; damage--) {
            words.set(
                    random.nextInt(words.size()),
                    random.nextBoolean() ? "" : " " + SCRAPS.get(random.nextInt(SCRAPS.size())));
        }
        try {
            QueryParser.parse(String.join("", words));
        } catch (RelayError refusal) {
            assertThat(refusal.sqlState()).isIn("42601", "0A000", "22021");
        }
    }

    @Property(seed = "1")
    void numericKeysSortAsTheNumbersDo(@ForAll BigDecimal left, @ForAll BigDecimal right, @ForAll byte shift) {
        BigDecimal other = right.movePointLeft(shift / 16);
        String key = Numerics.sortKey(Numerics.text(left));
        assertThat(Integer.signum(key.compareTo(Numerics.sortKey(Numerics.text(other)))))
                .isEqualTo(left.compareTo(other));
        assertThat(Numerics.sortKey(Numerics.text(left.setScale(left.scale() + 3))))
                .isEqualTo(key);
    }
}
