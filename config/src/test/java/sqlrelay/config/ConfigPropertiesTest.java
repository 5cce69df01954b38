package sqlrelay.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;

class ConfigPropertiesTest {
    private static final List<String> FRAGMENTS = List.of(
            "<",
            ">",
            "\"",
            "'",
            "&",
            "/",
            "=",
            " ",
            "\n",
            "\r",
            ";",
            "\\",
            "-",
            "0",
            "[",
            "]",
            ":",
            "\0",
            "\uD800",
            "é",
            "<!--",
            "-->",
            "<![CDATA[",
            "<?x",
            "<!DOCTYPE a [",
            "&#0;",
            "<users>",
            "99999999999999999999",
            " port=\"\"");

    @Property(tries = 3000, seed = "1")
    void aDamagedFileGivesProblemsWithoutSecretsAndNeverAnException(@ForAll long seed) {
        Random random = new Random(seed);
        StringBuilder text = new StringBuilder(random.nextBoolean() ? Samples.EARLY : Samples.TODAY);
        for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
            int at = random.nextInt(text.length());
            text.replace(at, at + random.nextInt(3), FRAGMENTS.get(random.nextInt(FRAGMENTS.size())));
        }

        assertThat(ConfigLoader.parse(text.toString()).select(null).problems().toString())
                .doesNotContain("secret");
    }

    @Property(tries = 500, seed = "1")
    void aConnectStringGivesBackWhatWasPutIn(
            @ForAll @Size(max = 4)
                    Map<
                                    @AlphaChars @StringLength(min = 1, max = 3) String,
                                    @Chars({'a', ';', '\\', '\'', '=', ' ', '$'}) @StringLength(max = 6) String>
                            pairs) {
        ConnectString string = ConnectString.parse("");
        for (Map.Entry<String, String> pair : pairs.entrySet()) {
            string = string.with(pair.getKey(), pair.getValue());
        }

        assertThat(ConnectString.parse(string.render()).asMap()).isEqualTo(pairs);
    }

    @Property(tries = 3000, seed = "1")
    void anyConnectStringIsRefusedOrRenderedAsItWasWritten(
            @ForAll @Chars({'a', ';', '\\', '\'', '=', ' '}) @StringLength(max = 10) String text) {
        try {
            assertThat(ConnectString.parse(text).render()).isEqualTo(text);
        } catch (IllegalArgumentException e) {
            assertThat(e).hasMessageContaining("part ");
        }
    }

    @Example
    void aConnectStringHidesItsSecrets() {
        for (String text : List.of(
                "user=u;PassWord='a;hunter2'",
                "url=jdbc:postgresql://h/d?user=u&password=a&hunter2",
                "url=jdbc:mysql://u:hunter2:x@h/d",
                "url=jdbc:oracle:thin:scott/hunter2@h",
                "url='jdbc:sqlserver://h;password = hunter2'",
                "password=hunter2;password=********")) {
            assertThat(ConnectString.parse(text).toString()).doesNotContain("hunter2");
        }
        assertThat(ConnectString.parse("host=h;password=p;passwordenv=V;url=jdbc:x://u:p@h/d"))
                .hasToString("host=h;password=********;passwordenv=V;url=jdbc:x:********@h/d");
    }

    @Property(tries = 300, seed = "1")
    void sharesAddUpStarveNoOneAndOnlyGrow(
            @ForAll @IntRange(max = 60) int connections,
            @ForAll @Size(min = 1, max = 6) List<@IntRange(min = 1, max = 100) Integer> metrics) {
        List<Integer> shares = MetricShares.of(connections, metrics);
        List<Integer> next = MetricShares.of(connections + 1, metrics);

        assertThat(shares.stream().mapToInt(share -> share).sum()).isEqualTo(connections);
        assertThat(shares.stream().filter(share -> share > 0)).hasSize(Math.min(connections, metrics.size()));
        for (int i = 0; i < metrics.size(); i++) {
            assertThat(next.get(i)).isGreaterThanOrEqualTo(shares.get(i));
            for (int j = 0; j < metrics.size(); j++) {
                assertThat(metrics.get(i) <= metrics.get(j) || shares.get(i) >= shares.get(j))
                        .isTrue();
            }
        }
    }

    @Example
    void sharesAreExactWhereTheyCanBe() {
        assertThat(MetricShares.of(30, List.of(1, 3, 5, 6))).containsExactly(2, 6, 10, 12);
        assertThat(MetricShares.of(3, List.of(1, 3, 5, 6))).containsExactly(0, 1, 1, 1);
    }
}
