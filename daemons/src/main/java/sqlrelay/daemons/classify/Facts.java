package sqlrelay.daemons.classify;

import java.util.List;
import java.util.Set;

/**
 * What is known of a statement's text, or of several statements sent as one. It errs toward more effects.
 *
 * @param fingerprint the text without comments or literal values, fit to show to an operator
 * @param provenRead whether it is one query that only reads, has no effects, and gives the same answer on any
 *     connection with the same role and settings, even one that is read-only; so it is safe to run twice
 * @param takenForGranted whether it begins a transaction or is a SET. Drivers count on those to succeed and send the
 *     next statement behind them, which without them would be committed by itself, or run under the old role
 * @param settings for {@link Effect#SETS} and {@link Effect#RESETS}: the names, in lower case; none for "all".
 *     Those set for the transaction alone are here too, with no effect
 * @param maySetLocally whether any of those may be set for the transaction alone
 * @param settingParameters the placeholders, from 1, whose bound values name further settings
 * @param sequences for {@link Effect#DRAWS_SEQUENCES}: the sequences' object ids
 * @param relations the bare names of the tables that it reads or writes, through views too
 * @param opaqueReason for {@link Effect#OPAQUE}: what could not be read, for an operator; otherwise empty
 */
public record Facts(
        String fingerprint,
        Verb verb,
        boolean provenRead,
        boolean takenForGranted,
        Set<Effect> effects,
        Set<String> settings,
        boolean maySetLocally,
        List<Integer> settingParameters,
        Set<Long> sequences,
        Set<String> relations,
        Reach reach,
        Count count,
        String opaqueReason) {

    /** The kind of a text that is one statement. */
    public enum Verb {
        /** Nothing but space, comments and semicolons. */
        EMPTY,
        /** BEGIN or START TRANSACTION, with no options. */
        BEGIN,
        /** COMMIT, END, ROLLBACK or ABORT of the whole transaction, with no chain. */
        END,
        /** SELECT, VALUES, TABLE, INSERT, UPDATE, DELETE or MERGE, with or without WITH. */
        DATA,
        COPY,
        /** Any other statement. */
        OTHER,
        /** More than one statement. */
        SEVERAL
    }

    /** What a text does to MySQL's FOUND_ROWS(). */
    public enum Count {
        /** It runs no query, not even the one behind a write to several tables. */
        KEPT,
        /** It is one SELECT without a limit. */
        ROWS_SENT,
        OTHER
    }

    /** Those of the same text with another {@link Reach#branch}. */
    public Facts withBranch(String id) {
        return new Facts(
                fingerprint,
                verb,
                provenRead,
                takenForGranted,
                effects,
                settings,
                maySetLocally,
                settingParameters,
                sequences,
                relations,
                reach.withBranch(id),
                count,
                opaqueReason);
    }

    public boolean mayNameObjects() {
        return verb != Verb.BEGIN && verb != Verb.END && verb != Verb.EMPTY;
    }

    /** Whether it is a lone BEGIN or SET, from which a cancel passes to what was sent behind it. */
    public boolean isSparedByCancel() {
        return takenForGranted && verb != Verb.SEVERAL;
    }

    public boolean has(Effect effect) {
        return effects.contains(effect);
    }
}
