package sqlrelay.daemons.sharing.session;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.cache.CacheSlot;
import sqlrelay.daemons.cache.ResultCache;
import sqlrelay.daemons.cache.Writes;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.sharing.watch.CatalogWatch;
import sqlrelay.daemons.sharing.watch.CatalogWatch.Knowledge;

/**
 * What a client's statements may have left on its connection and nobody has looked at yet.
 *
 * <p>A statement whose facts came from a catalog that may be out of date is in doubt. The client keeps its connection
 * until the catalog has been read again and the statement judged by that.
 */
public final class Traces {
    private static final long MOST_DOUBTFUL_BYTES = 8 << 20;
    private static final String OWN_BRANCH = "'sqlrelay";
    private static final Set<Effect> PROBED = EnumSet.of(
            Effect.SETS,
            Effect.RESETS,
            Effect.TEMPORARY_OBJECTS,
            Effect.SESSION_LOCKS,
            Effect.HELD_CURSORS,
            Effect.LISTENS);

    private final Set<Effect> effects = EnumSet.noneOf(Effect.class);
    private Set<String> settings = Set.of();
    private Set<Long> sequences = Set.of();
    private Map<Facts, Supplier<Facts>> doubts = Map.of();
    private long doubtfulBytes;
    private int judgementsAwaited;
    private boolean tablesHeld;
    private boolean everDirty;
    private boolean awaitsOutcome;
    private String opaqueReason = "";
    private final CatalogWatch<?> catalog;
    private final CacheSlot caching;
    private @Nullable Writes writes;

    /** Whether this transaction began while there was no cache. */
    private boolean unwatched;

    private boolean everUnwatched;

    Traces(CatalogWatch<?> catalog, CacheSlot caching) {
        this.catalog = catalog;
        this.caching = caching;
    }

    /**
     * Notes a statement that is being sent to run.
     *
     * @param again classifies its text by the catalog as it is then
     */
    public void note(Facts facts, Knowledge<?> knowledge, int textLength, Supplier<Facts> again) {
        watchWrites();
        if (writes != null) {
            writes.note(facts, () -> knowledge.current() && catalog.knowledge().epoch() == knowledge.epoch());
        }
        awaitsOutcome = facts.reach().prepares().startsWith(OWN_BRANCH);
        boolean doubtful = !knowledge.current() || has(Effect.CHANGES_CATALOG) || facts.has(Effect.UNKNOWN_NAMES);
        if (doubtful && facts.mayNameObjects() && opaqueReason.isEmpty() && !doubts.containsKey(facts)) {
            doubt(facts, again);
            everDirty = true;
            doubtfulBytes += doubts.size() == 1 ? 0 : textLength;
            if (doubtfulBytes > MOST_DOUBTFUL_BYTES) {
                setOpaque("it ran more SQL on a changing catalog than the relay can check");
            }
        }
        add(facts);
    }

    /** Notes a request that is being sent to run, and that can't be classified. */
    public void noteUnreadable(String reason) {
        watchWrites();
        setOpaque(reason);
        if (writes != null) {
            writes.noteUnknown();
        }
    }

    /** The server can commit nothing more of what was noted, so the tables that it wrote may be cached again. */
    void endWrites() {
        if (writes != null) {
            writes.onEnded();
        } else if (unwatched) {
            unwatched = false;
            caching.endUnwatched();
        }
    }

    /** The connection needs a reset if its client leaves, whatever its statements did. */
    public void markDirty() {
        everDirty = true;
    }

    public void noteSetting(String name) {
        settings = with(settings, Set.of(name));
    }

    public void setOpaque(String reason) {
        if (opaqueReason.isEmpty()) {
            opaqueReason = reason;
            doubts = Map.of();
        }
    }

    /** Why nothing can be said of the connection's state, or empty. */
    public String opaqueReason() {
        return opaqueReason;
    }

    public boolean has(Effect effect) {
        return effects.contains(effect);
    }

    public boolean take(Effect effect) {
        return effects.remove(effect);
    }

    /**
     * Whether the last statement prepared a part of the relay's own two-phase commit. Its outcome must not queue for a
     * connection behind statements that wait for its locks.
     */
    public boolean awaitsOutcome() {
        return awaitsOutcome;
    }

    public boolean hasEffects() {
        return !effects.isEmpty();
    }

    /** All that is known has been dealt with. */
    public void clearEffects() {
        effects.clear();
        settings = Set.of();
        sequences = Set.of();
    }

    public boolean needsProbe() {
        return !effects.isEmpty() && !Collections.disjoint(effects, PROBED);
    }

    /** Whether the end of the transaction needs nothing but, perhaps, a reading of sequence values. */
    public boolean isPlain() {
        return !needsProbe() && !has(Effect.NOTIFIES) && !has(Effect.CHANGES_CATALOG) && doubts.isEmpty();
    }

    /** Whether the connection has held more than a transaction's work at any time. */
    public boolean wasEverDirty() {
        return everDirty;
    }

    public boolean isInDoubt() {
        return !doubts.isEmpty() || judgementsAwaited > 0;
    }

    public Set<String> settings() {
        return settings;
    }

    public void onProbed() {
        effects.removeAll(PROBED);
        settings = Set.of();
    }

    public Set<Long> sequences() {
        return sequences;
    }

    public void onSequencesRead() {
        effects.remove(Effect.DRAWS_UNNAMED_SEQUENCES);
        sequences = Set.of();
    }

    /** Has the statements in doubt judged by a fresh catalog, and then runs the task. Call it between transactions. */
    void judgeDoubts(Executor loop, Runnable done) {
        if (doubts.isEmpty() || judgementsAwaited > 0) {
            return;
        }
        List<Supplier<Facts>> judged = new ArrayList<>(doubts.values());
        doubts = Map.of();
        doubtfulBytes = 0;
        judgementsAwaited++;
        (tablesHeld ? catalog.nextReading() : catalog.reread())
                .thenRunAsync(
                        () -> {
                            judgementsAwaited--;
                            tablesHeld = false;
                            boolean changedCatalog = has(Effect.CHANGES_CATALOG);
                            judged.forEach(this::judge);
                            if (!changedCatalog) {
                                effects.remove(Effect.CHANGES_CATALOG); // That is why it was read.
                            }
                            done.run();
                        },
                        loop);
    }

    /** A statement stays in doubt for as long as DDL keeps one of its tables from being read. */
    private void judge(Supplier<Facts> again) {
        Facts facts = again.get();
        if (facts.has(Effect.HELD_TABLES)) {
            tablesHeld = true;
            doubt(facts, again);
        } else {
            add(facts);
        }
    }

    private void doubt(Facts facts, Supplier<Facts> again) {
        doubts = doubts.isEmpty() ? new IdentityHashMap<>() : doubts;
        doubts.put(facts, again);
    }

    private void watchWrites() {
        if (writes != null || unwatched) {
            return;
        }
        ResultCache cache = caching.beginTransaction();
        if (cache == null) {
            unwatched = true;
            everUnwatched = true;
            return;
        }
        writes = new Writes(cache);
        if (everUnwatched && everDirty) {
            writes.suspectHiddenObjects();
        }
    }

    private void add(Facts facts) {
        if (facts.effects().isEmpty()) {
            return;
        }
        everDirty = true;
        effects.addAll(facts.effects());
        settings = with(settings, facts.settings());
        sequences = with(sequences, facts.sequences());
        if (facts.has(Effect.OPAQUE)) {
            setOpaque(facts.opaqueReason());
        }
    }

    private static <T> Set<T> with(Set<T> known, Set<T> more) {
        if (known.containsAll(more)) {
            return known;
        }
        Set<T> all = new HashSet<>(known);
        all.addAll(more);
        return all;
    }
}
