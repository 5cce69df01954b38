package sqlrelay.daemons.classify.mysql;

import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import sqlrelay.daemons.classify.mysql.Code.Link;
import sqlrelay.daemons.session.Recall;

/**
 * The counts and conditions that a piece of code takes over from what ran before it. It goes by the written order: a
 * statement in a branch is taken to run, since code that counts its own rows must not be mistaken for an heir.
 */
final class Inheritance {
    /** Those that it asks for before it has replaced them. */
    final Set<Recall> asked = EnumSet.noneOf(Recall.class);

    private final Map<Link, Set<Recall>> passedOn = new HashMap<>();
    private Set<Recall> left = EnumSet.allOf(Recall.class);

    /** False if the code has its own by now. */
    boolean ask(Recall recall) {
        if (left.contains(recall)) {
            asked.add(recall);
        }
        return left.contains(recall);
    }

    void replace(Recall recall) {
        if (left.contains(recall)) {
            left = EnumSet.copyOf(left);
            left.remove(recall);
        }
    }

    void onMention(Link mention) {
        passedOn.putIfAbsent(mention, left);
    }

    boolean passesOn(Recall recall, Link mention) {
        return passedOn.getOrDefault(mention, left).contains(recall);
    }
}
