package sqlrelay.federation.shard.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Keeps statements on several shards apart from the commits that would show them a state that no one server could have.
 * Passes are admitted in their order of arrival. Any thread may call it, and futures complete on any thread.
 */
public final class Fence {
    /** Stands for every table. */
    public static final Set<Long> ALL = Set.of(0L);

    /** Stands for the tables that the first shard alone has, which its functions and triggers may use unseen. */
    public static final long UNLISTED = -1;

    private static final long TICK_MILLIS = 10;
    private static final Duration WRITER_TURN = Duration.ofSeconds(1);
    private static final Duration STUCK_AFTER = Duration.ofMillis(100);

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
        /** Writers take turns, since two that lock the same rows on shards in parallel would deadlock. */
        WRITER,
        /** A commit that moves rows between shards. A writer that is under way would find them on neither. */
        MOVE,
        /** On several shards. */
        COMMIT,
        /** A commit on one shard, or a whole write outside a transaction. */
        LONE_COMMIT;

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
            change(() -> {
                if (!loneCommits.remove(this)) {
                    passes.remove(this);
                }
            });
            leaving.complete(null);
        }

        private boolean mustAvoid(Pass other) {
            boolean byKind =
                    switch (kind) {
                        case READER, SNAPSHOT -> other.kind == Kind.COMMIT;
                        case REREADER -> other.kind == Kind.COMMIT || other.kind == Kind.LONE_COMMIT;
                        case WRITER -> other.kind == Kind.WRITER || other.kind == Kind.MOVE;
                        case MOVE -> other.kind == Kind.WRITER;
                        case COMMIT -> other.kind.reads();
                        case LONE_COMMIT ->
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

    /** In their order of arrival, without the admitted lone commits, which may be many and concern few. */
    private final List<Pass> passes = new ArrayList<>();

    private final Set<Pass> loneCommits = new HashSet<>();
    private final Supplier<Duration> patience;
    private volatile List<Pass> committing = List.of();
    private boolean isTicking;

    /** @param patience how long a commit waits for a reader, and a reader for a lone commit; zero for ever */
    Fence(Supplier<Duration> patience) {
        this.patience = patience;
    }

    public Pass enter(Kind kind, Set<Long> tables, Object owner) {
        Pass pass = new Pass(kind, tables, owner);
        change(() -> passes.add(pass));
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
        return CompletableFuture.allOf(
                committing.stream().map(pass -> pass.leaving).toArray(CompletableFuture[]::new));
    }

    private void change(Runnable change) {
        List<CompletableFuture<Void>> due = new ArrayList<>();
        synchronized (this) {
            change.run();
            long now = System.nanoTime();
            Set<Pass> asides = new HashSet<>();
            for (Pass pass : passes) {
                if (!pass.isAdmitted) {
                    consider(pass, now, asides, due);
                }
            }
            passes.removeIf(loneCommits::contains);
            committing = passes.stream()
                    .filter(pass -> pass.isAdmitted && pass.kind == Kind.COMMIT)
                    .toList();
            if (!isTicking && passes.stream().anyMatch(pass -> !pass.isAdmitted)) {
                isTicking = true;
                CompletableFuture.delayedExecutor(TICK_MILLIS, TimeUnit.MILLISECONDS, Runnable::run)
                        .execute(() -> change(() -> isTicking = false));
            }
        }
        due.forEach(future -> future.complete(null));
    }

    /**
     * @param asides those that wait without holding up the line
     * @param due gets the futures to complete
     */
    private void consider(Pass waiter, long now, Set<Pass> asides, List<CompletableFuture<Void>> due) {
        Optional<Long> longestWrite = waiter.kind == Kind.REREADER
                ? loneCommits.stream()
                        .filter(waiter::mustAvoid)
                        .map(write -> now - write.admittedAt)
                        .max(Long::compare)
                : Optional.empty();
        if (longestWrite.isPresent() && isPatient(waiter, now)) {
            // That write may be waiting for the locks of a commit that would stand in line behind this.
            if (longestWrite.get() > STUCK_AFTER.toNanos()) {
                asides.add(waiter);
            }
            return;
        }
        if (passes.stream().anyMatch(other -> !asides.contains(other) && blocks(other, waiter, now))) {
            return;
        }
        if (longestWrite.isPresent()) {
            due.add(waiter.overtaking);
        }
        passes.stream()
                .filter(other -> other.isAdmitted && other.kind != waiter.kind && waiter.mustAvoid(other))
                .forEach(passed -> due.add(passed.overtaking));
        waiter.isAdmitted = true;
        waiter.admittedAt = now;
        due.add(waiter.admission);
        if (waiter.kind == Kind.LONE_COMMIT) {
            loneCommits.add(waiter);
        }
    }

    private boolean blocks(Pass other, Pass waiter, long now) {
        if (!waiter.mustAvoid(other)) {
            return false;
        }
        if (!other.isAdmitted) {
            // What stands in line may be waiting for the owner's earlier pass.
            return passes.indexOf(other) < passes.indexOf(waiter)
                    && passes.stream()
                            .noneMatch(own -> own.isAdmitted
                                    && (own.kind == waiter.kind || (own.kind.reads() && waiter.kind.reads()))
                                    && own.owner.equals(waiter.owner));
        }
        return switch (other.kind) {
            case MOVE, COMMIT, LONE_COMMIT -> true;
            case WRITER ->
                now - (waiter.kind == Kind.MOVE ? waiter.arrivedAt : other.admittedAt) < WRITER_TURN.toNanos();
            case SNAPSHOT, READER, REREADER -> !other.overtaking.isDone() && isPatient(waiter, now);
        };
    }

    private boolean isPatient(Pass waiter, long now) {
        return patience.get().isZero()
                || now - waiter.arrivedAt < patience.get().toNanos();
    }
}
