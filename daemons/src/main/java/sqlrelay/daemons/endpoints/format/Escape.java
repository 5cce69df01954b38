package sqlrelay.daemons.endpoints.format;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.HexFormat;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Replacements for ASCII characters. */
final class Escape {
    static final Escape CSV = new Escape(character -> character == '"' ? "\"\"" : null);

    private static final String MARKUP_SIGNS = "<>&\"'";

    private final byte[][] replacements = new byte[128][];

    private Escape(IntFunction<@Nullable String> rule) {
        for (int character = 0; character < replacements.length; character++) {
            String replacement = rule.apply(character);
            if (replacement != null) {
                replacements[character] = replacement.getBytes(US_ASCII);
            }
        }
    }

    /** {@code isEmbedded} is for a page or script, in which no sign of markup and neither quote may be left. */
    static Escape of(boolean isXml, boolean isJson, boolean isEmbedded) {
        return new Escape(character -> {
            boolean isSign = MARKUP_SIGNS.indexOf(character) >= 0 && (isEmbedded || character != '\'');
            if (isXml && (isSign || (character < ' ' && !isJson))) {
                return entity(character);
            }
            return !isJson ? null : isEmbedded && (isSign || character == '`') ? unicode(character) : json(character);
        });
    }

    /** SQLite can hold bytes that are not UTF-8 as text. They become replacement characters. */
    void write(byte[] text, Page page) {
        int start = 0;
        boolean isChecked = false;
        for (int at = 0; at < text.length; at++) {
            byte next = text[at];
            if (next < 0) {
                if (!isChecked && !ByteBufUtil.isText(Unpooled.wrappedBuffer(text), UTF_8)) {
                    write(new String(text, start, text.length - start, UTF_8).getBytes(UTF_8), page);
                    return;
                }
                isChecked = true;
            } else if (replacements[next] != null) {
                page.write(text, start, at - start);
                page.write(replacements[next]);
                start = at + 1;
            }
        }
        page.write(text, start, text.length - start);
    }

    /** Tabs and line ends too, which a parser would turn into spaces in an attribute. */
    private static String entity(int character) {
        return switch (character) {
            case '<' -> "&lt;";
            case '>' -> "&gt;";
            case '&' -> "&amp;";
            case '"' -> "&quot;";
            default -> "&#" + character + ";";
        };
    }

    private static @Nullable String json(int character) {
        int known = "\"\\\b\f\n\r\t".indexOf(character);
        return known >= 0 ? "\\" + "\"\\bfnrt".charAt(known) : character < ' ' ? unicode(character) : null;
    }

    private static String unicode(int character) {
        return "\\u" + HexFormat.of().toHexDigits((char) character);
    }
}
