package sqlrelay.daemons.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.SelectStrategy;
import java.util.Random;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Plays an event loop on a clock of its own, on which a poll takes a microsecond. */
class BriefPollingTest {
    private static final long MICROSECOND = 1000;
    private static final long WINDOW = 60 * MICROSECOND;
    private static final int EVENTS = 20_000;

    private long now;
    private long pollNanos = MICROSECOND;
    private long polled;
    private int sleeps;
    private final BriefPolling strategy = new BriefPolling(WINDOW, () -> now);

    @Test
    void loopThatIsFedWithoutPauseNeverSleeps() throws Exception {
        play(() -> 30);
        assertThat(sleeps).isZero();
    }

    @Test
    void rareSlowAnswerCostsFewSleeps() throws Exception {
        Random random = new Random(1);
        play(() -> random.nextInt(1000) == 0 ? 500 : 30);
        assertThat(sleeps).isLessThan(EVENTS / 50);
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 1000, 100_000})
    void quickServerAndPausingClientWasteNextToNothing(int pause) throws Exception {
        int[] count = {0};
        play(() -> count[0]++ % 2 == 0 ? 30 : pause);
        assertThat(polled).isLessThan(now / 200);
    }

    @Test
    void loopThatLosesItsCoreWhilePollingSleepsInstead() throws Exception {
        pollNanos = 3000 * MICROSECOND;
        play(() -> 30);
        assertThat(sleeps).isGreaterThan(EVENTS - 20);
    }

    @Test
    void taskNeverWaitsForASleep() throws Exception {
        play(() -> 1000);
        assertThat(strategy.calculateStrategy(() -> 0, true)).isZero();
    }

    @Test
    void windowOfZeroTurnsItOff() throws Exception {
        assertThat(new BriefPolling(0, () -> now).calculateStrategy(() -> 1, false))
                .isEqualTo(SelectStrategy.SELECT);
    }

    private void play(LongSupplier microsecondsToNextEvent) throws Exception {
        for (int event = 0; event < EVENTS; event++) {
            long due = now + microsecondsToNextEvent.getAsLong() * MICROSECOND;
            int ready = 0;
            while (ready == 0) {
                ready = strategy.calculateStrategy(() -> poll(due), false);
            }
            if (ready == SelectStrategy.SELECT) {
                sleeps++;
                now = Math.max(now, due);
            }
        }
    }

    private int poll(long due) {
        now += pollNanos;
        polled += pollNanos;
        return now >= due ? 1 : 0;
    }
}
