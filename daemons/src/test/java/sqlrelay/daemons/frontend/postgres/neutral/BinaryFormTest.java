package sqlrelay.daemons.frontend.postgres.neutral;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.netty.buffer.Unpooled;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import sqlrelay.daemons.pgwire.PgType;

class BinaryFormTest {
    @Property(seed = "1", tries = 1000)
    void anyTextIsWrittenOrRefusedAsNoSuchValue(
            @ForAll @StringLength(max = 12) @Chars({'{', '}', ',', '"', '\\', '[', ']', ':', '=', '1', '-', 'P', 'D'})
                    String text) {
        for (PgType type : List.of(PgType.TEXT, PgType.INTERVAL, PgType.VARBIT, PgType.INET, PgType.CHAR)) {
            BinaryForm form = BinaryForm.of(type);
            for (BinaryForm each : List.of(form, form.inArray(type.oid()))) {
                for (String value : List.of(text, "{" + text + "}")) {
                    Throwable refusal = catchThrowable(() -> each.write(value, Unpooled.buffer()));
                    if (refusal != null) {
                        assertThat(refusal).isInstanceOfAny(IllegalArgumentException.class, ArithmeticException.class);
                    }
                }
            }
        }
    }
}
