package sqlrelay.daemons.pool;

import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.PoolConfig;
import sqlrelay.daemons.pool.Slot.State;

/** Decides when a pool opens and closes connections. Guarded by the pool's lock. */
final class Sizer<C extends PooledConnection> {
    /** How long a waiter stands by while connections of other logins are handed on, before one is replaced for it. */
    private static final long PATIENCE = TimeUnit.MILLISECONDS.toNanos(200);

    private record Kind(Server server, @Nullable Credentials login) {}

    private final Slots<C> slots;
    private final ServerSet servers;
    private PoolConfig config;

    /** Whether no server may have more than an even part of the pool. */
    boolean divided;

    Sizer(Slots<C> slots, ServerSet servers, PoolConfig config) {
        this.slots = slots;
        this.servers = servers;
        this.config = config;
    }

    void update(PoolConfig config) {
        this.config = config;
        servers.all().forEach(slots::markSurplusAsAdded);
    }

    private int room(Server server) {
        int room = config.maxConnections() - slots.size();
        if (!divided) {
            return room;
        }
        int part = Math.max(1, config.maxConnections() / servers.all().size());
        return Math.min(room, part - slots.count(slot -> slot.server == server));
    }

    /** Whether a connection that has just been given back must close even though clients may be waiting. */
    boolean isSpent(Slot<C> slot, long now) {
        if (!slot.server.takesConnections() || !slot.connection().isOpen()) {
            return true;
        }
        if (slots.size() > config.maxConnections()
                && slots.count(other -> other.state != State.CLOSING) > config.maxConnections()) {
            return true;
        }
        boolean tooOld = !config.softTtl().isZero() && hasPassed(slot.openedNanos, config.softTtl(), now);
        boolean tooUsed = config.maxSessionCount() > 0 && slot.sessions >= config.maxSessionCount();
        return slot.added && slot.sessions > 0 && (tooOld || tooUsed);
    }

    /** Whether the first waiter, whom this connection doesn't suit, gets a replacement for it. */
    boolean mustMakeWay(Slot<C> offered, Ticket<C> first, long now) {
        Server wanted = first.demand.server;
        if (wanted == null
                || room(wanted) > 0
                || wanted.lastFailure() != null
                || (divided && offered.server != wanted)) {
            return false;
        }
        if (slots.count(slot -> slot.state == State.CLOSING || slot.state == State.OPENING) > 0) {
            return false;
        }
        return now - first.sinceNanos > PATIENCE || slots.count(slot -> slot.suits(first.demand)) == 0;
    }

    void retireIdle(long now) {
        for (Slot<C> slot : slots.idle()) {
            if (slot.state != State.IDLE) {
                continue; // It has just been closed for another.
            }
            boolean isUnneeded = hasPassed(slot.idleSinceNanos, config.ttl(), now);
            if (isSpent(slot, now) || (slot.added && isUnneeded)) {
                slots.close(slot);
            } else if (isUnneeded && !config.ttl().isZero()) {
                retireAnotherFor(slot, now);
            }
        }
    }

    /** A light load keeps to the connections that it last used, so added ones would never fall idle for long enough. */
    private void retireAnotherFor(Slot<C> unneeded, long now) {
        for (Slot<C> other : slots.idle()) {
            if (other.added && is(other, new Kind(unneeded.server, unneeded.login))) {
                slots.close(other);
                break;
            }
        }
        unneeded.idleSinceNanos = now;
    }

    /** Brings each server up to its share of {@code connections}, without taking room that waiters need. */
    void fillShares(boolean clientsWaiting, long now) {
        for (Server server : servers.all()) {
            int missing = server.share
                    + server.extraShare
                    - slots.count(slot -> slot.server == server && !slot.added && slot.state != State.CLOSING);
            if (missing > 0 && server.takesConnections() && (!clientsWaiting || server.lastFailure() != null)) {
                open(new Kind(server, null), missing, false, now);
            }
        }
    }

    /** Opens connections for the waiters, closing idle ones that suit none of them if the pool is full. */
    void growFor(Collection<Ticket<C>> waiters, long now) {
        if (slots.size() >= config.maxConnections() && slots.count(slot -> slot.state == State.IDLE) == 0) {
            return;
        }
        Map<Kind, Integer> waiting = new LinkedHashMap<>();
        for (Ticket<C> ticket : waiters) {
            Server server = ticket.demand.server;
            if (server != null && server.takesConnections()) {
                waiting.merge(new Kind(server, ticket.demand.login()), 1, Integer::sum);
            }
        }
        waiting.forEach((kind, count) -> growFor(kind, count, now));
    }

    private void growFor(Kind kind, int waiting, long now) {
        int present = slots.count(slot -> is(slot, kind) && slot.state != State.CLOSING);
        int unserved = waiting - slots.count(slot -> is(slot, kind) && slot.state == State.OPENING);
        int belowShare = kind.login() == null ? kind.server().share + kind.server().extraShare - present : 0;
        if (belowShare > 0) {
            unserved -= open(kind, belowShare, false, now);
        }
        int tolerated = present == 0 ? 0 : config.maxQueueLength();
        if (unserved <= tolerated || kind.server().isBackingOff(now)) {
            return;
        }
        int steps = (unserved - tolerated + config.growBy() - 1) / config.growBy();
        if (open(kind, steps * config.growBy(), true, now) == 0 && room(kind.server()) <= 0) {
            List<Slot<C>> idle = slots.idle();
            idle.removeIf(slot -> slot.server != kind.server() && isNeededThere(slot, kind.server(), present, now));
            if (!idle.isEmpty() && slots.count(slot -> slot.state == State.CLOSING) == 0) {
                slots.close(idle.get(0));
            }
        }
    }

    /** Reads and writes that both fill their part of the pool would otherwise keep taking each other's connections. */
    private boolean isNeededThere(Slot<C> idle, Server rival, int rivalHas, long now) {
        if (divided) {
            return slots.count(slot -> slot.server == rival)
                    >= config.maxConnections() / servers.all().size();
        }
        return rivalHas > 0
                && (idle.server.isReplica() || rival.isReplica())
                && (now - idle.idleSinceNanos < PATIENCE || slots.count(slot -> slot.server == idle.server) == 1);
    }

    private int open(Kind kind, int wanted, boolean added, long now) {
        Server server = kind.server();
        int count = Math.min(wanted, room(server));
        if (server.lastFailure() != null) {
            // A failing server gets one attempt at a time.
            count = server.isBackingOff(now) || slots.count(server, State.OPENING) > 0 ? 0 : Math.min(count, 1);
        }
        for (int opened = 0; opened < count; opened++) {
            slots.open(server, kind.login(), added, now);
        }
        return Math.max(count, 0);
    }

    private static boolean is(Slot<?> slot, Kind kind) {
        return slot.server == kind.server() && Objects.equals(slot.login, kind.login());
    }

    private static boolean hasPassed(long sinceNanos, Duration limit, long now) {
        return now - sinceNanos >= limit.toNanos();
    }
}
