package sqlrelay.daemons.pgwire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Raw text is a String with one char for each byte on the wire. It passes through the relay unchanged whatever the
 * client's encoding, and costs only a copy to make. This package reads and writes raw text.
 */
public final class RawText {
    private RawText() {}

    /** The raw form of real text, in UTF-8. */
    public static String encode(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    /** The real text, taking the bytes as UTF-8. */
    public static String decode(String raw) {
        return new String(raw.getBytes(ISO_8859_1), UTF_8);
    }
}
