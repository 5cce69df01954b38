package sqlrelay.daemons.frontend.sqlrclient;

import io.netty.buffer.ByteBuf;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;

/** A date, a time or both, as the base protocol's binds carry them. Parts that are absent are negative. */
record WireDate(
        int year, int month, int day, int hour, int minute, int second, int micros, String zone, boolean negative) {
    private static final int ABSENT = -1;
    private static final Pattern TEXT = Pattern.compile("(?:(\\d{4})-(\\d\\d)-(\\d\\d))?[ T]?"
            + "(?:(-)?(\\d{1,4}):(\\d\\d)(?::(\\d\\d)(?:\\.(\\d+))?)?)? ?([-+][\\d:]+|Z|\\w+/[\\w/+-]+|UTC|GMT)?");

    static WireDate read(WireReader in) {
        return new WireDate(
                in.i16(), in.i16(), in.i16(), in.i16(), in.i16(), in.i16(), in.i32(), in.s16(), in.u8() != 0);
    }

    /** Null if the text is not in ISO order. */
    static @Nullable WireDate parse(String text) {
        Matcher parts = TEXT.matcher(text.strip());
        if (!parts.matches() || (parts.group(1) == null && parts.group(5) == null)) {
            return null;
        }
        int noSeconds = parts.group(5) == null ? ABSENT : 0;
        String fraction = parts.group(8);
        return new WireDate(
                number(parts.group(1), ABSENT),
                number(parts.group(2), ABSENT),
                number(parts.group(3), ABSENT),
                number(parts.group(5), ABSENT),
                number(parts.group(6), ABSENT),
                number(parts.group(7), noSeconds),
                number(fraction == null ? null : (fraction + "00000").substring(0, 6), noSeconds),
                Objects.requireNonNullElse(parts.group(9), ""),
                parts.group(4) != null);
    }

    void write(ByteBuf out) {
        out.writeShort(year).writeShort(month).writeShort(day);
        out.writeShort(hour).writeShort(minute).writeShort(second).writeInt(micros);
        Wire.s16(out, zone).writeBoolean(negative);
    }

    /** The value without its zone. With neither a date nor a time, it is NULL. */
    Value toValue() {
        String date = year < 0 || month < 0 ? null : String.format(Locale.ROOT, "%04d-%02d-%02d", year, month, day);
        if (hour < 0) {
            return Value.of(ValueType.DATE, date);
        }
        String time = String.format(Locale.ROOT, "%02d:%02d:%02d", hour, Math.max(minute, 0), Math.max(second, 0))
                + (micros > 0 ? String.format(Locale.ROOT, ".%06d", micros) : "");
        return date == null
                ? Value.of(ValueType.TIME, (negative ? "-" : "") + time)
                : Value.of(ValueType.TIMESTAMP, date + " " + time);
    }

    private static int number(@Nullable String digits, int otherwise) {
        return digits == null ? otherwise : Integer.parseInt(digits);
    }
}
