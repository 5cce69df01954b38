package sqlrelay.daemons.auth;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.Map;

/**
 * Slows down repeated login failures, and never locks anyone out. Failures are counted for each origin and user, so
 * that a guesser delays nobody who connects from elsewhere or under another name.
 */
final class Throttle {
    private static final int FREE_FAILURES_PER_USER = 3;
    private static final int FREE_FAILURES_PER_ORIGIN = 20;
    private static final long FIRST_DELAY_MILLIS = 100;
    private static final long MAX_DELAY_MILLIS = 2000;
    private static final int MAX_ENTRIES = 10_000;
    private static final int MAX_NAME_CHARS = 128;

    private final Map<String, Integer> failures = Caffeine.newBuilder()
            .maximumSize(MAX_ENTRIES)
            .expireAfterWrite(Duration.ofMinutes(5))
            .<String, Integer>build()
            .asMap();

    /** The wait before an attempt is checked. A right password waits too, or its speed would give it away. */
    long millisBeforeCheck(String origin, String user) {
        return delay(failures.getOrDefault(key(origin, user), 0) - FREE_FAILURES_PER_USER);
    }

    /** Counts a failure, and gives the further wait for an origin that tries one name after another. */
    long onFailure(String origin, String user) {
        failures.merge(key(origin, user), 1, Integer::sum);
        return delay(failures.merge(origin, 1, Integer::sum) - 1 - FREE_FAILURES_PER_ORIGIN);
    }

    void onSuccess(String origin, String user) {
        failures.remove(key(origin, user));
    }

    private static long delay(int excessFailures) {
        return excessFailures < 0 ? 0 : Math.min(MAX_DELAY_MILLIS, FIRST_DELAY_MILLIS << Math.min(excessFailures, 16));
    }

    private static String key(String origin, String user) {
        return origin + ' ' + user.substring(0, Math.min(user.length(), MAX_NAME_CHARS));
    }
}
