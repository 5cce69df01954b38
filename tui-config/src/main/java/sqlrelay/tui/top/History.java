package sqlrelay.tui.top;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.Latency;
import sqlrelay.config.control.Stats;

/** One instance's recent past, from the differences between readings of its counters. */
final class History {
    private static final int LENGTH = 300;

    record Sample(double statementsPerSecond, double errorsPerSecond, Latency latency, int waiting) {
        static final Sample QUIET = new Sample(0, 0, new Latency(0, 0, 0), 0);
    }

    private final List<Sample> samples = new ArrayList<>();
    private @Nullable Stats last;
    private long pid;

    void add(long fromPid, InstanceStatus instance) {
        Stats now = instance.stats();
        Stats before = last;
        // After a restart the counters begin again, and no difference means anything.
        if (before != null
                && pid == fromPid
                && now.uptimeMillis() > before.uptimeMillis()
                && now.statements() >= before.statements()) {
            double seconds = (now.uptimeMillis() - before.uptimeMillis()) / 1000.0;
            append(new Sample(
                    (now.statements() - before.statements()) / seconds,
                    (now.errors() - before.errors()) / seconds,
                    now.latencySince(before),
                    instance.pool().waiting()));
        }
        last = now;
        pid = fromPid;
    }

    /** Records a poll that the instance did not answer. */
    void addGap() {
        last = null;
        append(Sample.QUIET);
    }

    Sample latest() {
        return samples.isEmpty() ? Sample.QUIET : samples.get(samples.size() - 1);
    }

    double[] recent(int count, ToDoubleFunction<Sample> measure) {
        return samples.stream()
                .skip(Math.max(0, samples.size() - count))
                .mapToDouble(measure)
                .toArray();
    }

    private void append(Sample sample) {
        samples.add(sample);
        if (samples.size() > LENGTH) {
            samples.remove(0);
        }
    }
}
