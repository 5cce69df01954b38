package sqlrelay.federation.shard.cluster;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Replication;
import sqlrelay.config.ShardsConfig;
import sqlrelay.config.control.ShardsStatus;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.commit.CommitDialect;
import sqlrelay.daemons.commit.CommitLog;
import sqlrelay.daemons.route.Destination;
import sqlrelay.federation.Planner;

/** What all the clients of one set of shards share. Any thread may call it. */
public final class Cluster {
    /** As {@link ShardsStatus} explains them. */
    public enum Count {
        KEYED,
        SPANNING,
        GATHERED,
        COMMITS
    }

    /** @param isSure if not, the edition must be compared with the first shard's catalog before a statement uses it */
    private record Shared(@Nullable Edition edition, boolean isSure) {}

    private final List<Destination> destinations;
    private final List<Integer> all;
    private final CommitLog log = new CommitLog(CommitDialect.POSTGRESQL, "shard_commits", "shards");
    private final Fence fence = new Fence(() -> config().lockTimeout());
    private final ExecutorService workers = Executors.newCachedThreadPool(threads("shard-worker"));
    private final Map<Count, LongAdder> counts = new EnumMap<>(Count.class);
    private final Planner planner;
    private final Seats seats;
    private final Deadlocks deadlocks;
    private final Keeper keeper;
    private final Sweeper sweeper;
    private volatile ShardsConfig config;
    private volatile Shared shared = new Shared(null, false);

    public Cluster(ShardsConfig config, List<Destination> destinations, Planner planner, EventLoop loop) {
        this.config = config;
        this.destinations = destinations;
        this.planner = planner;
        all = IntStream.range(0, destinations.size()).boxed().toList();
        seats = new Seats(all.size(), shard -> capacity(destinations.get(shard).config()));
        List.of(Count.values()).forEach(count -> counts.put(count, new LongAdder()));
        deadlocks = new Deadlocks(this, loop);
        sweeper = new Sweeper(log, destinations, loop);
        keeper = new Keeper(this, loop);
    }

    public CompletableFuture<Void> start() {
        return keeper.start().thenRun(sweeper::start);
    }

    public void reconfigure(ShardsConfig next) {
        boolean isRemapped = !next.tables().equals(config.tables());
        config = next;
        if (isRemapped) {
            all.forEach(keeper::doubt);
            synchronized (this) {
                shared = new Shared(shared.edition, false);
            }
        }
    }

    public void close() {
        sweeper.close();
        keeper.close();
        workers.shutdownNow();
        planner.close();
    }

    public void count(Count count) {
        counter(count).increment();
    }

    public ShardsStatus status() {
        return new ShardsStatus(
                all.size(),
                (int) all.stream().filter(keeper::answers).count(),
                counter(Count.KEYED).sum(),
                counter(Count.SPANNING).sum(),
                counter(Count.GATHERED).sum(),
                counter(Count.COMMITS).sum(),
                sweeper.recovery().inDoubt(),
                sweeper.recovery().finished() + keeper.finished(),
                keeper.problem());
    }

    public ShardsConfig config() {
        return config;
    }

    /** Every shard's number. */
    public List<Integer> all() {
        return all;
    }

    public String name(int shard) {
        return destinations.get(shard).id();
    }

    public boolean isReplicated(int shard) {
        return Replication.isOn(destinations.get(shard).config());
    }

    /** A connection to the server that runs a shard's writes, which works however full its pool is. */
    public Optional<Queries> besidePool(int shard) {
        return isReplicated(shard) ? Optional.empty() : destinations.get(shard).besidePool();
    }

    public Planner planner() {
        return planner;
    }

    public Fence fence() {
        return fence;
    }

    /** Where statements that take several steps run, each on a thread that it may block. */
    public Executor workers() {
        return workers;
    }

    /** Empty if the first shard has to be asked. */
    public Optional<Edition> edition() {
        Shared known = shared;
        return Optional.ofNullable(known.isSure ? known.edition : null);
    }

    /** It may be out of date, and is null until the first shard has answered. */
    public @Nullable Edition lastEdition() {
        return shared.edition;
    }

    /** Whether a statement may go to this shard at once. */
    public boolean isClear(int shard) {
        // In this order, since a commit that fails on a shard has it doubted before it leaves the fence.
        return fence.isCalm() && keeper.isAdmitted(shard);
    }

    /** Reads the catalog again if it has changed, as {@link Edition#current} does, and shares the result. */
    public Edition refresh(Function<String, List<String[]>> first) {
        Shared known = shared;
        Edition current = Edition.current(known.edition, config, first);
        Shared next = new Shared(current, true);
        // What a commit has published meanwhile is newer.
        if (!next.equals(known) && replace(known, next)) {
            planner.invalidate();
        }
        return current;
    }

    /**
     * Shares the catalog as a transaction last saw it, which lacks what others have committed since.
     *
     * @param base the shared edition when the transaction began; null has the next statement ask in any case
     */
    synchronized void publish(Edition committed, @Nullable Edition base) {
        shared = new Shared(committed, base != null && base.equals(edition().orElse(null)));
    }

    List<Destination> destinations() {
        return destinations;
    }

    CommitLog log() {
        return log;
    }

    Keeper keeper() {
        return keeper;
    }

    Deadlocks deadlocks() {
        return deadlocks;
    }

    Seats seats() {
        return seats;
    }

    static ThreadFactory threads(String name) {
        return new DefaultThreadFactory(name, true);
    }

    @SuppressWarnings("ReferenceEquality") // An equal one may stand for a later doubt.
    private synchronized boolean replace(Shared known, Shared next) {
        boolean isUnchanged = shared == known;
        if (isUnchanged) {
            shared = next;
        }
        return isUnchanged;
    }

    private LongAdder counter(Count count) {
        return Objects.requireNonNull(counts.get(count));
    }

    private static int capacity(InstanceConfig shard) {
        int sharers = Replication.isOn(shard) ? shard.servers().size() : 1;
        return shard.members().isEmpty() ? Math.max(1, shard.pool().maxConnections() / sharers) : Integer.MAX_VALUE;
    }
}
