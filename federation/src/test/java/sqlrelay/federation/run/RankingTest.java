package sqlrelay.federation.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RankingTest {
    @TempDir
    Path parent;

    /** The judge ignores letter case, so that different values tie. */
    @Test
    void lotsOfAnySizeGiveTheRanksThatOneWould() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            Ranking.Lot lot = new Ranking.Lot(1 + random.nextInt(40), 1 + random.nextInt(300));
            List<String> values = new ArrayList<>();
            for (int count = random.nextInt(400); count > 0; count--) {
                String word = Integer.toString(random.nextInt(500), 36).repeat(random.nextInt(30) == 0 ? 99 : 1);
                values.add(random.nextBoolean() ? word : word.toUpperCase(Locale.ROOT));
            }
            if (round % 3 == 0) {
                Collections.sort(values);
            }
            try (Ranks ranks = new Ranks(new SpillFolder(parent, 0))) {
                assertThat(values.stream().map(ranks::rankOf)).allMatch(rank -> rank == Ranks.UNRANKED);
                Ranking.rankAll(ranks, lot, shown -> {
                    assertThat(shown.size()).isLessThanOrEqualTo(2 * lot.values());
                    return denseRanks(shown);
                });
                assertThat(values.stream().mapToInt(ranks::rankOf).toArray()).isEqualTo(denseRanks(values));
            }
        }
    }

    @Test
    void manyValuesSpillWithinTheLimitAndLeaveNothing() {
        SpillFolder folder = new SpillFolder(parent, 12);
        List<String> values = IntStream.range(0, 60_000)
                .mapToObj(at -> at % 10_000 == 0 ? at + "é".repeat(40_000) : "é" + at * 7919 % 60_000)
                .toList();
        try (Ranks ranks = new Ranks(folder)) {
            values.forEach(ranks::rankOf);
            Ranking.rankAll(ranks, Ranking.Lot.USUAL, RankingTest::denseRanks);
            assertThat(values.stream().mapToInt(ranks::rankOf).toArray()).isEqualTo(denseRanks(values));
            assertThat(folder.bytes()).isPositive();
            assertThatThrownBy(() -> ranks.rankOf("x".repeat(12 << 20))).hasMessageContaining("no more room to spill");
        }
        assertThat(folder.path()).isEmptyDirectory();
    }

    private static int[] denseRanks(List<String> values) {
        List<String> folded =
                values.stream().map(value -> value.toLowerCase(Locale.ROOT)).toList();
        List<String> sorted = folded.stream().distinct().sorted().toList();
        return folded.stream()
                .mapToInt(value -> Collections.binarySearch(sorted, value) + 1)
                .toArray();
    }
}
