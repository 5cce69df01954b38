package sqlrelay.daemons.differential;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import sqlrelay.daemons.differential.History.Step;

/**
 * Plays histories directly and through a relay, and requires the same replies. The system properties
 * {@code sqlrelay.histories} and {@code sqlrelay.seed} say how many random ones, and from which seed.
 */
public record Differential(Player.Source direct, Player.Source relayed) {
    private static final Duration SHRINKING = Duration.ofSeconds(Long.getLong("sqlrelay.shrinkSeconds", 30));

    private record Difference(History upToIt, List<String> expected, List<String> actual) {
        @Override
        public String toString() {
            return "%s%ndirect:  %s%nrelayed: %s".formatted(upToIt, expected, actual);
        }
    }

    public void check(String history) {
        differenceIn(History.parse(history)).ifPresent(difference -> {
            throw new AssertionError(difference);
        });
    }

    /** A failure is reported with its shrunk history, in the form that {@link #check} takes. */
    public void explore(Function<Random, History> generator, long usualSeed, int usualCount) {
        long first = Long.getLong("sqlrelay.seed", usualSeed);
        List<String> failures = new ArrayList<>();
        for (long seed = first; seed < first + Integer.getInteger("sqlrelay.histories", usualCount); seed++) {
            // The first values of neighbouring seeds are alike.
            Optional<Difference> found = differenceIn(generator.apply(new Random(new Random(seed).nextLong())));
            if (found.isPresent()) {
                failures.add("seed %d:%n%s".formatted(seed, shrunk(found.get())));
            }
            if (failures.size() == Integer.getInteger("sqlrelay.failures", 1)) {
                break;
            }
        }
        if (!failures.isEmpty()) {
            throw new AssertionError(String.join("\n\n", failures));
        }
    }

    private Difference shrunk(Difference found) {
        Difference[] smallest = {found};
        Shrinker.shrink(
                found.upToIt(),
                history -> {
                    Optional<Difference> difference = differenceIn(history);
                    smallest[0] = difference.orElse(smallest[0]);
                    return difference.isPresent();
                },
                SHRINKING);
        return smallest[0];
    }

    private Optional<Difference> differenceIn(History history) {
        List<Step> steps = history.steps();
        try (Player oracle = direct.open();
                Player subject = relayed.open()) {
            for (int index = 0; index < steps.size(); index++) {
                List<String> expected = oracle.play(steps.get(index));
                List<String> actual = subject.play(steps.get(index));
                if (!expected.equals(actual)) {
                    return Optional.of(new Difference(new History(steps.subList(0, index + 1)), expected, actual));
                }
            }
            return Optional.empty();
        } catch (IOException | AssertionError failure) {
            throw new AssertionError("could not play\n" + history, failure);
        }
    }
}
