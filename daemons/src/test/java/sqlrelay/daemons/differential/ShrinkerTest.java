package sqlrelay.daemons.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class ShrinkerTest {
    @Test
    void onlyTheMessagesThatMatterAreLeft() {
        History history = History.parse("0 a\n1 b | cause | c\n2 d\n0 e\n3 effect | f\n1 g");
        History shrunk = Shrinker.shrink(
                history, candidate -> candidate.toString().matches("(?s).*cause.*effect.*"), Duration.ofMinutes(1));
        assertThat(shrunk).hasToString("1 cause\n3 effect");
    }
}
