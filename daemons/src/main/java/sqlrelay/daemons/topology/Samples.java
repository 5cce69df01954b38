package sqlrelay.daemons.topology;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The primary's recent positions, oldest first, against which replicas are measured. Confined to one loop. */
final class Samples {
    private static final int MOST = 512;

    /**
     * One reading of the primary's position.
     *
     * @param tick all that happened before this tick ended is covered by the position
     * @param catalogEpoch that of the primary's catalog, whose DDL is covered too
     * @param sinceNanos when the position was first seen
     */
    record Sample(long tick, Position position, long catalogEpoch, long sinceNanos) {}

    private final List<Sample> samples = new ArrayList<>();

    void add(long tick, Position position, long catalogEpoch, long now) {
        int last = samples.size() - 1;
        if (last >= 0 && samples.get(last).position().equals(position)) {
            samples.set(
                    last,
                    new Sample(tick, position, catalogEpoch, samples.get(last).sinceNanos()));
            return;
        }
        if (samples.size() == MOST) {
            for (int index = MOST - 3; index > 0; index -= 2) {
                samples.remove(index);
            }
        }
        samples.add(new Sample(tick, position, catalogEpoch, now));
    }

    long lastTick() {
        return samples.isEmpty() ? 0 : samples.get(samples.size() - 1).tick();
    }

    @Nullable
    Sample newestCoveredBy(Position position) {
        int covered = countCoveredBy(position);
        return covered == 0 ? null : samples.get(covered - 1);
    }

    /** For how long, at the given time, the primary had been known to be beyond this position. */
    Duration lagOf(Position position, long atNanos) {
        int covered = countCoveredBy(position);
        return covered == samples.size()
                ? Duration.ZERO
                : Duration.ofNanos(Math.max(0, atNanos - samples.get(covered).sinceNanos()));
    }

    /** Forgets those that every replica has left behind. */
    void forgetBefore(long tick) {
        while (samples.size() > 1 && samples.get(1).tick() <= tick) {
            samples.remove(0);
        }
    }

    private int countCoveredBy(Position position) {
        int count = samples.size();
        while (count > 0 && !position.covers(samples.get(count - 1).position())) {
            count--;
        }
        return count;
    }
}
