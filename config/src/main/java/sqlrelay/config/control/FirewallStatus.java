package sqlrelay.config.control;

import java.util.ArrayList;
import java.util.List;

/**
 * What the firewall has done to one user since the instance started.
 *
 * @param rules the user's restrictions, in a few words
 * @param listed the statements that the allow-list has for this user alone
 * @param refusals one for each reason, in the reasons' order
 * @param lastRefused the fingerprint of the latest statement refused, or empty
 */
public record FirewallStatus(
        String user, String rules, int clients, int listed, List<Refusals> refusals, String lastRefused) {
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

    public record Refusals(Reason reason, long count) {}

    /** Its row in {@link View#FIREWALL}. */
    Object[] row(String instance) {
        List<Object> row = new ArrayList<>(List.of(instance, user, rules, clients, listed));
        refusals.forEach(each -> row.add(each.count()));
        row.add(lastRefused);
        return row.toArray();
    }

    public long refused() {
        return refusals.stream().mapToLong(Refusals::count).sum();
    }
}
