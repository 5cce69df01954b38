package sqlrelay.daemons.frontend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes an interval in binary format, from its text in the IntervalStyle {@code postgres} or {@code iso_8601}. */
final class Intervals {
    private static final Pattern POSTGRES = Pattern.compile("(?:(?<years>[+-]?\\d+) years? ?)?"
            + "(?:(?<months>[+-]?\\d+) mons? ?)?(?:(?<days>[+-]?\\d+) days? ?)?"
            + "(?:(?<sign>[+-])?(?<hours>\\d+):(?<minutes>\\d\\d):(?<seconds>\\d\\d(?:\\.\\d{1,6})?))?");
    private static final Pattern ISO =
            Pattern.compile("P(?:(?<years>-?\\d+)Y)?(?:(?<months>-?\\d+)M)?(?:(?<days>-?\\d+)D)?"
                    + "(?:T(?:(?<hours>-?\\d+)H)?(?:(?<minutes>-?\\d+)M)?(?:(?<seconds>-?\\d+(?:\\.\\d{1,6})?)S)?)?");

    private Intervals() {}

    static void write(String text, ByteBuf out) {
        boolean isIso = text.startsWith("P");
        Matcher parts = (isIso ? ISO : POSTGRES).matcher(text);
        if (text.isEmpty() || !parts.matches()) {
            throw new IllegalArgumentException("not an interval");
        }
        BigDecimal seconds =
                times(parts, "hours", 3600).add(times(parts, "minutes", 60)).add(times(parts, "seconds", 1));
        boolean isNegated = !isIso && "-".equals(parts.group("sign"));
        out.writeLong((isNegated ? seconds.negate() : seconds).movePointRight(6).longValueExact());
        out.writeInt(times(parts, "days", 1).intValueExact());
        out.writeInt(times(parts, "years", 12).add(times(parts, "months", 1)).intValueExact());
    }

    private static BigDecimal times(Matcher parts, String unit, int factor) {
        String count = parts.group(unit);
        return count == null ? BigDecimal.ZERO : new BigDecimal(count).multiply(BigDecimal.valueOf(factor));
    }
}
