package sqlrelay.daemons.pool;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.PoolConfig;
import sqlrelay.config.Settings;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pool.Slot.State;

/**
 * An instance's one pool: admission and the fair queue, for every protocol and back end.
 *
 * <p>Any thread may call it. One lock guards it, and nothing blocks or calls a borrower under that lock. A connection
 * that is given back goes straight to the longest waiter that it suits, so no newcomer can overtake the queue.
 */
public final class Pool<C extends PooledConnection> {
    private static final long TICK_MILLIS = 100;

    /** For so long, no server may serve although none is down. */
    private static final long ROLE_CHANGE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record Milestone(BooleanSupplier isReached, CompletableFuture<Void> future) {}

    private final String name;
    private final ScheduledExecutorService executor;
    private final ServerSet servers = new ServerSet();
    private final Slots<C> slots;
    private final Sizer<C> sizer;
    private final Availability<C> availability;
    private final Set<Ticket<C>> queue = new LinkedHashSet<>();
    private final List<Runnable> parkedRetries = new ArrayList<>();
    private final List<Milestone> milestones = new ArrayList<>();
    private PoolConfig config;
    private Standing newcomers = Standing.ALONE;
    private boolean waitsForDownDatabase;
    private boolean paused;
    private boolean closed;
    private @Nullable Future<?> ticker;
    private long leases;
    private long totalWaitNanos;
    private volatile boolean contended;

    public Pool(InstanceConfig instance, Connector<C> connector, ScheduledExecutorService executor) {
        this.name = instance.id();
        this.executor = executor;
        this.config = instance.pool();
        this.slots = new Slots<>(name, connector, task -> executor.execute(() -> runLocked(task)), new SlotEvents());
        this.sizer = new Sizer<>(slots, servers, config);
        this.availability = new Availability<>(name, servers, slots);
        apply(instance);
    }

    /** Opens the first connections. The future completes when every attempt has ended, well or not. */
    public synchronized CompletableFuture<Void> start() {
        ticker = executor.scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
        sizer.fillShares(false, System.nanoTime());
        return when(() -> slots.count(slot -> slot.state == State.OPENING) == 0);
    }

    public List<Server> servers() {
        return servers.all();
    }

    /** The server that this demand stays on, chosen now if need be; null while none is known to be up. */
    public @Nullable Server homeOf(Demand demand) {
        Server home = demand.home();
        return home != null ? home : settle(demand);
    }

    /** A connection at once, or null if the caller would have to queue for one. */
    public synchronized @Nullable Lease<C> tryAcquire(Demand demand) {
        if (paused || closed) {
            return null;
        }
        availability.assignServer(demand);
        Slot<C> slot = slots.takeIdle(demand);
        return slot == null ? null : lend(slot, demand);
    }

    /** Queues for a connection. The borrower is answered later, never from within this call. */
    public synchronized Ticket<C> acquire(Demand demand, Borrower<C> borrower) {
        long now = System.nanoTime();
        Ticket<C> ticket = new Ticket<>(this, demand, borrower, now);
        Lease<C> lease = tryAcquire(demand);
        if (lease != null) {
            ticket.grant(lease);
        } else if (closed) {
            ticket.refuse(PoolErrors.closed(name));
        } else if (config.maxListeners() >= 0 && queue.size() >= config.maxListeners() + spareRoom()) {
            ticket.refuse(PoolErrors.queueFull(snapshot()));
        } else {
            queue.add(ticket);
            contended = true;
            if (!paused) {
                sizer.growFor(queue, now);
            }
        }
        return ticket;
    }

    /** Stops lending. The future completes when the transactions under way have ended. */
    public synchronized CompletableFuture<Void> pause() {
        paused = true;
        contended = true;
        return when(() -> !paused || slots.count(slot -> slot.state == State.LEASED) == 0);
    }

    public synchronized void resume() {
        paused = false;
        parkedRetries.forEach(executor::execute);
        parkedRetries.clear();
        rebalance();
    }

    /** Takes a server out of service. The future completes when its last connection has closed. */
    public synchronized CompletableFuture<Void> drain(String serverId) {
        Server server = require(serverId);
        server.setDrained(true);
        rebalance();
        return when(() -> server.isInService() || !hasConnectionsTo(server));
    }

    /** Puts a drained server back into service. */
    public synchronized void enable(String serverId) {
        require(serverId).setDrained(false);
        rebalance();
    }

    /**
     * Keeps a server from all sessions but those that are fixed to it. Its connections stay open, transactions under way
     * go on, and an operator's "enable" doesn't undo it.
     *
     * @param reason for an operator; empty lets the server serve again
     */
    public synchronized void withhold(String serverId, String reason) {
        require(serverId).withhold(reason);
        rebalance();
    }

    public void setStanding(Server server, Standing standing) {
        boolean served = server.isServing();
        server.setStanding(standing);
        if (served != server.isServing()) {
            runLocked(this::rebalance);
        }
    }

    /** The servers that a later {@link #reconfigure} adds serve nobody until they are given a standing. */
    public synchronized void examineNewcomers() {
        newcomers = Standing.UNEXAMINED;
    }

    /** Gives no server more than an even part of the pool, for clients that need a connection to each at once. */
    public synchronized void divideEvenly() {
        sizer.divided = true;
    }

    /** Closes a server's connections now, those in use too. It counts as down until a new one has been opened. */
    public synchronized void sever(Server server, RelayError reason) {
        if (slots.count(slot -> slot.server == server && slot.state != State.OPENING) > 0) {
            slots.abort(server, reason);
            server.onConnectFailed(reason, System.nanoTime());
            rebalance();
        }
    }

    /** Keeps one more connection to a server open from now on. */
    public synchronized void addConnection(String serverId) {
        Server server = require(serverId);
        if (servers.all().stream()
                        .mapToInt(each -> each.share + each.extraShare)
                        .sum()
                >= config.maxConnections()) {
            throw PoolErrors.atCap(name, config.maxConnections());
        }
        server.extraShare++;
        sizer.update(config);
        rebalance();
    }

    /** Takes new limits and servers. Connections to unchanged servers stay open; others close when given back. */
    public synchronized void reconfigure(InstanceConfig instance) {
        apply(instance);
        rebalance();
    }

    /** Refuses all waiters. The future completes when every connection has been given back and closed. */
    public synchronized CompletableFuture<Void> close() {
        closed = true;
        if (ticker != null) {
            ticker.cancel(false);
        }
        refuse(ticket -> PoolErrors.closed(name));
        slots.idle().forEach(slots::close);
        return when(() -> slots.size() == 0);
    }

    public synchronized PoolSnapshot snapshot() {
        long longestWait =
                queue.isEmpty() ? 0 : System.nanoTime() - queue.iterator().next().sinceNanos;
        return new PoolSnapshot(
                name,
                config.maxConnections(),
                paused,
                queue.size(),
                Duration.ofNanos(longestWait),
                leases,
                Duration.ofNanos(totalWaitNanos),
                servers.all().stream().map(availability::snapshot).toList());
    }

    public synchronized Occupancy occupancy(ToLongFunction<C> processId) {
        boolean isFull = slots.count(Slot::isHeld) >= config.maxConnections();
        return new Occupancy(
                slots.holders(processId),
                isFull ? queue.stream().map(ticket -> ticket.demand.party).collect(Collectors.toSet()) : Set.of());
    }

    public synchronized int maxConnections() {
        return config.maxConnections();
    }

    public synchronized boolean hasConnectionsTo(Server server) {
        return availability.hasConnectionsTo(server);
    }

    /** Whether anybody waits for a connection, or for the pool to fall quiet. */
    public boolean isContended() {
        return contended;
    }

    synchronized void withdraw(Ticket<C> ticket) {
        queue.remove(ticket);
        afterChange();
    }

    synchronized void giveBack(Slot<C> slot, boolean reusable) {
        if (reusable) {
            offer(slot);
        } else {
            slots.close(slot);
        }
        afterChange();
    }

    synchronized void park(Slot<C> slot) {
        slot.state = State.PARKED;
        afterChange();
    }

    synchronized boolean unpark(Slot<C> slot, Runnable retry) {
        if (paused) {
            parkedRetries.add(retry);
        } else {
            slot.state = State.LEASED;
        }
        return !paused;
    }

    private void apply(InstanceConfig instance) {
        config = instance.pool();
        waitsForDownDatabase = instance.get(Settings.WAIT_FOR_DOWN_DATABASE);
        servers.update(instance.servers(), config.connections(), newcomers);
        sizer.update(config);
    }

    private synchronized void runLocked(Runnable task) {
        task.run();
    }

    private synchronized void tick() {
        long now = System.nanoTime();
        Duration limit = config.listenerTimeout();
        PoolSnapshot usage = snapshot();
        refuse(ticket -> {
            boolean timedOut = !limit.isZero() && now - ticket.sinceNanos >= limit.toNanos();
            boolean changingRoles = ticket.demand.server == null && now - ticket.sinceNanos < ROLE_CHANGE_NANOS;
            boolean impatient = timedOut || ticket.demand.fixed || !(waitsForDownDatabase || paused || changingRoles);
            RelayError down = impatient ? availability.whyUnserved(ticket.demand) : null;
            return down != null || !timedOut ? down : PoolErrors.exhausted(usage, limit);
        });
        rebalance();
    }

    /** Serves whoever can be served, then opens and closes connections to fit. */
    private void rebalance() {
        long now = System.nanoTime();
        if (!closed) {
            for (Iterator<Ticket<C>> waiters = queue.iterator(); waiters.hasNext() && !paused; ) {
                Ticket<C> ticket = waiters.next();
                Lease<C> lease = tryAcquire(ticket.demand);
                if (lease != null) {
                    waiters.remove();
                    grant(ticket, lease, now);
                }
            }
            sizer.retireIdle(now);
            sizer.growFor(paused ? List.of() : queue, now);
            sizer.fillShares(!paused && !queue.isEmpty(), now);
        }
        afterChange();
    }

    private void offer(Slot<C> slot) {
        long now = System.nanoTime();
        if (closed || sizer.isSpent(slot, now)) {
            slots.close(slot);
            return;
        }
        boolean first = true;
        for (Iterator<Ticket<C>> waiters = queue.iterator(); waiters.hasNext() && !paused; first = false) {
            Ticket<C> ticket = waiters.next();
            if (slot.suits(ticket.demand)) {
                waiters.remove();
                grant(ticket, lend(slot, ticket.demand), now);
                return;
            }
            if (first && slot.sessions > 0 && sizer.mustMakeWay(slot, ticket, now)) {
                slots.close(slot);
                return;
            }
        }
        slots.shelve(slot, now);
    }

    private Lease<C> lend(Slot<C> slot, Demand demand) {
        slot.state = State.LEASED;
        if (slot.lastDemand != demand) {
            slot.lastDemand = demand;
            slot.sessions++;
        }
        demand.settled = true;
        leases++;
        return new Lease<>(this, slot);
    }

    private void grant(Ticket<C> ticket, Lease<C> lease, long now) {
        totalWaitNanos += now - ticket.sinceNanos;
        ticket.grant(lease);
    }

    private synchronized @Nullable Server settle(Demand demand) {
        return availability.settle(demand);
    }

    /** Waiters for whom a connection can still be opened don't count against {@code maxlisteners}. */
    private int spareRoom() {
        return config.maxQueueLength() > config.maxListeners()
                ? 0
                : Math.max(0, config.maxConnections() - slots.count(Slot::isLive));
    }

    private void refuse(Function<Ticket<C>, @Nullable RelayError> reasonFor) {
        queue.removeIf(ticket -> {
            RelayError reason = reasonFor.apply(ticket);
            if (reason != null) {
                ticket.refuse(reason);
            }
            return reason != null;
        });
    }

    private CompletableFuture<Void> when(BooleanSupplier isReached) {
        Milestone milestone = new Milestone(isReached, new CompletableFuture<>());
        milestones.add(milestone);
        afterChange();
        return milestone.future();
    }

    private void afterChange() {
        contended = paused || closed || !queue.isEmpty();
        if (!milestones.isEmpty()) {
            milestones.removeIf(milestone -> {
                boolean reached = milestone.isReached().getAsBoolean();
                if (reached) {
                    executor.execute(() -> milestone.future().complete(null));
                }
                return reached;
            });
        }
    }

    private Server require(String serverId) {
        Server server = servers.find(serverId);
        if (server == null) {
            throw PoolErrors.noSuchServer(name, serverId);
        }
        return server;
    }

    private final class SlotEvents implements Slots.Events<C> {
        @Override
        public void onAvailable(Slot<C> slot) {
            offer(slot);
        }

        @Override
        public void onLoginRefused(Credentials login, RelayError error) {
            refuse(ticket -> login.equals(ticket.demand.login()) ? error : null);
        }

        @Override
        public void onChanged() {
            rebalance();
        }
    }
}
