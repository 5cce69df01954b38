package sqlrelay.daemons.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.pool.Standing.Role.PEER;
import static sqlrelay.daemons.pool.Standing.Role.PRIMARY;
import static sqlrelay.daemons.pool.Standing.Role.READ_ONLY;
import static sqlrelay.daemons.pool.Standing.Role.REPLICA;
import static sqlrelay.daemons.pool.Standing.Role.SUPERSEDED;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import sqlrelay.daemons.pool.Standing.Role;
import sqlrelay.daemons.topology.Report.Descent;
import sqlrelay.daemons.topology.Report.Upstream;

class RolesTest {
    private static final @Nullable Report DOWN = null;

    private Roles roles = new Roles(Map.of());
    private long now;

    @Test
    void writableServersArePeersUnlessOneHasALaterTimeline() {
        assertThat(review(postgres(false, "a", 1), postgres(false, "a", 1), postgres(false, "b", 2)))
                .containsOnly(PEER);
        assertThat(review(postgres(false, "a", 1), postgres(false, "a", 2), postgres(false, "b", 2)))
                .containsExactly(SUPERSEDED, PEER, PEER);
    }

    @Test
    void aStandbysTimelineGivesAnOldPrimaryAway() {
        assertThat(review(postgres(false, "a", 1), DOWN, postgres(true, "a", 2)).get(0))
                .isEqualTo(SUPERSEDED);
    }

    @Test
    void ofTwoStandbysPromotedToOneTimelineTheFirstStays() {
        review(postgres(false, "a", 1), postgres(true, "a", 1), postgres(true, "a", 1));
        review(DOWN, postgres(true, "a", 1), postgres(false, "a", 2));
        assertThat(review(DOWN, postgres(false, "a", 2), postgres(false, "a", 2)))
                .containsExactly(SUPERSEDED, SUPERSEDED, PRIMARY);
    }

    @Test
    void standbysWhosePrimaryIsDownServeNoSessions() {
        assertThat(review(DOWN, postgres(true, "a", 1)).get(1)).isEqualTo(REPLICA);
        assertThat(review(postgres(true, "a", 1), postgres(true, "a", 1))).containsOnly(READ_ONLY);
        assertThat(review(postgres(true, "a", 1), postgres(true, "a", 1), DOWN).get(1))
                .isEqualTo(READ_ONLY);
    }

    @Test
    void aWritableReplicaThatIsDetachedFromALivePrimaryIsNotPromotedThenOrLater() {
        Report primary = mysql("1", false, Upstream.NONE, "");
        Report detached = mysql("2", false, Upstream.NONE, "");
        review(primary, mysql("2", false, Upstream.RUNNING, "1"));
        assertThat(review(primary, detached)).containsExactly(PRIMARY, REPLICA);
        assertThat(review(primary, detached)).containsExactly(PRIMARY, SUPERSEDED);
        assertThat(review(DOWN, detached)).containsExactly(PRIMARY, SUPERSEDED);
    }

    @Test
    void aWritableReplicaIsPromotedByLosingItsSourceAfterThePrimaryHasGone() {
        review(mysql("1", false, Upstream.NONE, ""), mysql("2", false, Upstream.RUNNING, "1"));
        assertThat(review(DOWN, mysql("2", false, Upstream.STOPPED, "1"))).containsExactly(PRIMARY, REPLICA);
        assertThat(review(DOWN, mysql("2", false, Upstream.NONE, ""))).containsExactly(SUPERSEDED, PRIMARY);
    }

    @Test
    void aStoppedReplicaIsPromotedByBeingMadeWritable() {
        review(mysql("1", false, Upstream.NONE, ""), mysql("2", true, Upstream.RUNNING, "1"));
        assertThat(review(DOWN, mysql("2", false, Upstream.STOPPED, "1"))).containsExactly(SUPERSEDED, PRIMARY);
    }

    @Test
    void twoThatFollowEachOtherArePeersOrPrimaryAndReplica() {
        assertThat(review(mysql("1", false, Upstream.RUNNING, "2"), mysql("2", false, Upstream.RUNNING, "1")))
                .containsOnly(PEER);
        assertThat(review(mysql("1", false, Upstream.RUNNING, "2"), mysql("2", true, Upstream.RUNNING, "1")))
                .containsExactly(PRIMARY, REPLICA);
    }

    @Test
    void aSupersededServerIsThePrimaryAgainOnceItsSuccessorFollowsIt() {
        Report first = mysql("1", false, Upstream.NONE, "");
        review(first, mysql("2", true, Upstream.RUNNING, "1"));
        assertThat(review(first, mysql("2", false, Upstream.NONE, ""))).containsExactly(SUPERSEDED, PRIMARY);
        assertThat(review(first, mysql("2", true, Upstream.RUNNING, "1"))).containsExactly(PRIMARY, REPLICA);
    }

    @Test
    void aPrimaryMayBeFedFromOutside() {
        assertThat(review(mysql("1", false, Upstream.RUNNING, "9"), mysql("2", false, Upstream.RUNNING, "1")))
                .containsExactly(PRIMARY, REPLICA);
    }

    @Test
    void aPeerThatIsReadOnlyForAWhileSupersedesNobody() {
        Report first = mysql("1", false, Upstream.NONE, "");
        review(first, mysql("2", true, Upstream.NONE, ""));
        review(first, mysql("2", false, Upstream.NONE, ""));
        assertThat(review(first, mysql("2", false, Upstream.NONE, ""))).containsOnly(PEER);
        assertThat(review(first, mysql("2", true, Upstream.NONE, ""))).containsOnly(PEER);
    }

    /** Servers fail, return, are promoted and rejoin, and the relay restarts, in any order. */
    @Property(tries = 200, seed = "9")
    void onlyTheLastPromotedServerIsEverThePrimary(@ForAll long seed, @ForAll boolean hasTimelines) {
        roles = new Roles(Map.of());
        Random random = new Random(seed);
        boolean[] up = {true, true, true, true};
        boolean[] writable = {true, false, false, false};
        int[] terms = {1, 1, 1, 1};
        int primary = 0;
        for (int step = 0; step < 40; step++) {
            Report[] reports = new Report[up.length];
            for (int each = 0; each < up.length; each++) {
                Upstream upstream = writable[each] ? Upstream.NONE : Upstream.RUNNING;
                Report report = hasTimelines
                        ? postgres(!writable[each], "a", terms[each])
                        : mysql("n" + each, !writable[each], upstream, writable[each] ? "" : "n" + primary);
                reports[each] = up[each] ? report : DOWN;
            }
            List<Role> found = review(reports);
            assertThat(found).containsOnlyOnce(PRIMARY).doesNotContain(PEER, READ_ONLY);
            assertThat(found.get(primary)).isEqualTo(PRIMARY);

            int server = random.nextInt(up.length);
            int event = random.nextInt(4);
            if (event == 0) {
                up[server] = !up[server];
            } else if (event == 1) {
                roles = new Roles(roles.memories());
            } else if (event == 2 && up[server] && !writable[server]) {
                writable[server] = true;
                terms[server] = terms[primary] + 1;
                primary = server;
            } else if (event == 3 && up[server] && server != primary) {
                writable[server] = false;
                terms[server] = terms[primary];
            }
        }
    }

    private List<Role> review(@Nullable Report... reports) {
        now += 2;
        List<Roles.Sighting> sightings = new ArrayList<>();
        for (Report report : reports) {
            sightings.add(new Roles.Sighting("server" + sightings.size(), report, now - 1));
        }
        roles.review(sightings, now);
        return IntStream.range(0, reports.length)
                .mapToObj(index -> roles.roleOf("server" + index))
                .toList();
    }

    private static Report postgres(boolean standby, String system, long timeline) {
        Descent descent = new Descent(system, timeline, "", "", Map.of());
        return new Report(standby, standby ? Upstream.RUNNING : Upstream.NONE, descent, null, Map.of(), "");
    }

    private static Report mysql(String id, boolean readOnly, Upstream upstream, String source) {
        return new Report(readOnly, upstream, new Descent("", 0, id, source, Map.of()), null, Map.of(), "");
    }
}
