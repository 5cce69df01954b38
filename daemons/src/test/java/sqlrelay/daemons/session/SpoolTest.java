package sqlrelay.daemons.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.ValueType;

class SpoolTest {
    private static final int ROWS = 6000;

    /** The test's own thread is the event loop. */
    private final BlockingQueue<Runnable> loop = new LinkedBlockingQueue<>();

    @Test
    void rowsComeBackInOrderFromMemoryAndFile() throws InterruptedException {
        try (Spool spool = new Spool(loop::add, Spool.DEFAULT_LIMIT_BYTES)) {
            SpooledResult result = fill(spool);
            assertThat(read(result)).hasSize(ROWS).isSorted().doesNotHaveDuplicates();
            assertThat(result.loss()).isNull();
        }
    }

    @Test
    void rowsPastTheLimitEndInAnErrorAndTheRoomComesBack() throws InterruptedException {
        try (Spool spool = new Spool(loop::add, 1 << 20)) {
            SpooledResult result = fill(spool);
            List<Integer> kept = read(result);
            assertThat(kept).hasSizeBetween(3000, 3300).endsWith(kept.size() - 1);
            assertThat(result.loss().kind()).isEqualTo(ErrorKind.LIMIT_EXCEEDED);
            assertThat(read(fill(spool))).isEqualTo(kept);
        }
    }

    /** The request has ended before the loop runs, so the session is never asked to resume. */
    private static SpooledResult fill(Spool spool) {
        SpooledResults results = new SpooledResults(null, spool, () -> {});
        results.onColumns(List.of(Column.of("n", ValueType.INTEGER), Column.of("filler", ValueType.TEXT)));
        for (int n = 0; n < ROWS; n++) {
            results.onRow(ArrayRow.ofTexts(Integer.toString(n), n % 100 == 0 ? null : "x".repeat(1000)));
        }
        results.onComplete(new Completion("SELECT", ROWS));
        results.onEnd(null);
        return results.result(0);
    }

    private List<Integer> read(SpooledResult result) throws InterruptedException {
        List<Integer> numbers = new ArrayList<>();
        while (!result.isExhausted()) {
            Row row = result.poll();
            if (row == null) {
                loop.take().run();
            } else {
                numbers.add(Integer.valueOf(row.text(0)));
            }
        }
        return numbers;
    }
}
