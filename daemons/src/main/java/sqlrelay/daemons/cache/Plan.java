package sqlrelay.daemons.cache;

import java.time.Duration;
import java.util.Set;

/** How the answers to one kind of statement are kept, as a rule has decided. */
public final class Plan {
    final String fingerprint;
    final Set<String> tables;
    final Duration ttl;
    final int[] slots;

    Plan(String fingerprint, Set<String> tables, Duration ttl) {
        this.fingerprint = fingerprint;
        this.tables = tables;
        this.ttl = ttl;
        this.slots = TableClock.slotsOf(tables);
    }

    public String fingerprint() {
        return fingerprint;
    }
}
