package sqlrelay.daemons.backend.mysql.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class GtidsTest {
    @Test
    void aMariaDbReplicaMustHaveAppliedEachDomainsLastTransaction() {
        MariaDbGtids primary = MariaDbGtids.parse("2", "0-1-7", "0-2-9,5-2-3");
        assertThat(MariaDbGtids.parse("3", "0-2-10,5-2-3", "").covers(primary)).isTrue();
        assertThat(MariaDbGtids.parse("3", "0-2-10", "").covers(primary)).isFalse();
        assertThat(MariaDbGtids.parse("3", "0-2-8,5-2-3", "0-3-20").covers(primary))
                .as("its own writes")
                .isFalse();
        assertThat(MariaDbGtids.parse("3", "0-1-12,5-2-3", "").covers(primary))
                .as("the old primary's lost writes")
                .isFalse();
        assertThat(MariaDbGtids.parse("3", "0-2-8,5-2-3", "0-2-9,5-2-3").covers(primary))
                .as("logged, and not yet committed")
                .isFalse();
        assertThat(MariaDbGtids.parse("1", "", "0-1-7").covers(MariaDbGtids.parse("2", "0-1-7", "0-1-7")))
                .as("the old primary, before its heir has written")
                .isTrue();
    }

    @Property(tries = 300, seed = "9")
    void aMySqlSetCoversItsSubsets(@ForAll byte first, @ForAll byte second, @ForAll byte tagged) {
        assertThat(gtids(first, tagged).covers(gtids(second, tagged))).isEqualTo((second & ~first) == 0);
        assertThat(gtids(tagged, first).covers(gtids(tagged, second))).isEqualTo((second & ~first) == 0);
    }

    @Test
    void theWordsFollowTheVersion() {
        assertThat(Make.of("10.11.6-MariaDB-log")).isEqualTo(Make.MARIADB);
        assertThat(Make.of("5.7.44-log")).isEqualTo(Make.OLDER_MYSQL);
        assertThat(Make.of("8.0.22")).isEqualTo(Make.OLDER_MYSQL);
        assertThat(Make.of("8.0.23")).isEqualTo(Make.MYSQL);
        assertThat(Make.of("8.4.0")).isEqualTo(Make.MYSQL);
    }

    private static MySqlGtids gtids(byte plain, byte tagged) {
        return MySqlGtids.parse("other:1-5,\n3e11fa47-71ca" + ranges(plain) + ":tag" + ranges(tagged));
    }

    private static String ranges(byte bits) {
        BitSet set = BitSet.valueOf(new byte[] {bits});
        StringBuilder text = new StringBuilder();
        for (int from = set.nextSetBit(0); from >= 0; from = set.nextSetBit(set.nextClearBit(from))) {
            int to = set.nextClearBit(from);
            text.append(':').append(from + 1).append(to == from + 1 ? "" : "-" + to);
        }
        return text.toString();
    }
}
