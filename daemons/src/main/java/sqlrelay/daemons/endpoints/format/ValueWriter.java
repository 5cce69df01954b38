package sqlrelay.daemons.endpoints.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.CellText;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.endpoints.format.Format.Piece;

/** Writes the values of one placeholder, as its flags and the page's content type require. */
final class ValueWriter {
    private static final byte[] TRUE = "true".getBytes(US_ASCII);
    private static final byte[] FALSE = "false".getBytes(US_ASCII);

    private final ValueType type;
    private final boolean isCell;
    private final boolean quotesAll;
    private final boolean quotesText;
    private final Escape escape;
    private final String forNull;

    /** {@code isInQuotes} tells that the template has opened a double quote of its own. */
    ValueWriter(Piece placeholder, ValueType type, Medium page, boolean isInQuotes) {
        Medium medium = placeholder.has('r') ? Medium.PLAIN : page;
        boolean isJson =
                placeholder.has('j') || placeholder.has('k') || medium == Medium.JSON || medium == Medium.SCRIPT;
        boolean isXml = placeholder.has('x') || placeholder.has('k') || (medium == Medium.MARKUP && !isJson);
        boolean isEmbedded = medium == Medium.MARKUP || medium == Medium.SCRIPT;
        this.type = type;
        isCell = medium == Medium.CSV || placeholder.has('c');
        quotesAll = placeholder.has('Q');
        quotesText = quotesAll || placeholder.has('q') || (isCell && !isInQuotes);
        escape = isCell && !isEmbedded ? Escape.CSV : Escape.of(isXml, isJson, isEmbedded);
        forNull = quotesAll ? "\"\"" : quotesText && isJson && !isCell ? "null" : "";
    }

    void write(byte @Nullable [] value, Page page) {
        if (value == null) {
            page.write(forNull);
            return;
        }
        byte[] bare = bare(value);
        boolean isQuoted = bare == null ? quotesText : quotesAll;
        if (isQuoted) {
            page.write('"');
        }
        if (bare != null) {
            page.write(bare);
        } else if (type == ValueType.BINARY) {
            escape.write(("\\x" + HexFormat.of().formatHex(value)).getBytes(US_ASCII), page);
        } else {
            if (isCell && CellText.looksLikeFormula(value, 0, value.length)) {
                page.write('\'');
            }
            escape.write(value, page);
        }
        if (isQuoted) {
            page.write('"');
        }
    }

    /** The value as a JSON number or truth value, or null if it is neither. */
    private byte @Nullable [] bare(byte[] value) {
        if (type != ValueType.BOOLEAN) {
            return type.isNumber() && CellText.isNumber(value, 0, value.length) ? value : null;
        }
        return switch (new String(value, US_ASCII)) {
            case "t", "true", "TRUE", "1" -> TRUE;
            case "f", "false", "FALSE", "0" -> FALSE;
            default -> null;
        };
    }
}
