package sqlrelay.daemons.backend.postgres.connection;

import java.util.HashMap;
import java.util.Map;

/** What is known of the sequence values on one connection. */
public final class ServerSequences {
    private static final int RUNS_TO_REGAIN_TRUST = 200;

    private final Map<Long, Long> values = new HashMap<>();
    private int distrust;

    /** Each {@code currval} as last read, until the server is told to forget them. */
    public Map<Long, Long> values() {
        return values;
    }

    /** Whether statements that may draw from a sequence have lately always done so. */
    public boolean drawsAreReliable() {
        return distrust == 0;
    }

    public void onRead(boolean allDefined) {
        distrust = allDefined ? Math.max(0, distrust - 1) : RUNS_TO_REGAIN_TRUST;
    }
}
