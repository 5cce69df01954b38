package sqlrelay.daemons.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.github.benmanes.caffeine.cache.RemovalCause;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.CacheConfig;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.control.CacheStatus;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.pool.Server;

/**
 * One instance's cached answers. It knows no protocol: keys and answers are whatever a back end makes them. Safe for
 * any number of threads.
 */
public final class ResultCache {
    /** Roughly what an entry takes beside its key's and its answer's own bytes. */
    private static final int ENTRY_BYTES = 400;

    private static final int MOST_PLANS = 10_000;
    private static final int MOST_PREPARED = 10_000;

    record Entry(Fill fill, Object answer, int bytes, LongAdder hits) {}

    /** Tells of writes that don't pass through the relay. */
    public interface Feed {
        /** Whether this server's writes are being reported. While they aren't, the cache is not used. */
        boolean isWatching(Server server);

        /** How it is doing, for an operator. */
        String state();

        void close();
    }

    private final TableClock clock = new TableClock();
    private final Set<Fill> unended = ConcurrentHashMap.newKeySet();

    /** For each key, the one of those that others wait for. */
    private final Map<Object, Fill> fills = new ConcurrentHashMap<>();

    private final Cache<Object, Entry> entries;
    private final Cache<Facts, Optional<Plan>> plans = Caffeine.newBuilder()
            .executor(Runnable::run)
            .weakKeys()
            .maximumSize(MOST_PLANS)
            .build();

    /** What each prepared transaction wrote, by its id. */
    final Cache<String, Set<Integer>> prepared = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(MOST_PREPARED)
            .build();

    /** The transactions under way. */
    final Set<Writes> writing = ConcurrentHashMap.newKeySet();

    private final LongAdder hits = new LongAdder();
    private final LongAdder misses = new LongAdder();
    private final LongAdder waits = new LongAdder();
    private final LongAdder invalidations = new LongAdder();
    private final LongAdder evictions = new LongAdder();
    private volatile CacheConfig config;
    private volatile Rules rules;
    private volatile @Nullable Feed feed;

    public ResultCache(CacheConfig config) {
        this.config = config;
        this.rules = new Rules(config);
        this.entries = Caffeine.newBuilder()
                .executor(Runnable::run)
                .maximumWeight(capacity())
                .<Object, Entry>weigher((key, entry) -> entry.bytes())
                .expireAfter(Expiry.<Object, Entry>writing((key, entry) -> timeLeft(entry.fill())))
                .evictionListener((key, entry, cause) -> evictions.add(cause == RemovalCause.SIZE ? 1 : 0))
                .build();
    }

    /** The cache of an instance that has one. */
    public static @Nullable ResultCache of(InstanceConfig instance) {
        return CacheConfig.of(instance).map(ResultCache::new).orElse(null);
    }

    public void reconfigure(InstanceConfig instance) {
        CacheConfig next = CacheConfig.of(instance).orElse(CacheConfig.OFF);
        if (!next.equals(config)) {
            config = next;
            rules = new Rules(next);
            plans.invalidateAll();
            entries.policy().eviction().orElseThrow().setMaximum(capacity());
            clear("*");
        }
    }

    public boolean wantsFeed() {
        return config.changeFeed();
    }

    public void setFeed(Feed feed) {
        this.feed = feed;
    }

    public void close() {
        Feed current = feed;
        if (current != null) {
            current.close();
        }
    }

    /** Whether this server's answers may be stored and served now. A replica's may be older than the last commit. */
    public boolean trusts(Server server) {
        Feed current = feed;
        return !server.isReplica() && (!wantsFeed() || (current != null && current.isWatching(server)));
    }

    /** How to keep the answers of a statement with these facts, or null if they aren't kept. */
    public @Nullable Plan planFor(Facts facts) {
        if (!facts.provenRead() || !facts.reach().repeatable() || facts.reach().mayWrite()) {
            return null;
        }
        return plans.get(facts, same -> Optional.ofNullable(planFor(same.fingerprint(), same.relations())))
                .orElse(null);
    }

    /** The same for a read that the caller knows to be repeatable, and to depend on these tables alone. */
    public @Nullable Plan planFor(String fingerprint, Set<String> tables) {
        return rules.planFor(fingerprint, tables);
    }

    public @Nullable Object find(Object key) {
        Entry entry = entries.getIfPresent(key);
        if (entry == null || !entry.fill().isGood()) {
            return null;
        }
        entry.hits().increment();
        hits.increment();
        return entry.answer();
    }

    /**
     * Deals with a miss.
     *
     * @param premise whether all else on which the answer rests, such as the catalog, still holds
     * @param waiter if the same query is running already, it is called when that ends, on any thread; it should then
     *     {@link #find} again. Null not to wait
     * @return the fill for which the caller is to run the query, or null if it waits
     */
    public @Nullable Fill fill(Object key, Plan plan, BooleanSupplier premise, @Nullable Runnable waiter) {
        Fill own = new Fill(this, clock, key, plan, premise);
        unended.add(own);
        if (own.admits(0)) {
            Fill running = fills.merge(key, own, (other, mine) -> other.isGood() ? other : mine);
            if (running != own && waiter != null && running.addWaiter(waiter)) {
                own.abandon();
                waits.increment();
                return null;
            }
        }
        misses.increment();
        return own;
    }

    public Hold newHold() {
        return new Hold(this, clock);
    }

    /** Tells whether this name has been free of any hold since this call. */
    public BooleanSupplier watch(String table) {
        long began = clock.now();
        int[] slots = {TableClock.slotOf(table)};
        return () -> clock.unchangedSince(began, slots);
    }

    /** Drops the answers that depend on the tables of this name, which may hold stars; and tells how many there were. */
    public int clear(String name) {
        Predicate<String> named = Rules.anyOf(List.of(name));
        Predicate<Fill> affected = fill -> fill.plan.tables.stream().anyMatch(named);
        int dropped = (int) good().stream().map(Entry::fill).filter(affected).count();
        if (name.equals("*")) {
            newHold().addEverything().release();
        }
        // Queries that are running may have read what the operator wants gone.
        unended.stream().filter(affected).forEach(Fill::abandon);
        entries.asMap().values().removeIf(entry -> affected.test(entry.fill()));
        return dropped;
    }

    /** Its counters, and at most this many kinds of statement. */
    public CacheStatus status(int mostStatements) {
        entries.cleanUp();
        Feed current = feed;
        return new CacheStatus(
                entries.estimatedSize(),
                entries.policy().eviction().orElseThrow().weightedSize().orElseThrow(),
                capacity(),
                hits.sum(),
                misses.sum(),
                waits.sum(),
                invalidations.sum(),
                evictions.sum(),
                wantsFeed() && current != null ? current.state() : CacheStatus.NO_FEED,
                mostStatements == 0 ? List.of() : Contents.of(good(), mostStatements));
    }

    long largestAnswer() {
        return config.maxResult();
    }

    void store(Fill fill, Object answer, int bytes) {
        int weight = ENTRY_BYTES + bytes + fill.plan.fingerprint.length();
        entries.put(fill.key, new Entry(fill, answer, weight, new LongAdder()));
    }

    void onEnded(Fill fill) {
        fills.remove(fill.key, fill);
        unended.remove(fill);
    }

    void countInvalidation() {
        invalidations.increment();
    }

    private List<Entry> good() {
        return entries.asMap().values().stream()
                .filter(entry -> entry.fill().isGood())
                .toList();
    }

    /** Whatever the file says, the cache must not be what exhausts the heap. */
    private long capacity() {
        return Math.min(config.size(), Runtime.getRuntime().maxMemory() / 4);
    }

    /** The time counts from the start of the query, which is the age of what it saw. */
    private static Duration timeLeft(Fill fill) {
        Duration left = fill.plan.ttl.minusNanos(System.nanoTime() - fill.beganNanos);
        return left.isNegative() ? Duration.ZERO : left;
    }
}
