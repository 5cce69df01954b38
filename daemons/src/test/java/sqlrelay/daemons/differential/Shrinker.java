package sqlrelay.daemons.differential;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import sqlrelay.daemons.differential.History.Step;

/** Drops steps, and then single messages, for as long as a history still fails and there is time. */
final class Shrinker {
    private Shrinker() {}

    static History shrink(History failing, Predicate<History> fails, Duration patience) {
        long deadline = System.nanoTime() + patience.toNanos();
        Predicate<List<Step>> stillFails = steps -> System.nanoTime() - deadline < 0 && fails.test(new History(steps));
        List<Step> steps = new ArrayList<>(shrink(failing.steps(), stillFails));
        for (int index = 0; index < steps.size(); index++) {
            int at = index;
            int client = steps.get(at).client();
            List<String> fewest = shrink(steps.get(at).messages(), messages -> {
                List<Step> changed = new ArrayList<>(steps);
                changed.set(at, new Step(client, messages));
                return stillFails.test(changed);
            });
            steps.set(at, new Step(client, fewest));
        }
        return new History(steps);
    }

    private static <T> List<T> shrink(List<T> failing, Predicate<List<T>> fails) {
        List<T> kept = failing;
        for (int size = Math.max(1, kept.size() / 2); size > 0; size /= 2) {
            for (int end = kept.size(); end > 0; end -= size) {
                List<T> fewer = new ArrayList<>(kept);
                fewer.subList(Math.max(0, end - size), end).clear();
                if (!fewer.isEmpty() && fails.test(fewer)) {
                    kept = fewer;
                }
            }
        }
        return kept;
    }
}
