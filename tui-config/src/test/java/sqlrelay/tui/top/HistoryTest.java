package sqlrelay.tui.top;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.config.control.CacheStatus;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.Latency;
import sqlrelay.config.control.PlannerStatus;
import sqlrelay.config.control.PoolStatus;
import sqlrelay.config.control.ReplicationStatus;
import sqlrelay.config.control.ShardsStatus;
import sqlrelay.config.control.Stats;

class HistoryTest {
    @Test
    void ratesComeFromDifferencesAndARestartMakesNoSpike() {
        History history = new History();

        history.add(1, reading(1000, 100));
        history.add(1, reading(1500, 400));
        history.add(2, reading(9000, 900_000));
        history.add(2, reading(11_000, 900_100));
        history.addGap();
        history.add(2, reading(90_000, 999_999));

        assertThat(history.recent(9, History.Sample::statementsPerSecond)).containsExactly(600, 50, 0);
    }

    @ParameterizedTest
    @CsvSource({"0,0,0µs", "999.6,1000,1.0ms", "12345,12.3k,12.3ms", "999600,1.0M,1.0s", "125000000,125M,2m05s"})
    void figuresFitSixColumns(double value, String count, String micros) {
        assertThat(Figures.count(value)).isEqualTo(count);
        assertThat(Figures.micros(value)).isEqualTo(micros);
    }

    private static InstanceStatus reading(long uptimeMillis, long statements) {
        return new InstanceStatus(
                "shop",
                "sqlite",
                InstanceStatus.State.SERVING,
                List.of(),
                new PoolStatus("auto", 0, 0, 0, 0, 0, 0, 0, 0, 1),
                new Stats(uptimeMillis, statements, 0, 0, 0, 0, 0, 0, 0, 0, 0, new long[Latency.BUCKETS]),
                List.of(),
                CacheStatus.NONE,
                ReplicationStatus.NONE,
                ShardsStatus.NONE,
                PlannerStatus.NONE,
                List.of(),
                List.of(),
                List.of(),
                List.of());
    }
}
