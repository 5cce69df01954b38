package sqlrelay.daemons.firewall;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.FirewallSettings.ListMode;
import sqlrelay.config.Restrictions;
import sqlrelay.daemons.database.Database;

/**
 * All that holds for one user, until the next reload or change of the allow-list.
 *
 * @param builtIn the signatures of what the relay itself sends for a client
 */
record Rules(
        String user,
        Restrictions limits,
        List<Schedule> schedules,
        Filters filters,
        @Nullable AllowList allowList,
        Set<String> builtIn,
        Database database,
        int longestSql,
        Passed passed) {

    boolean isEmpty() {
        return filters.isEmpty() && schedules.isEmpty() && limits.equals(Restrictions.NONE);
    }

    /** Whether some statements are forbidden, so that what can't be read must be too. */
    boolean forbidsSome() {
        return !filters.isEmpty() || limits.readOnly() || limits.allowList() == ListMode.ENFORCE;
    }

    boolean allowsAt(Instant moment) {
        return schedules.stream().allMatch(schedule -> schedule.allows(moment));
    }

    @Nullable
    Refusal check(String sql, List<Statement> statements) {
        Refusal filtered = filters.check(sql, statements);
        if (filtered != null) {
            return filtered;
        }
        for (Statement statement : statements) {
            if (limits.readOnly() && !Reads.include(statement, database)) {
                return Refusal.notARead(user);
            }
            if (limits.allowList() == ListMode.ENFORCE && unlisted(statement) != null) {
                return Refusal.notListed(user);
            }
        }
        return null;
    }

    void learn(List<Statement> statements) {
        if (limits.allowList() == ListMode.LEARN && allowList != null) {
            for (Statement statement : statements) {
                String signature = unlisted(statement);
                if (signature != null) {
                    allowList.learn(user, signature);
                }
            }
        }
    }

    /** The statement's signature, if the list would have to have it and doesn't. */
    @Nullable
    String unlisted(Statement statement) {
        String signature = Signature.of(statement);
        return (allowList != null && allowList.has(user, signature))
                        || statement.isControl()
                        || builtIn.contains(signature)
                ? null
                : signature;
    }

    String describe() {
        List<String> words = new ArrayList<>();
        addIf(words, !filters.isEmpty(), "filters");
        addIf(words, limits.readOnly(), "read-only");
        addIf(words, limits.allowList() == ListMode.ENFORCE, "allow-list");
        addIf(
                words,
                limits.allowList() == ListMode.LEARN,
                allowList != null && allowList.isFull() ? "learning (full)" : "learning");
        addIf(words, !schedules.isEmpty(), "schedule");
        addIf(words, limits.maxClients() > 0, limits.maxClients() + " clients");
        addIf(words, limits.maxRate() > 0, limits.maxRate() + "/s");
        addIf(
                words,
                !limits.maxStatementTime().isZero(),
                limits.maxStatementTime().toMillis() + " ms");
        return String.join(", ", words);
    }

    private static void addIf(List<String> words, boolean applies, String word) {
        if (applies) {
            words.add(word);
        }
    }
}
