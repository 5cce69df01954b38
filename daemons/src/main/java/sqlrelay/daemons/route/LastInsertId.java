package sqlrelay.daemons.route;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.MySettings;
import sqlrelay.daemons.mywire.InsertId;

/**
 * Takes LAST_INSERT_ID() along when a client moves from one MySQL member to another, since the next statement may read it or
 * leave it as it is. That takes SQL only where a member's session doesn't have it at hand.
 */
final class LastInsertId {
    /** Spares that SQL after a plain query. */
    private static final Pattern MAY_CHANGE = Pattern.compile("(?i)^(?!select)|last_insert_id");

    private static final long UNKNOWN = -1;

    /** What the legs other than the holder have. A new connection has 0. */
    private final Map<Leg, Long> onLegs = new HashMap<>();

    /** The leg that may have changed it since it was last read. */
    private @Nullable Leg holder;

    private long latest;
    private long overtakings;

    boolean isHeldBy(Leg leg) {
        return holder == leg;
    }

    /** Gives it to another leg, on which this statement is about to run. */
    CompletableFuture<Void> carryTo(Leg leg, String sql) {
        return fetch().thenCompose(fetched -> give(leg))
                .thenRun(() -> holder =
                        leg.insertId() != null || MAY_CHANGE.matcher(sql).find() ? leg : null);
    }

    /** The leg has lost its connection. If that alone had the id, the session has none, as after a new login. */
    void forget(Leg leg) {
        onLegs.remove(leg);
        if (holder == leg) {
            holder = null;
            latest = requireNonNullElse(atHand(leg), 0L);
        }
    }

    /** Makes it 0 for the next MySQL statement. That member then refuses to give it out until it has drawn its own. */
    void overtake() {
        overtakings++;
        if (holder != null) {
            onLegs.put(holder, UNKNOWN);
        }
        clear();
    }

    long overtakings() {
        return overtakings;
    }

    void clear() {
        holder = null;
        latest = 0;
    }

    private CompletableFuture<Void> fetch() {
        Leg source = holder;
        if (source == null) {
            return completedFuture(null);
        }
        Long known = atHand(source);
        return (known != null ? completedFuture(known) : ask(source)).thenAccept(id -> {
            holder = null;
            latest = id;
            onLegs.put(source, id);
        });
    }

    private static @Nullable Long atHand(Leg leg) {
        InsertId id = leg.insertId();
        return id == null ? null : id.current();
    }

    /** A member that can't answer fails one statement, and doesn't keep the client from the others. */
    private CompletableFuture<Long> ask(Leg source) {
        return source.send(MySettings.queryForNumber("LAST_INSERT_ID()")).thenApply(outcome -> {
            RelayError error = outcome.error();
            if (error != null && error.kind() != ErrorKind.CANCELLED) {
                clear();
                onLegs.put(source, UNKNOWN);
            }
            return Long.parseUnsignedLong(
                    requireNonNull(outcome.orThrow().rows().get(0).text(0)));
        });
    }

    private CompletableFuture<Void> give(Leg leg) {
        long id = latest;
        if (onLegs.getOrDefault(leg, 0L) == id) {
            return completedFuture(null);
        }
        return leg.whenReady(() -> {
                    InsertId atHand = leg.insertId();
                    if (atHand == null) {
                        return leg.send("SET last_insert_id = " + Long.toUnsignedString(id));
                    }
                    atHand.give(id);
                    return completedFuture(Outcome.success(Outcome.NONE, leg.status));
                })
                .thenAccept(outcome -> {
                    outcome.orThrow();
                    onLegs.put(leg, id);
                });
    }
}
