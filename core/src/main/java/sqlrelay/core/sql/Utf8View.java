package sqlrelay.core.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Converts between text and the view of its UTF-8 bytes as Latin-1, one character for each byte. Such a view, also called
 * raw text, passes through the relay unchanged whatever the client's encoding, and costs only a copy to make.
 */
public final class Utf8View {
    private Utf8View() {}

    public static String of(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    /** Whether the text is its own view. */
    public static boolean isAscii(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (text.charAt(at) >= 0x80) {
                return false;
            }
        }
        return true;
    }

    public static String toText(String view) {
        return new String(view.getBytes(ISO_8859_1), UTF_8);
    }
}
