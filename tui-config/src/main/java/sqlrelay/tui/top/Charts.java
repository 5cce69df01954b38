package sqlrelay.tui.top;

import java.util.Arrays;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;
import sqlrelay.config.control.PoolStatus;
import sqlrelay.tui.kit.Canvas;
import sqlrelay.tui.kit.Style;
import sqlrelay.tui.top.History.Sample;

/** Throughput, latency and queue length side by side: a column for each poll, the newest on the right. */
final class Charts {
    private static final String EIGHTHS = " ▁▂▃▄▅▆▇█";

    private record Series(String title, ToDoubleFunction<Sample> measure, DoubleFunction<String> format, Style style) {}

    private static final Series THROUGHPUT =
            new Series("Queries/s", Sample::statementsPerSecond, Figures::count, Style.GOOD);
    private static final Series LATENCY =
            new Series("Latency p95", sample -> (double) sample.latency().p95Micros(), Figures::micros, Style.ACCENT);
    private static final Series QUEUE = new Series("Queue", Sample::waiting, Figures::count, Style.SECOND);

    private Charts() {}

    static void draw(Canvas area, History history, PoolStatus pool) {
        Sample now = history.latest();
        int third = (area.width() + 2) / 3;
        draw(
                area.area(0, 0, third, area.height()),
                history,
                THROUGHPUT,
                "errors/s " + Figures.count(Math.ceil(now.errorsPerSecond())));
        draw(
                area.area(third, 0, third, area.height()),
                history,
                LATENCY,
                "p50 " + Figures.micros((double) now.latency().p50Micros()) + " p99 "
                        + Figures.micros((double) now.latency().p99Micros()));
        draw(
                area.area(2 * third, 0, third, area.height()),
                history,
                QUEUE,
                "longest wait " + Figures.micros((double) pool.longestWaitMicros()));
    }

    private static void draw(Canvas frame, History history, Series series, String caption) {
        Canvas plot = frame.box(
                series.title + " " + series.format.apply(series.measure.applyAsDouble(history.latest())), false);
        frame.caption(caption, Style.PLAIN);
        int axis = 6;
        double[] values = history.recent(plot.width() - axis, series.measure);
        double top = roundedUp(Arrays.stream(values).max().orElse(0));
        Canvas labels = plot.area(0, 0, axis - 1, plot.height());
        labels.putRight(0, series.format.apply(top).replace(".0", ""), Style.FAINT);
        labels.putRight(plot.height() - 1, "0", Style.FAINT);
        for (int y = 0; y < plot.height(); y++) {
            StringBuilder row = new StringBuilder();
            for (double value : values) {
                int eighths = (int) Math.ceil(value / top * plot.height() * 8) - (plot.height() - 1 - y) * 8;
                row.append(EIGHTHS.charAt(Math.max(0, Math.min(8, eighths))));
            }
            plot.putRight(y, row.toString(), series.style);
        }
    }

    /** A round number at or above the value, so that the scale holds still while the values wander. */
    private static double roundedUp(double value) {
        double power = Math.pow(10, Math.floor(Math.log10(Math.max(1, value))));
        for (int step : new int[] {1, 2, 3, 4, 6, 8}) {
            if (step * power >= value) {
                return step * power;
            }
        }
        return 10 * power;
    }
}
