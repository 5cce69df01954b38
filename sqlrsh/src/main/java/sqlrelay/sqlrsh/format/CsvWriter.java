package sqlrelay.sqlrsh.format;

import java.util.List;
import sqlrelay.core.CellText;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;

/** The three CSV formats. It copies bytes, since decoding them for a CSV library would cost more than the query. */
final class CsvWriter extends SeparatedWriter {
    private final Format format;
    private final boolean rawBinary;
    private final boolean[] needsQuotes = new boolean[256];

    CsvWriter(List<Column> columns, Output out, Style style, Format format) {
        super(columns, out, style.separator, new byte[0]);
        this.format = format;
        this.rawBinary = format == Format.QUOTED && !style.terminal;
        needsQuotes['"'] = needsQuotes['\n'] = needsQuotes['\r'] = needsQuotes[style.separator] = true;
        if (format == Format.SPREADSHEET && !style.terminal) {
            out.put("\uFEFF");
        }
        if (style.header) {
            header(columns);
        }
    }

    @Override
    void value(ValueType type, byte[] bytes, int from, int to) {
        if (type == ValueType.BINARY && !rawBinary) {
            String quote = format == Format.QUOTED ? "\"" : "";
            out.put(quote);
            out.put('\\');
            out.put('x');
            out.hex(bytes, from, to);
            out.put(quote);
        } else if (format == Format.SPREADSHEET && !(type.isNumber() && CellText.isNumber(bytes, from, to))) {
            quoted(bytes, from, to, CellText.looksLikeFormula(bytes, from, to));
        } else if (format == Format.QUOTED || needsQuotes(bytes, from, to)) {
            quoted(bytes, from, to, false);
        } else {
            out.put(bytes, from, to);
        }
    }

    private boolean needsQuotes(byte[] bytes, int from, int to) {
        boolean[] special = needsQuotes;
        for (int at = from; at < to; at++) {
            if (special[bytes[at] & 0xFF]) {
                return true;
            }
        }
        // Unquoted, these would be read as NULL, as the end of COPY's data, and as a byte order mark.
        return from == to
                || (to - from == 2 && bytes[from] == '\\' && bytes[from + 1] == '.')
                || bytes[from] == (byte) 0xEF;
    }

    private void quoted(byte[] bytes, int from, int to, boolean apostrophe) {
        out.put('"');
        if (apostrophe) {
            out.put('\'');
        }
        int start = from;
        for (int at = from; at < to; at++) {
            if (bytes[at] == '"') {
                out.put(bytes, start, at + 1);
                start = at;
            }
        }
        out.put(bytes, start, to);
        out.put('"');
    }
}
