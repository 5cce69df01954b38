package sqlrelay.federation.shard.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.federation.shard.cluster.Fence.Kind.COMMIT;
import static sqlrelay.federation.shard.cluster.Fence.Kind.LONE_COMMIT;
import static sqlrelay.federation.shard.cluster.Fence.Kind.READER;
import static sqlrelay.federation.shard.cluster.Fence.Kind.REREADER;
import static sqlrelay.federation.shard.cluster.Fence.Kind.SNAPSHOT;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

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
    void rereaderLetsCommitsByWhileTheWriteThatItWaitsForIsStuck() {
        Fence.Pass stuck = enter(LONE_COMMIT, 1);
        Fence.Pass rereader = enter(REREADER, 1);
        Fence.Pass blocker = enter(COMMIT, 1);

        blocker.admitted().join();
        blocker.close();
        assertThat(rereader.admitted()).isNotDone();
        stuck.close();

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
                        .noneMatch(other ->
                                other.kind == COMMIT || (other.kind == LONE_COMMIT && reader.kind == REREADER));
            }
            if (step < 3000 && random.nextInt(12) >= open.size()) {
                Fence.Kind kind =
                        List.of(READER, SNAPSHOT, REREADER, COMMIT, LONE_COMMIT).get(random.nextInt(5));
                int table = 1 + random.nextInt(2);
                open.add(new Entry(kind, table, enter(kind, table)));
            } else {
                Entry leaving = admitted.get(random.nextInt(admitted.size()));
                open.remove(leaving);
                leaving.pass.close();
            }
        }
    }

    private Fence.Pass enter(Fence.Kind kind, long table) {
        return fence.enter(kind, Set.of(table), new Object());
    }
}
