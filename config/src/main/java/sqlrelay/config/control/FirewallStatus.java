package sqlrelay.config.control;

import java.util.Map;

/**
 * What the firewall has done to one user since the instance started.
 *
 * @param rules the user's restrictions, in a few words
 * @param listed the statements that the allow-list has for this user alone
 * @param lastRefused the fingerprint of the latest statement refused, or empty
 */
public record FirewallStatus(
        String user, String rules, int clients, int listed, Map<Reason, Long> refusals, String lastRefused) {
    public enum Reason {
        FILTER,
        READ_ONLY,
        ALLOW_LIST,
        /** SQL that the firewall can't see, or can't read in just one way. */
        UNREADABLE,
        SCHEDULE,
        CLIENTS,
        RATE,
        TIME
    }

    public long refused(Reason reason) {
        return refusals.getOrDefault(reason, 0L);
    }

    public long refused() {
        return refusals.values().stream().mapToLong(Long::longValue).sum();
    }
}
