package sqlrelay.sqlrsh.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.HexFormat;

/** Spells out the characters by which data could steer a terminal or reorder its text. Line feeds and tabs stay. */
public final class Printable {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private Printable() {}

    public static String text(String text) {
        int at = 0;
        while (at < text.length() && !isUnsafe(text.charAt(at))) {
            at++;
        }
        if (at == text.length()) {
            return text;
        }
        StringBuilder safe = new StringBuilder().append(text, 0, at);
        for (; at < text.length(); at++) {
            char character = text.charAt(at);
            if (!isUnsafe(character)) {
                safe.append(character);
            } else if (character == '\r') {
                safe.append("\\r");
            } else if (character < 0x80) {
                safe.append("\\x").append(HEX.toHexDigits((byte) character));
            } else {
                safe.append("\\u").append(HEX.toHexDigits(character));
            }
        }
        return safe.toString();
    }

    /** Decodes UTF-8, with {@code \xFF} for each byte that is not part of a character. */
    static String decode(byte[] bytes, int offset, int length) {
        String text = new String(bytes, offset, length, UTF_8);
        if (text.indexOf('\uFFFD') < 0) {
            return text;
        }
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes, offset, length);
        CharBuffer part = CharBuffer.allocate(length);
        StringBuilder decoded = new StringBuilder();
        while (decoder.decode(in, part, true).isError()) {
            decoded.append(part.flip()).append("\\x").append(HEX.toHexDigits(in.get()));
            part.clear();
        }
        return decoded.append(part.flip()).toString();
    }

    static boolean isUnsafe(char character) {
        if (character < 0xA0) {
            return character >= 0x7F || (character < ' ' && character != '\n' && character != '\t');
        }
        // Line and paragraph separators, and the overrides and isolates of bidirectional text.
        return (character >= 0x2028 && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
    }
}
