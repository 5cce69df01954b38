package sqlrelay.daemons.route;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Which legs changed one setting in a transaction, and so which has its value afterwards. No server tells whether a change
 * was local. But after the commit, a leg that is back at a value which was only copied to it made no lasting change.
 */
final class SettingHistory {
    private record Copy(Leg leg, String value) {}

    /** In the order of their last changes. */
    private final List<Leg> changers = new ArrayList<>();

    private final Set<Copy> copies = new HashSet<>();
    private final Leg first;

    SettingHistory(Leg first) {
        this.first = first;
    }

    /** The one that a rollback takes back to the right value, since a leg that joins later starts with the changed one. */
    Leg first() {
        return first;
    }

    Leg latest() {
        return changers.get(changers.size() - 1);
    }

    /** A copy to such a leg must be local, or it would hide what that leg's own change leaves. */
    boolean wasChangedOn(Leg leg) {
        return changers.contains(leg);
    }

    void onChanged(Leg leg) {
        changers.remove(leg);
        changers.add(leg);
    }

    void onCopied(Leg leg, String value) {
        copies.add(new Copy(leg, value));
    }

    /** Returns false if the history is of no use without that leg. */
    boolean goOnWithout(Leg leg) {
        changers.remove(leg);
        return leg != first;
    }

    /** After the commit: drops the latest leg if this value of its own shows no lasting change, and tells whether it did. */
    boolean passesOver(String value) {
        return latest() != first && copies.contains(new Copy(latest(), value)) && changers.remove(latest());
    }
}
