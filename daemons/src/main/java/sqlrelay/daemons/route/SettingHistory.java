package sqlrelay.daemons.route;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The changes to one setting in a transaction, and so which leg has its value afterwards. No server tells whether a change
 * was local, and a text doesn't always. But a change has lasted if its leg still has the new value after the commit.
 */
final class SettingHistory {
    private static final int MOST_CHANGES = 1000;

    /** What a statement's text tells of whether it changes the setting for the session, from least to most. */
    enum Lasting {
        NO,
        /** It may change any setting. */
        UNNAMED,
        /** It names this one, but the change may be local. */
        PERHAPS,
        IF_EVALUATED,
        YES
    }

    private static final class Change {
        final Leg leg;
        final @Nullable String before;
        Lasting lasting;

        /** How many savepoints were made before it and still stand. */
        int depth;

        @Nullable
        String after;

        Change(Leg leg, Lasting lasting, @Nullable String before) {
            this.leg = leg;
            this.lasting = lasting;
            this.before = before;
            this.depth = leg.conversation.savepoints().size();
        }
    }

    private final Leg first;

    /** Those that may last, from the earliest one on another leg than the first. */
    private final Deque<Change> changes = new ArrayDeque<>(0);

    /** What legs were last given for the session, which they keep whether or not they set it themselves. */
    private final Map<Leg, String> copies = new HashMap<>();

    /** The value of a change that was passed over, although it may have lasted. */
    private @Nullable String rival;

    private boolean hasSeveralRivals;
    private boolean isIncomplete;

    SettingHistory(Leg first) {
        this.first = first;
    }

    /** The one that a rollback takes back to the right value, since a leg that joins later starts with the changed one. */
    Leg first() {
        return first;
    }

    Leg latest() {
        return changes.isEmpty() ? first : changes.getLast().leg;
    }

    /** Whether another leg than the first may have the lasting value. Each change must then be read before the next. */
    boolean isContested() {
        return !changes.isEmpty();
    }

    boolean awaitsReading() {
        return isContested() && changes.getLast().after == null && changes.getLast().lasting != Lasting.YES;
    }

    /** A copy to such a leg must be local, or it would hide what that leg's own change leaves. */
    boolean needs(Leg leg) {
        return leg == first || changes.stream().anyMatch(change -> change.leg == leg);
    }

    /** @param before null if it has not been read */
    void onChanged(Leg leg, Lasting lasting, @Nullable String before) {
        if (lasting != Lasting.NO && (leg != first || isContested())) {
            changes.add(new Change(leg, lasting, before));
        }
        if (changes.size() > MOST_CHANGES) {
            changes.remove();
            isIncomplete = true;
        }
    }

    void onRead(String value) {
        if (awaitsReading()) {
            Change last = changes.getLast();
            last.after = value;
            if (last.lasting == Lasting.UNNAMED && isSame(value, last.before)) {
                changes.removeLast();
            } else if (last.lasting == Lasting.IF_EVALUATED && last.before != null && !isSame(value, last.before)) {
                last.lasting = Lasting.YES;
            }
        }
    }

    void onCopied(Leg leg, String value) {
        copies.put(leg, value);
    }

    /** @param depth how many savepoints stand now; or 0 for the rollback of the whole transaction */
    void onSavepointEnd(int depth, boolean isRollback) {
        if (isRollback) {
            changes.removeIf(change -> change.depth >= depth);
            isIncomplete &= depth > 0;
        }
        changes.forEach(change -> change.depth = Math.min(change.depth, depth));
    }

    /** Returns false if the history is of no use without that leg. */
    boolean goOnWithout(Leg leg) {
        changes.removeIf(change -> change.leg == leg);
        return leg != first;
    }

    /** After the commit: drops the latest change unless this value of its leg's shows that it lasted, and tells if it did. */
    boolean passesOver(String value) {
        Change last = changes.peekLast();
        if (last == null || last.lasting == Lasting.YES) {
            return false;
        }
        if (isSame(value, last.after)) {
            if (!mayHaveHad(last, value)) {
                return false;
            }
            hasSeveralRivals |= rival != null && !isSame(value, rival);
            rival = value;
        }
        changes.removeLast();
        return true;
    }

    /** Whether the value that was not passed over is the only one that the setting can have. */
    boolean isCertain(String value) {
        return (rival == null || isSame(value, rival)) && !hasSeveralRivals && (isContested() || !isIncomplete);
    }

    /** Whether the change's leg may have had this value for the session already. */
    private boolean mayHaveHad(Change last, String value) {
        return last.leg == first
                || isIncomplete
                || changes.stream().anyMatch(earlier -> earlier != last && earlier.leg == last.leg)
                || isSame(value, copies.getOrDefault(last.leg, SettingsDialect.DEFAULT));
    }

    /** An application's setting that has been emptied doesn't exist on the pool's other connections. */
    private static boolean isSame(String value, @Nullable String other) {
        return value.equals(other) || (other != null && isUnset(value) && isUnset(other));
    }

    private static boolean isUnset(String value) {
        return value.isEmpty() || value.equals(SettingsDialect.DEFAULT);
    }
}
