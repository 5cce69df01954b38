package sqlrelay.daemons.frontend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The binary form of an interval, from the text that PostgreSQL writes in its default style. */
final class Intervals {
    private static final Pattern FORM = Pattern.compile("(?:([+-]?\\d+) years? ?)?(?:([+-]?\\d+) mons? ?)?"
            + "(?:([+-]?\\d+) days? ?)?(?:([+-]?)(\\d+):(\\d\\d):([\\d.]+))?");

    private Intervals() {}

    static void write(String text, ByteBuf out) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("not an interval");
        }
        long micros = parts.group(7) == null
                ? 0
                : (number(parts, 5) * 60 + number(parts, 6)) * 60_000_000
                        + new BigDecimal(parts.group(7)).movePointRight(6).longValueExact();
        out.writeLong("-".equals(parts.group(4)) ? -micros : micros)
                .writeInt(Math.toIntExact(number(parts, 3)))
                .writeInt(Math.toIntExact(number(parts, 1) * 12 + number(parts, 2)));
    }

    private static long number(Matcher parts, int group) {
        return parts.group(group) == null ? 0 : Long.parseLong(parts.group(group));
    }
}
