package sqlrelay.daemons.classify;

import java.util.Set;

/**
 * What a text does to stored data, and what else its result hangs on.
 *
 * @param written the bare names of the tables that it may change: also through views, triggers, rules, functions,
 *     partitions and foreign keys
 * @param writesUnknown whether it may change other tables too, because it runs code that can't be read
 * @param repeatable whether all that it evaluates is decided by its text, its parameters, the session's role and
 *     settings, and the rows of {@link Facts#relations}; so not by the clock, chance or the server's own state
 * @param prepares the id under which it prepares its transaction for a two-phase commit, as written; or empty
 * @param commitsPrepared the id of the prepared transaction that it commits, as written; or empty
 * @param evadesReadOnly whether it may lift a transaction's read-only mode from inside stored code, or do what that mode
 *     lets through: end other sessions, change large objects, write the server's files
 */
public record Reach(
        Set<String> written,
        boolean writesUnknown,
        boolean repeatable,
        String prepares,
        String commitsPrepared,
        boolean evadesReadOnly) {
    /** The id that it prepares or commits, as written; or empty. */
    public String branch() {
        return prepares.isEmpty() ? commitsPrepared : prepares;
    }

    Reach withBranch(String id) {
        return new Reach(
                written,
                writesUnknown,
                repeatable,
                prepares.isEmpty() ? "" : id,
                prepares.isEmpty() ? id : "",
                evadesReadOnly);
    }

    public boolean mayWrite() {
        return writesUnknown || !written.isEmpty();
    }
}
