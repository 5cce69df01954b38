package sqlrelay.federation.shard.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Keeps statements on several shards apart from the moment in which a commit is visible on some shards and not on others.
 * Passes are admitted in their order of arrival. Any thread may call it, and futures complete on any thread.
 */
public final class Fence {
    /** Stands for every table. */
    public static final Set<Long> ALL = Set.of(0L);

    private static final long TICK_MILLIS = 10;
    private static final Duration WRITER_TURN = Duration.ofSeconds(1);

    public enum Kind {
        READER,
        /** Writers take turns, since two that lock the same rows on shards in parallel would deadlock. */
        WRITER,
        COMMIT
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

        /** Completes for a reader, before a commit that has run out of patience with it is admitted. */
        public CompletableFuture<Void> overtaken() {
            return overtaking;
        }

        /** For how long a commit has been waiting for it. */
        public Duration delayCaused() {
            synchronized (Fence.this) {
                return passes.stream()
                        .filter(other -> !other.isAdmitted && other.clashes(this))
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
            change(() -> passes.remove(this));
            leaving.complete(null);
        }

        private boolean clashes(Pass other) {
            boolean byKind = kind == Kind.WRITER ? other.kind == kind : other.kind != kind && other.kind != Kind.WRITER;
            return byKind
                    && !owner.equals(other.owner)
                    && (tables.containsAll(ALL)
                            || other.tables.containsAll(ALL)
                            || !Collections.disjoint(tables, other.tables));
        }
    }

    private final List<Pass> passes = new ArrayList<>();
    private final Supplier<Duration> patience;
    private volatile List<Pass> committing = List.of();
    private boolean isTicking;

    /** @param patience how long a commit waits for a reader */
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
            for (Pass pass : passes) {
                if (!pass.isAdmitted && passes.stream().noneMatch(other -> blocks(other, pass, now))) {
                    passes.stream()
                            .filter(other -> other.isAdmitted && other.kind == Kind.READER && other.clashes(pass))
                            .forEach(reader -> due.add(reader.overtaking));
                    pass.isAdmitted = true;
                    pass.admittedAt = now;
                    due.add(pass.admission);
                }
            }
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

    private boolean blocks(Pass other, Pass waiter, long now) {
        if (!other.clashes(waiter)) {
            return false;
        }
        if (!other.isAdmitted) {
            // What stands in line may be waiting for the owner's earlier pass.
            return passes.indexOf(other) < passes.indexOf(waiter)
                    && passes.stream()
                            .noneMatch(
                                    own -> own.isAdmitted && own.kind == waiter.kind && own.owner.equals(waiter.owner));
        }
        return switch (other.kind) {
            case COMMIT -> true;
            case WRITER -> now - other.admittedAt < WRITER_TURN.toNanos();
            case READER ->
                !other.overtaking.isDone()
                        && (patience.get().isZero()
                                || now - waiter.arrivedAt < patience.get().toNanos());
        };
    }
}
