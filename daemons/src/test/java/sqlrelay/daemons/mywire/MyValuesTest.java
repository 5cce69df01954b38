package sqlrelay.daemons.mywire;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DATETIME;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DOUBLE;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_LONGLONG;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_TIME;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_TINY;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_YEAR;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class MyValuesTest {
    private static String roundTrip(int type, String text) {
        ByteBuf out = Unpooled.buffer();
        assertThat(MyValues.write(out, type, text)).isTrue();
        MyReader in = new MyReader(out);
        String read = MyValues.read(in, type, false, MyValues.NOT_FIXED);
        assertThat(in.remaining()).isZero();
        return read;
    }

    @Property(seed = "8", tries = 200)
    void numbersSurviveTheBinaryForm(@ForAll long whole, @ForAll double real) {
        assertThat(roundTrip(TYPE_LONGLONG, Long.toString(whole))).isEqualTo(Long.toString(whole));
        assertThat(Double.parseDouble(roundTrip(TYPE_DOUBLE, Double.toString(real))))
                .isEqualTo(real);
    }

    @Property(seed = "8", tries = 200)
    void timesSurviveTheBinaryForm(
            @ForAll @IntRange(max = 838) int hours, @ForAll @IntRange(max = 999_999) int micros) {
        String rest = ":05:59" + (micros == 0 ? "" : ".%06d".formatted(micros));
        String time = "-%02d%s".formatted(hours, rest);
        String moment = "0099-12-31 %02d%s".formatted(hours % 24, rest);
        assertThat(roundTrip(TYPE_TIME, time)).isEqualTo(time);
        assertThat(roundTrip(TYPE_DATETIME, moment)).isEqualTo(moment);
    }

    @Property(seed = "8", tries = 200)
    void whatDoesNotFitWritesNothing(
            @ForAll @IntRange(min = TYPE_TINY, max = TYPE_YEAR) int type, @ForAll String text) {
        ByteBuf out = Unpooled.buffer();
        assertThat(MyValues.write(out, type, text)).isEqualTo(out.isReadable());
    }
}
