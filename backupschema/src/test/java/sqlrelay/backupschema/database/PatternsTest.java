package sqlrelay.backupschema.database;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class PatternsTest {
    @Property(tries = 1000, seed = "1")
    void matchesAsARegularExpressionWould(@ForAll long seed) {
        Random random = new Random(seed);
        String pattern = text(random, "aB**?");
        String name = text(random, "Ab");
        assertThat(Patterns.matches(pattern, name))
                .isEqualTo(name.matches("(?i)" + pattern.replace("?", ".").replace("*", ".*")));
    }

    private static String text(Random random, String letters) {
        return random.ints(random.nextInt(6), 0, letters.length())
                .mapToObj(at -> letters.substring(at, at + 1))
                .collect(joining());
    }
}
