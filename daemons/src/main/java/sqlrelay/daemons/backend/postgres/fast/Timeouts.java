package sqlrelay.daemons.backend.postgres.fast;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.state.SessionState;

/** Applies a session's timeouts to a read that waits for a lock in the relay rather than in the server. */
final class Timeouts {
    private static final Pattern DURATION = Pattern.compile("\\s*(\\d+\\.?\\d*)\\s*([a-z]*)\\s*");
    private static final Map<String, Double> NANOS_PER_UNIT =
            Map.of("us", 1e3, "", 1e6, "ms", 1e6, "s", 1e9, "min", 60e9, "h", 3600e9, "d", 86400e9);

    private Timeouts() {}

    /** The error that the server would have given by now, if any. */
    static @Nullable RelayError expired(SessionState session, Map<String, String> defaults, long now) {
        double lock = nanos("lock_timeout", session, defaults);
        double statement = nanos("statement_timeout", session, defaults);
        if ((double) (now - session.busySinceNanos()) < Math.min(lock, statement)) {
            return null;
        }
        return lock < statement
                ? new RelayError(ErrorKind.DATABASE, "canceling statement due to lock timeout").withCodes("55P03", 0)
                : new RelayError(ErrorKind.CANCELLED, "canceling statement due to statement timeout");
    }

    private static double nanos(String name, SessionState session, Map<String, String> defaults) {
        Matcher value =
                DURATION.matcher(session.profile().settings().getOrDefault(name, defaults.getOrDefault(name, "0")));
        double nanos = value.matches()
                ? Double.parseDouble(value.group(1)) * NANOS_PER_UNIT.getOrDefault(value.group(2), 0.0)
                : 0;
        return nanos > 0 ? nanos : Double.POSITIVE_INFINITY;
    }
}
