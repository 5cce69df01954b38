package sqlrelay.federation.shard.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.federation.shard.cluster.Fence.Kind.COMMIT;
import static sqlrelay.federation.shard.cluster.Fence.Kind.LONE_COMMIT;
import static sqlrelay.federation.shard.cluster.Fence.Kind.LONE_WRITE;
import static sqlrelay.federation.shard.cluster.Fence.Kind.READER;
import static sqlrelay.federation.shard.cluster.Fence.Kind.REREADER;
import static sqlrelay.federation.shard.cluster.Fence.Kind.SNAPSHOT;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FenceTest {
    private Duration patience = Duration.ZERO;
    private final Fence fence = new Fence(() -> patience);

    @Test
    void loneCommitWaitsOnlyForSnapshotsThatWereBeingTakenWhenItCame() {
        enter(READER, 1);
        Fence.Pass earlier = enter(SNAPSHOT, 1);
        Fence.Pass commit = enter(LONE_COMMIT, 1);
        assertThat(commit.admitted()).isNotDone();
        assertThat(enter(LONE_COMMIT, 2).admitted()).isDone();
        Fence.Pass later = enter(SNAPSHOT, 1);
        assertThat(later.admitted()).isDone();

        earlier.close();

        assertThat(commit.admitted()).isDone();
        assertThat(later.overtaken()).isNotDone();
    }

    @Test
    void rereaderLetsCommitsByAtOnceWhileItWaitsForAWrite() {
        Fence.Pass write = enter(LONE_WRITE, 1);
        Fence.Pass rereader = enter(REREADER, 1);
        Fence.Pass blocker = enter(COMMIT, 1);
        assertThat(blocker.admitted()).isDone();

        write.close();
        Fence.Pass later = enter(LONE_COMMIT, 1);
        blocker.close();

        assertThat(rereader.admitted()).isDone();
        assertThat(rereader.overtaken()).isNotDone();
        assertThat(later.admitted()).isNotDone();
    }

    @ParameterizedTest
    @EnumSource(names = {"LONE_COMMIT", "LONE_WRITE"})
    void rereaderLetsAllByWhileOneIsStuckAndThenHoldsTheLineForLonger(Fence.Kind kind) {
        Fence.Pass stuck = enter(kind, 1);
        Fence.Pass rereader = enter(REREADER, 1);
        Fence.Pass second = enter(kind, 1);
        second.admitted().join();
        long start = System.nanoTime();
        stuck.close();

        Fence.Pass third = enter(kind, 1);
        third.admitted().join();
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(200));
        second.close();
        third.close();

        assertThat(rereader.admitted()).isDone();
        assertThat(rereader.overtaken()).isNotDone();
    }

    @Test
    void rereaderFailsWhicheverSideRunsOutOfPatience() {
        patience = Duration.ofMillis(1);
        Fence.Pass first = enter(REREADER, 1);
        enter(LONE_COMMIT, 1).admitted().join();
        assertThat(first.overtaken()).isDone();

        Fence.Pass second = enter(REREADER, 1);
        second.admitted().join();
        assertThat(second.overtaken()).isDone();
    }

    @Test
    void inAnyOrderNoReaderMeetsACommitThatItMustNotAndAllGetThrough() {
        record Entry(Fence.Kind kind, int table, Fence.Pass pass) {}
        Random random = new Random(1);
        List<Entry> open = new ArrayList<>();
        for (int step = 0; step < 3000 || !open.isEmpty(); step++) {
            List<Entry> admitted =
                    open.stream().filter(each -> each.pass.admitted().isDone()).toList();
            assertThat(admitted.isEmpty()).isEqualTo(open.isEmpty());
            for (Entry reader : admitted) {
                assertThat(admitted)
                        .filteredOn(other -> reader.kind.reads() && other.table == reader.table)
                        .noneMatch(other -> other.kind == COMMIT || (other.kind.isLone() && reader.kind == REREADER));
            }
            if (step < 3000 && random.nextInt(12) >= open.size()) {
                Fence.Kind kind = List.of(READER, SNAPSHOT, REREADER, COMMIT, LONE_COMMIT, LONE_WRITE)
                        .get(random.nextInt(6));
                int table = 1 + random.nextInt(2);
                open.add(new Entry(kind, table, enter(kind, table)));
            } else {
                Entry leaving = admitted.get(random.nextInt(admitted.size()));
                open.remove(leaving);
                leaving.pass.close();
            }
        }
    }

    @Test
    void writeThatLeavesJustAsItIsAdmittedHoldsNobodyUp() {
        for (int round = 0; round < 5000; round++) {
            Fence.Pass rereader = enter(REREADER, 1);
            assertThat(rereader.admitted()).as("round %d", round).isDone();
            Fence.Pass write = enter(LONE_WRITE, 1);
            Phaser ready = new Phaser(2);
            Consumer<Fence.Pass> closeTogether = pass -> {
                ready.arriveAndAwaitAdvance();
                pass.close();
            };
            CompletableFuture<Void> other = CompletableFuture.runAsync(() -> closeTogether.accept(rereader));
            closeTogether.accept(write);
            other.join();
        }
    }

    private Fence.Pass enter(Fence.Kind kind, long table) {
        return fence.enter(kind, Set.of(table), new Object());
    }
}
