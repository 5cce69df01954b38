package sqlrelay.federation.shard.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Transactions are letters, the oldest first. Digits are other processes. "a>b c" says that a waits for b and c. */
class WaitGraphTest {
    private static final List<String> ALL = List.of("a", "b", "c", "d");

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            a chain                       | a>b             | b>c      | ''
            a circle                      | a>b             | b>a      | b
            through other processes       | a>1,1>2,2>b     | b>a      | b
            one id on two servers         | a>1,c>b         | 1>b,b>a  | ''
            a newer one in the middle     | a>c,c>b         | b>a      | b
            newer ones ahead in the queue | c>b,d>c,a>c d   | b>a      | b
            one that waits behind it      | a>b,c>a         | b>a      | b
            two circles                   | a>b,c>d         | b>a,d>c  | b d
            two circles through one       | c>a b           | a>c,b>c  | c
            within one shard              | a>b,b>a         | c>a b    | ''
            just granted                  | a>              | b>a      | ''
            """)
    void failsNoMoreThanItMust(String name, String first, String second, String victims) {
        WaitGraph<String> graph = new WaitGraph<>();
        for (String shard : List.of(first, second)) {
            graph.add(
                    ALL.stream().collect(Collectors.toMap(Function.identity(), Function.identity())),
                    Stream.of(shard.split(",")).map(wait -> wait.split(">", -1)).toList());
        }

        assertThat(String.join(" ", graph.victims(ALL))).isEqualTo(victims);
    }
}
