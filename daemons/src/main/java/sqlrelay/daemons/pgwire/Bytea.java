package sqlrelay.daemons.pgwire;

import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** The text forms of {@code bytea}. */
public final class Bytea {
    private static final String DIGITS = "0123456789abcdef";

    private Bytea() {}

    /** Appends the hexadecimal form. */
    public static void encode(byte[] bytes, ByteBuf out) {
        out.ensureWritable(2 + 2 * bytes.length).writeByte('\\').writeByte('x');
        for (byte each : bytes) {
            out.writeShort(DIGITS.charAt((each >> 4) & 15) << 8 | DIGITS.charAt(each & 15));
        }
    }

    /** Reads the hexadecimal or the escape form. */
    public static byte[] decode(byte[] text) {
        boolean isHex = text.length >= 2 && text[0] == '\\' && text[1] == 'x';
        byte[] bytes = new byte[isHex ? text.length / 2 - 1 : text.length];
        int count = 0;
        int at = isHex ? 2 : 0;
        while (at < text.length) {
            if (isHex && Character.isWhitespace(text[at])) {
                at++;
            } else if (isHex) {
                int value = number(text, at, 2, 16);
                bytes[count++] = (byte) value;
                at += 2;
            } else if (text[at] != '\\') {
                bytes[count++] = text[at++];
            } else if (at + 1 < text.length && text[at + 1] == '\\') {
                bytes[count++] = '\\';
                at += 2;
            } else {
                bytes[count++] = (byte) number(text, at + 1, 3, 8);
                at += 4;
            }
        }
        return count == bytes.length ? bytes : Arrays.copyOf(bytes, count);
    }

    private static int number(byte[] text, int from, int digits, int radix) {
        int value = 0;
        for (int at = from; at < from + digits; at++) {
            int digit = at < text.length ? Character.digit(text[at] & 0xff, radix) : -1;
            value = value * radix + digit;
            if (digit < 0 || value > 255) {
                throw new RelayError(ErrorKind.INVALID_INPUT, "invalid input syntax for type bytea")
                        .withCodes("22P02", 0);
            }
        }
        return value;
    }
}
