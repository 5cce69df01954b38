package sqlrelay.federation.shard.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Keeps statements on several shards apart from the commits that would show them a state that no one server could have.
 * Any thread may call it, and futures complete on any thread.
 *
 * <p>Passes that must avoid each other are admitted in their order of arrival, except where that order could deadlock: an
 * owner that is inside already goes first, and a {@link Kind#REREADER} lets some by, as {@link #awaitsLone} says.
 */
public final class Fence {
    /** Stands for every table. */
    public static final Set<Long> ALL = Set.of(0L);

    /** Stands for the tables that the first shard alone has, which its functions and triggers may use unseen. */
    public static final long UNLISTED = -1;

    private static final long TICK_MILLIS = 10;
    private static final Duration WRITER_TURN = Duration.ofSeconds(1);
    private static final Duration FIRST_HOLD = Duration.ofMillis(100);

    public enum Kind {
        /** A statement that reads each shard once. */
        READER,
        /**
         * The taking of a transaction's snapshots. A lone commit that arrives meanwhile waits, since it may be the sequel of
         * one that a snapshot has just missed.
         */
        SNAPSHOT,
        /** A statement that reads a shard again, and must find it unchanged. */
        REREADER,
        /** A writer that has no connections yet. Were it to wait for its turn with them, a queue of writers would fill the pools. */
        NEWCOMER,
        /** Writers take turns, since two that lock the same rows on shards in parallel would deadlock. */
        WRITER,
        /** A commit that moves rows between shards. A writer that is under way would find them on neither. */
        MOVE,
        /** On several shards. */
        COMMIT,
        /** On one shard. */
        LONE_COMMIT,
        /** A whole write on one shard, outside a transaction. */
        LONE_WRITE;

        boolean isLone() {
            return this == LONE_COMMIT || this == LONE_WRITE;
        }

        boolean reads() {
            return this == READER || this == SNAPSHOT || this == REREADER;
        }
    }

    public final class Pass implements AutoCloseable {
        private final Kind kind;
        private final Set<Long> tables;
        private final Object owner;
        private final long arrivedAt = System.nanoTime();
        private final CompletableFuture<Void> admission = new CompletableFuture<>();
        private final CompletableFuture<Void> overtaking = new CompletableFuture<>();
        private final CompletableFuture<Void> leaving = new CompletableFuture<>();
        private boolean isAdmitted;
        private long admittedAt;

        // Of a rereader that waits.
        private long hold = FIRST_HOLD.toNanos();
        private long holdEnd = arrivedAt + hold;
        private boolean letsCommitsBy;
        private boolean letsAllBy;

        private Pass(Kind kind, Set<Long> tables, Object owner) {
            this.kind = kind;
            this.tables = tables;
            this.owner = owner;
        }

        public CompletableFuture<Void> admitted() {
            return admission;
        }

        /** Completes for a statement, before it and a commit are both admitted because one has run out of patience. */
        public CompletableFuture<Void> overtaken() {
            return overtaking;
        }

        /** For how long a commit has been waiting for it. */
        public Duration delayCaused() {
            synchronized (Fence.this) {
                return passes.stream()
                        .filter(other -> !other.isAdmitted && other.mustAvoid(this))
                        .findFirst()
                        .map(commit -> Duration.ofNanos(System.nanoTime() - commit.arrivedAt))
                        .orElse(Duration.ZERO);
            }
        }

        /** Has commits overtake it now, unless it has been closed. */
        public void giveWay() {
            change(() -> {
                if (passes.contains(this)) {
                    overtaking.complete(null);
                }
            });
        }

        @Override
        public void close() {
            synchronized (Fence.this) {
                if (lone.remove(this) && !isRereaderWaiting) {
                    return;
                }
            }
            change(() -> {
                passes.remove(this);
                lone.remove(this); // Another thread may have admitted it just now.
            });
            leaving.complete(null);
        }

        private boolean mustAvoid(Pass other) {
            boolean byKind =
                    switch (kind) {
                        case READER, SNAPSHOT -> other.kind == Kind.COMMIT;
                        case REREADER -> other.kind == Kind.COMMIT || other.kind.isLone();
                        case WRITER -> other.kind == Kind.WRITER || other.kind == Kind.MOVE;
                        case NEWCOMER -> other.kind == Kind.NEWCOMER;
                        case MOVE -> other.kind == Kind.WRITER;
                        case COMMIT -> other.kind.reads();
                        case LONE_COMMIT, LONE_WRITE ->
                            other.kind == Kind.REREADER
                                    || (other.kind == Kind.SNAPSHOT
                                            && other.isAdmitted
                                            && other.admittedAt - arrivedAt <= 0);
                    };
            return byKind
                    && !owner.equals(other.owner)
                    && (tables.containsAll(ALL)
                            || other.tables.containsAll(ALL)
                            || !Collections.disjoint(tables, other.tables));
        }
    }

    /** In their order of arrival, without the lone ones that are admitted, which may be many and concern few. */
    private final List<Pass> passes = new ArrayList<>();

    private final Set<Pass> lone = new HashSet<>();
    private final Supplier<Duration> patience;
    private volatile List<Pass> committing = List.of();

    /** No other kind waits for a lone pass. */
    private boolean isRereaderWaiting;

    private boolean isTicking;

    /** @param patience how long a commit waits for a reader, and a rereader for a lone pass; zero for ever */
    Fence(Supplier<Duration> patience) {
        this.patience = patience;
    }

    public Pass enter(Kind kind, Set<Long> tables, Object owner) {
        Pass pass = new Pass(kind, tables, owner);
        if (!kind.isLone() || !admitAtOnce(pass)) {
            change(() -> passes.add(pass));
        }
        return pass;
    }

    public boolean isCalm() {
        return committing.isEmpty();
    }

    /**
     * Completes when the commits now under way have ended. That is all that a statement on one shard needs: whatever its
     * client has seen on another shard is then there too.
     */
    public CompletableFuture<Void> calm() {
        return isCalm()
                ? CompletableFuture.completedFuture(null)
                : CompletableFuture.allOf(
                        committing.stream().map(pass -> pass.leaving).toArray(CompletableFuture[]::new));
    }

    /** The way of nearly every keyed write. */
    private synchronized boolean admitAtOnce(Pass pass) {
        for (Pass other : passes) {
            if (pass.mustAvoid(other)) {
                return false;
            }
        }
        pass.isAdmitted = true;
        pass.admittedAt = pass.arrivedAt;
        pass.admission.complete(null); // Nothing depends on it yet.
        return lone.add(pass);
    }

    private void change(Runnable change) {
        List<CompletableFuture<Void>> due = new ArrayList<>();
        synchronized (this) {
            change.run();
            long now = System.nanoTime();
            List<Pass> commits = new ArrayList<>();
            boolean isAnyWaiting = false;
            isRereaderWaiting = false;
            for (Pass pass : passes) {
                if (!pass.isAdmitted) {
                    consider(pass, now, due);
                    isAnyWaiting |= !pass.isAdmitted;
                    isRereaderWaiting |= !pass.isAdmitted && pass.kind == Kind.REREADER;
                }
                if (pass.isAdmitted && pass.kind == Kind.COMMIT) {
                    commits.add(pass);
                }
            }
            committing = commits;
            passes.removeIf(pass -> pass.isAdmitted && pass.kind.isLone());
            if (isAnyWaiting && !isTicking) {
                isTicking = true;
                CompletableFuture.delayedExecutor(TICK_MILLIS, TimeUnit.MILLISECONDS, Runnable::run)
                        .execute(() -> change(() -> isTicking = false));
            }
        }
        due.forEach(future -> future.complete(null));
    }

    /** @param due gets the futures to complete */
    private void consider(Pass waiter, long now, List<CompletableFuture<Void>> due) {
        boolean meetsLone = waiter.kind == Kind.REREADER && awaitsLone(waiter, now);
        if ((meetsLone && isPatient(waiter, now)) || passes.stream().anyMatch(other -> blocks(other, waiter, now))) {
            return;
        }
        if (meetsLone) {
            due.add(waiter.overtaking);
        }
        passes.stream()
                .filter(other -> other.isAdmitted && other.kind != waiter.kind && waiter.mustAvoid(other))
                .forEach(passed -> due.add(passed.overtaking));
        waiter.isAdmitted = true;
        waiter.admittedAt = now;
        due.add(waiter.admission);
        if (waiter.kind.isLone()) {
            lone.add(waiter);
        }
    }

    /**
     * Whether lone passes are inside that a rereader must wait for. A write among them may be waiting for the locks of a
     * transaction, so commits go by until the writes have ended. If they are not all out when its hold on the line ends,
     * everything goes by until they are. It then holds the line twice as long, so no stream of them starves it.
     */
    private boolean awaitsLone(Pass rereader, long now) {
        List<Pass> awaited = lone.stream().filter(rereader::mustAvoid).toList();
        boolean isHoldOver = now - rereader.holdEnd > 0;
        rereader.letsCommitsBy = awaited.stream().anyMatch(pass -> pass.kind == Kind.LONE_WRITE);
        rereader.letsAllBy = isHoldOver && awaited.stream().anyMatch(pass -> pass.admittedAt - rereader.holdEnd <= 0);
        if (isHoldOver && !rereader.letsAllBy && !awaited.isEmpty()) {
            rereader.hold *= 2;
            rereader.holdEnd = now + rereader.hold;
        }
        return !awaited.isEmpty();
    }

    private boolean blocks(Pass other, Pass waiter, long now) {
        if (!waiter.mustAvoid(other)) {
            return false;
        }
        if (!other.isAdmitted) {
            boolean isLetBy = other.letsAllBy || (other.letsCommitsBy && waiter.kind != Kind.LONE_WRITE);
            // What stands in line may be waiting for the owner's earlier pass.
            return !isLetBy
                    && passes.indexOf(other) < passes.indexOf(waiter)
                    && passes.stream()
                            .noneMatch(own -> own.isAdmitted
                                    && (own.kind == waiter.kind || (own.kind.reads() && waiter.kind.reads()))
                                    && own.owner.equals(waiter.owner));
        }
        return switch (other.kind) {
            case MOVE, COMMIT, LONE_COMMIT, LONE_WRITE -> true;
            case NEWCOMER, WRITER ->
                now - (waiter.kind == Kind.MOVE ? waiter.arrivedAt : other.admittedAt) < WRITER_TURN.toNanos();
            case SNAPSHOT, READER, REREADER -> !other.overtaking.isDone() && isPatient(waiter, now);
        };
    }

    private boolean isPatient(Pass waiter, long now) {
        return patience.get().isZero()
                || now - waiter.arrivedAt < patience.get().toNanos();
    }
}
