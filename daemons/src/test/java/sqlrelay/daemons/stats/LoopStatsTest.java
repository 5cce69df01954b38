package sqlrelay.daemons.stats;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoopStatsTest {
    private final LoopStats stats = new LoopStats();

    @Test
    void aMillionDistinctStatementsNeitherGrowTheTableNorPushOutABusyOne() {
        for (int i = 0; i < 1_000_000; i++) {
            stats.record(i % 100 == 0 ? "select busy" : "select c" + i, 1000, false, true);
        }
        assertThat(stats.all.calls).isEqualTo(1_000_000);
        assertThat(stats.entries().count()).isEqualTo(LoopStats.CAPACITY);
        assertThat(stats.entries().filter(entry -> entry.text.equals("select busy")))
                .singleElement()
                .satisfies(entry -> assertThat(entry.tally.calls).isEqualTo(10_000));
    }

    @Test
    void aFullTableAllocatesNothing() {
        String[] texts =
                IntStream.range(0, 50_000).mapToObj(i -> "select c" + i).toArray(String[]::new);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = 0;
        for (int pass = 0; pass < 2; pass++) {
            before = threads.getCurrentThreadAllocatedBytes();
            for (String text : texts) {
                stats.record(text, 1000, false, true);
            }
        }
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(1000);
    }

    @Test
    void longStatementsAreKeptShortAndApart() {
        String start = "select " + "x".repeat(100_000);
        stats.record(start + "a", 1000, false, true);
        stats.record(start + "a", 1000, true, true);
        stats.record(start + "b", 1000, false, true);
        assertThat(stats.entries().map(entry -> entry.text.length())).containsOnly(LoopStats.MAX_TEXT);
        assertThat(stats.entries().map(entry -> entry.tally.calls)).containsExactlyInAnyOrder(2L, 1L);
    }
}
