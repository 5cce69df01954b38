package sqlrelay.daemons.backend.postgres.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import org.junit.jupiter.api.Test;

class StandbyTextTest {
    @Property(tries = 200, seed = "9")
    void logPositionsKeepTheirOrder(@ForAll long left, @ForAll long right) {
        assertThat(lsn(left).covers(lsn(right))).isEqualTo(Long.compareUnsigned(left, right) >= 0);
    }

    @Test
    void anEmptyPagesHeaderIsNotWaitedFor() {
        assertThat(Lsn.parse("0/1000028").asEndOfRecord(8192, 1 << 24)).isEqualTo(Lsn.parse("0/1000000"));
        assertThat(Lsn.parse("0/1002018").asEndOfRecord(8192, 1 << 24)).isEqualTo(Lsn.parse("0/1002000"));
        assertThat(Lsn.parse("0/1002028").asEndOfRecord(8192, 1 << 24)).isEqualTo(Lsn.parse("0/1002028"));
    }

    @Property(tries = 300, seed = "9")
    void aNewAddressLeavesAnyPasswordAlone(@ForAll @Chars({'\'', '\\', ' ', '=', 'p'}) String start) {
        String password = "password='" + start.replace("\\", "\\\\").replace("'", "\\'") + " host=x'";
        assertThat(PgHandover.readdress("host = a " + password + " port=1 hostaddr=10.0.0.1 user=r", "b", 2))
                .isEqualTo(password + " user=r host='b' port=2");
    }

    @Test
    void anUnquotedValueMayHoldAnEscapedSpace() {
        assertThat(PgHandover.readdress("password=a\\ b port=1", "b", 2)).isEqualTo("password=a\\ b host='b' port=2");
    }

    @Test
    void aUriIsNotRewritten() {
        assertThatThrownBy(() -> PgHandover.readdress("postgresql://r:secret@a/", "b", 2))
                .hasMessageNotContaining("secret");
    }

    private static Lsn lsn(long offset) {
        return Lsn.parse("%X/%X".formatted(offset >>> 32, offset & 0xffffffffL));
    }
}
