package sqlrelay.federation.shard.plan;

import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Refuses what would not work on shards as it does on one server. */
public final class Refusal {
    private Refusal() {}

    public static RelayError because(String reason) {
        return new RelayError(ErrorKind.UNSUPPORTED, reason, "", "docs/shards.md says what works on shards.");
    }

    public static void when(boolean condition, String reason) {
        if (condition) {
            throw because(reason);
        }
    }

    public static void unless(boolean condition, String reason) {
        when(!condition, reason);
    }

    /** Refuses with this sentence, unless it is empty. */
    public static void ofFault(String fault) {
        unless(fault.isEmpty(), fault);
    }
}
