package sqlrelay.daemons.mywire;

import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DATE;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DOUBLE;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_FLOAT;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_INT24;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_LONG;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_LONGLONG;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_NULL;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_SHORT;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_TIME;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_TIMESTAMP;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_TINY;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_YEAR;
import static sqlrelay.daemons.mywire.MyProtocol.UNSIGNED_FLAG;
import static sqlrelay.daemons.mywire.MyProtocol.ZEROFILL_FLAG;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.database.FloatText;

/** Converts between the binary protocol's numbers and times and their text, as the server would write it. */
public final class MyValues {
    /** A column's decimals from here up mean that their number is not fixed. */
    public static final int NOT_FIXED = 31;

    private static final int FLOAT_DIGITS = 6;
    private static final int MICROSECOND_DIGITS = 6;
    private static final int LONGEST_TIME = 12;
    private static final String CLOCK = "(\\d{1,6}):(\\d\\d)(?::(\\d\\d)(?:\\.(\\d{1,9}))?)?";
    private static final Pattern TIME = Pattern.compile("(-?)" + CLOCK);
    private static final Pattern DATE_TIME = Pattern.compile("(\\d{4})-(\\d\\d)-(\\d\\d)(?:[ T]" + CLOCK + ")?");

    private MyValues() {}

    /** Whether the binary protocol sends this type as anything but a length-encoded string. */
    public static boolean isPacked(int type) {
        return type >= TYPE_TINY && type <= TYPE_YEAR && type != TYPE_NULL;
    }

    /** Reads a value of a type that {@link #isPacked}. */
    public static String read(MyReader in, int type, boolean unsigned, int decimals) {
        return switch (type) {
            case TYPE_TINY -> Integer.toString(unsigned ? in.int1() : (byte) in.int1());
            case TYPE_SHORT, TYPE_YEAR -> Integer.toString(unsigned ? in.int2() : (short) in.int2());
            case TYPE_INT24, TYPE_LONG -> unsigned ? Integer.toUnsignedString(in.int4()) : Integer.toString(in.int4());
            case TYPE_LONGLONG -> unsigned ? Long.toUnsignedString(in.int8()) : Long.toString(in.int8());
            case TYPE_FLOAT -> {
                float value = Float.intBitsToFloat(in.int4());
                yield decimals < NOT_FIXED ? FloatText.fixed(value, decimals) : FloatText.rounded(value, FLOAT_DIGITS);
            }
            case TYPE_DOUBLE -> {
                double value = Double.longBitsToDouble(in.int8());
                yield decimals < NOT_FIXED ? FloatText.fixed(value, decimals) : FloatText.shortest(value);
            }
            case TYPE_TIME -> {
                MyReader fields = padded(in);
                yield (fields.int1() == 0 ? "" : "-")
                        + clock(fields, Integer.toUnsignedLong(fields.int4()) * 24, decimals);
            }
            default -> {
                MyReader fields = padded(in);
                String date =
                        digits(fields.int2(), 4) + "-" + digits(fields.int1(), 2) + "-" + digits(fields.int1(), 2);
                yield type == TYPE_DATE ? date : date + " " + clock(fields, 0, decimals);
            }
        };
    }

    /** As {@link #read}, for a value in a row, whose column may be filled with zeros. */
    public static String readCell(MyReader in, int type, int flags, int decimals, long length) {
        String text = read(in, type, (flags & UNSIGNED_FLAG) != 0, decimals);
        return (flags & ZEROFILL_FLAG) != 0 && type != TYPE_TIMESTAMP ? zeroFilled(text, length) : text;
    }

    /**
     * Writes a signed value of a type that {@link #isPacked}. Digits beyond microseconds are dropped.
     *
     * @return false, with nothing written, if the text is no such value
     */
    public static boolean write(ByteBuf out, int type, String text) {
        try {
            switch (type) {
                case TYPE_TINY -> out.writeByte(Byte.parseByte(text));
                case TYPE_SHORT, TYPE_YEAR -> out.writeShortLE(Short.parseShort(text));
                case TYPE_INT24, TYPE_LONG -> out.writeIntLE(Integer.parseInt(text));
                case TYPE_LONGLONG -> out.writeLongLE(Long.parseLong(text));
                case TYPE_FLOAT -> out.writeFloatLE(Float.parseFloat(text));
                case TYPE_DOUBLE -> out.writeDoubleLE(Double.parseDouble(text));
                case TYPE_TIME -> {
                    return writeTime(out, TIME.matcher(text));
                }
                default -> {
                    return writeDateTime(out, DATE_TIME.matcher(text));
                }
            }
            return true;
        } catch (NumberFormatException notANumber) {
            return false;
        }
    }

    private static String zeroFilled(String text, long width) {
        return text.length() >= width ? text : "0".repeat((int) width - text.length()) + text;
    }

    private static boolean writeTime(ByteBuf out, Matcher time) {
        if (!time.matches()) {
            return false;
        }
        int hours = field(time, 2);
        int micros = micros(time.group(5));
        out.writeByte(micros == 0 ? 8 : 12).writeByte(time.group(1).length()).writeIntLE(hours / 24);
        out.writeByte(hours % 24).writeByte(field(time, 3)).writeByte(field(time, 4));
        if (micros != 0) {
            out.writeIntLE(micros);
        }
        return true;
    }

    private static boolean writeDateTime(ByteBuf out, Matcher time) {
        if (!time.matches() || field(time, 4) > 24) {
            return false;
        }
        int micros = micros(time.group(7));
        int fields = time.group(4) == null ? 3 : 6;
        out.writeByte(1 + fields + (micros == 0 ? 0 : 4)).writeShortLE(field(time, 1));
        for (int group = 2; group <= fields; group++) {
            out.writeByte(field(time, group));
        }
        if (micros != 0) {
            out.writeIntLE(micros);
        }
        return true;
    }

    private static int field(Matcher time, int group) {
        return time.group(group) == null ? 0 : Integer.parseInt(time.group(group));
    }

    private static int micros(@Nullable String fraction) {
        return fraction == null ? 0 : Integer.parseInt((fraction + "00000").substring(0, MICROSECOND_DIGITS));
    }

    /** A time's trailing fields are left out when they are zero. */
    private static MyReader padded(MyReader in) {
        return new MyReader(Unpooled.wrappedBuffer(Arrays.copyOf(in.bytes(in.int1()), LONGEST_TIME)));
    }

    private static String clock(MyReader in, long hours, int decimals) {
        String clock = digits(hours + in.int1(), 2) + ":" + digits(in.int1(), 2) + ":" + digits(in.int1(), 2);
        long micros = Integer.toUnsignedLong(in.int4());
        int natural = micros == 0 ? 0 : MICROSECOND_DIGITS;
        int shown = decimals <= MICROSECOND_DIGITS ? decimals : natural;
        return shown == 0
                ? clock
                : clock + "." + digits(micros, MICROSECOND_DIGITS).substring(0, shown);
    }

    private static String digits(long number, int width) {
        return zeroFilled(Long.toString(number), width);
    }
}
