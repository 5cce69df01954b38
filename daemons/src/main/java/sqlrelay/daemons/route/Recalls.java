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
    /** Those that the relay's own SQL has replaced on their holder. */
    private final Set<Recall> spoilt = EnumSet.noneOf(Recall.class);

    // As the running statement finds them. A policy's own run of it counts as answered when it is sent.
    private final Map<Recall, Leg> earlierHolders = new EnumMap<>(Recall.class);
    private final Set<Recall> spoiltEarlier = EnumSet.noneOf(Recall.class);

    void onStart() {
        kept.clear();
        earlierHolders.putAll(holders);
        spoiltEarlier.clear();
        spoiltEarlier.addAll(spoilt);
    }

    void onKept(Recall recall) {
        kept.add(recall);
        Leg earlier = earlierHolders.get(recall);
        if (recall == Recall.FOUND_ROWS && earlier != null) {
            holders.put(recall, earlier);
        }
    }

    void onAnswer(Leg leg) {
        spoilt.retainAll(kept);
        for (Recall recall : ALL) {
            if (!kept.contains(recall)) {
                holders.put(recall, leg);
            }
        }
    }

    /** The relay sends SQL of its own. */
    void onOwn(Leg leg, String sql) {
        Turn turn = leg.conversation.turn();
        if (!leg.isMysql || (turn != null && turn.setsCountsAside())) {
            return;
        }
        if (sql.startsWith("SELECT")) {
            spoil(Recall.FOUND_ROWS, leg);
        }
        if (sql.equals("DO 0") || sql.startsWith("SIGNAL")) { // These repeat an answer of the route's own.
            spoiltEarlier.remove(Recall.ROW_COUNT);
        } else {
            spoil(Recall.ROW_COUNT, leg);
        }
    }

    /** Whether the running statement finds the client's on this leg. */
    boolean isHeldBy(Leg leg, Recall recall) {
        return earlierHolders.getOrDefault(recall, leg) == leg && !spoiltEarlier.contains(recall);
    }

    private void spoil(Recall recall, Leg leg) {
        if (holders.get(recall) == leg) {
            spoilt.add(recall);
            spoiltEarlier.add(recall);
        }
    }

    /** Null before the first statement. It throws if no one leg has them all. */
    @Nullable
    Leg holderOf(Set<Recall> asked) {
        if (spoilt.contains(Recall.FOUND_ROWS) && asked.contains(Recall.FOUND_ROWS)) {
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
