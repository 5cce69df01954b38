package sqlrelay.daemons.pool;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pool.Slot.State;

/** A pool's connections: it opens, finds and closes them. Guarded by the pool's lock. */
final class Slots<C extends PooledConnection> {
    private static final Logger LOG = LoggerFactory.getLogger(Pool.class);

    /** How many idle connections are compared for the best fit; the most recently used come first. */
    private static final int FIT_CANDIDATES = 32;

    /** What the pool does, under its lock, when a connection has opened, failed to or closed. */
    interface Events<C extends PooledConnection> {
        void onAvailable(Slot<C> slot);

        void onLoginRefused(Credentials login, RelayError error);

        void onChanged();
    }

    private final String name;
    private final Connector<C> connector;
    private final Executor underLock;
    private final Events<C> events;
    private final List<Slot<C>> all = new ArrayList<>();
    private final Deque<Slot<C>> idle = new ArrayDeque<>();

    Slots(String name, Connector<C> connector, Executor underLock, Events<C> events) {
        this.name = name;
        this.connector = connector;
        this.underLock = underLock;
        this.events = events;
    }

    int size() {
        return all.size();
    }

    int count(Predicate<Slot<C>> test) {
        int count = 0;
        for (Slot<C> slot : all) {
            count += test.test(slot) ? 1 : 0;
        }
        return count;
    }

    int count(Server server, State state) {
        return count(slot -> slot.server == server && slot.state == state);
    }

    /** The idle ones, least recently used first. */
    List<Slot<C>> idle() {
        List<Slot<C>> oldestFirst = new ArrayList<>(idle.size());
        idle.descendingIterator().forEachRemaining(oldestFirst::add);
        return oldestFirst;
    }

    Set<Occupancy.Holder> holders(ToLongFunction<C> processId) {
        return all.stream()
                .filter(Slot::isHeld)
                .map(slot -> new Occupancy.Holder(
                        slot.server.isServing() ? processId.applyAsLong(slot.connection()) : 0,
                        Objects.requireNonNull(slot.lastDemand).party))
                .collect(Collectors.toSet());
    }

    void markSurplusAsAdded(Server server) {
        int kept = 0;
        for (Slot<C> slot : all) {
            if (slot.server == server && slot.login == null && slot.state != State.CLOSING) {
                slot.added = ++kept > server.share + server.extraShare;
            }
        }
    }

    void shelve(Slot<C> slot, long now) {
        slot.state = State.IDLE;
        slot.idleSinceNanos = now;
        idle.addFirst(slot);
    }

    @Nullable
    Slot<C> takeIdle(Demand demand) {
        Slot<C> best = null;
        int bestFit = -1;
        int compared = 0;
        for (Iterator<Slot<C>> candidates = idle.iterator(); candidates.hasNext() && compared < FIT_CANDIDATES; ) {
            Slot<C> slot = candidates.next();
            if (slot.suits(demand) && slot.connection().isOpen()) {
                compared++;
                int fit = slot.connection().fit(demand);
                if (fit > bestFit) {
                    best = slot;
                    bestFit = fit;
                }
                if (fit == PooledConnection.BEST_FIT) {
                    break;
                }
            }
        }
        if (best != null) {
            passOnIdleTimes(best, demand);
            idle.removeFirstOccurrence(best);
        }
        return best;
    }

    /**
     * Any of them would have done, so only the shortest idle time ends. Otherwise light loads that each prefer another
     * connection would keep them all open.
     */
    private void passOnIdleTimes(Slot<C> taken, Demand demand) {
        Slot<C> newer = null;
        for (Iterator<Slot<C>> newestFirst = idle.iterator(); newer != taken; ) {
            Slot<C> slot = newestFirst.next();
            if (slot == taken || slot.suits(demand)) {
                if (newer != null) {
                    newer.idleSinceNanos = slot.idleSinceNanos;
                }
                newer = slot;
            }
        }
    }

    void open(Server server, @Nullable Credentials login, boolean added, long now) {
        Slot<C> slot = new Slot<>(server, login, added, now);
        all.add(slot);
        CompletableFuture.completedFuture(server)
                .thenCompose(target -> connector.connect(target, login))
                .whenCompleteAsync(
                        (connection, failure) -> {
                            if (failure == null) {
                                onOpened(slot, connection);
                            } else {
                                onOpenFailed(slot, RelayError.from(failure));
                            }
                            events.onChanged();
                        },
                        underLock);
    }

    void close(Slot<C> slot) {
        if (slot.state == State.IDLE) {
            idle.remove(slot);
        }
        slot.state = State.CLOSING;
        slot.connection()
                .close()
                .whenCompleteAsync(
                        (ignored, failure) -> {
                            all.remove(slot);
                            events.onChanged();
                        },
                        underLock);
    }

    /** Each one's holder gives it back, or the pool finds it closed. */
    void abort(Server server, RelayError reason) {
        for (Slot<C> slot : all) {
            if (slot.server == server && slot.state != State.OPENING) {
                slot.connection().abort(reason);
            }
        }
    }

    private void onOpened(Slot<C> slot, C connection) {
        if (slot.server.lastFailure() != null) {
            LOG.info("{}: server {} is back", name, slot.server.id());
        }
        slot.server.onConnected();
        slot.connection = connection;
        events.onAvailable(slot);
    }

    private void onOpenFailed(Slot<C> slot, RelayError error) {
        all.remove(slot);
        if (slot.login != null && !slot.login.isConnectStrings() && error.kind() == ErrorKind.LOGIN_REFUSED) {
            events.onLoginRefused(slot.login, error);
            return;
        }
        RelayError previous = slot.server.lastFailure();
        if (previous == null || !previous.getMessage().equals(error.getMessage())) {
            LOG.warn(
                    "{}: can't connect to server {}, and will keep trying: {}",
                    name,
                    slot.server.id(),
                    error.fullText());
        }
        slot.server.onConnectFailed(error, System.nanoTime());
    }
}
