package sqlrelay.daemons.route;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.session.Recall;

/** Which leg has the client's counts and warnings: that of the last statement, unless it is known to have kept them. */
final class Recalls {
    private static final Recall[] ALL = Recall.values();

    private final Map<Recall, Leg> holders = new EnumMap<>(Recall.class);
    private final Set<Recall> kept = EnumSet.noneOf(Recall.class);
    private @Nullable Leg earlierCounter;
    private boolean isCountSpoilt;

    void onStart() {
        kept.clear();
        earlierCounter = holders.get(Recall.FOUND_ROWS);
    }

    void onKept(Recall recall) {
        kept.add(recall);
        if (recall == Recall.FOUND_ROWS && earlierCounter != null) {
            holders.put(
                    recall, earlierCounter); // A policy's own run of a statement counts as answered when it is sent.
        }
    }

    void onAnswer(Leg leg) {
        isCountSpoilt &= kept.contains(Recall.FOUND_ROWS);
        for (Recall recall : ALL) {
            if (!kept.contains(recall)) {
                holders.put(recall, leg);
            }
        }
    }

    /** The relay sends SQL of its own. */
    void onOwn(Leg leg, String sql) {
        if (leg.isMysql && holders.get(Recall.FOUND_ROWS) == leg && sql.startsWith("SELECT")) {
            Turn turn = leg.conversation.turn();
            isCountSpoilt |= turn == null || !turn.setsCountsAside();
        }
    }

    /** Null before the first statement. It throws if no one leg has them all. */
    @Nullable
    Leg holderOf(Set<Recall> asked) {
        if (isCountSpoilt && asked.contains(Recall.FOUND_ROWS)) {
            throw RouteErrors.unsupported(
                    "FOUND_ROWS() was lost when the client moved to another member", "Ask right after the query.");
        }
        Leg found = null;
        for (Recall recall : asked) {
            Leg holder = holders.get(recall);
            if (found != null && holder != null && holder != found) {
                throw RouteErrors.unsupported(
                        "this asks about statements that ran on \"%s\" and on \"%s\""
                                .formatted(
                                        found.destination().id(),
                                        holder.destination().id()),
                        "Ask for each count right after its statement.");
            }
            found = holder == null ? found : holder;
        }
        return found;
    }
}
