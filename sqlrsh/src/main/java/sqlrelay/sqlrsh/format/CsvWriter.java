package sqlrelay.sqlrsh.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;

/** The three CSV formats. It copies bytes, since decoding them for a CSV library would cost more than the query. */
final class CsvWriter implements ResultWriter {
    /** Some spreadsheets also take the full-width forms. */
    private static final String FORMULA_STARTS = "=+-@\uFF1D\uFF0B\uFF0D\uFF20";

    private final Output out;
    private final ValueType[] types;
    private final Format format;
    private final char separator;
    private final boolean rawBinary;
    private final boolean[] needsQuotes = new boolean[256];

    CsvWriter(List<Column> columns, Output out, Style style, Format format) {
        this.out = out;
        this.types = Values.types(columns);
        this.format = format;
        this.separator = style.separator;
        this.rawBinary = format == Format.QUOTED && !style.terminal;
        needsQuotes['"'] = needsQuotes['\n'] = needsQuotes['\r'] = needsQuotes[separator] = true;
        if (format == Format.SPREADSHEET && !style.terminal) {
            out.put("\uFEFF");
        }
        if (style.header) {
            write(Values.names(columns), true);
        }
    }

    @Override
    public void row(Cells row) {
        write(row, false);
    }

    @Override
    public void finish() {
        out.flush();
    }

    private void write(Cells row, boolean header) {
        for (int column = 0; column < types.length; column++) {
            if (column > 0) {
                out.put(separator);
            }
            int length = row.length(column);
            if (length >= 0) {
                int from = row.offset(column);
                value(header ? ValueType.TEXT : types[column], row.array(column), from, from + length);
            }
        }
        out.put('\n');
    }

    private void value(ValueType type, byte[] bytes, int from, int to) {
        if (type == ValueType.BINARY && !rawBinary) {
            String quote = format == Format.QUOTED ? "\"" : "";
            out.put(quote);
            out.put('\\');
            out.put('x');
            out.hex(bytes, from, to);
            out.put(quote);
        } else if (format == Format.SPREADSHEET && !(type.isNumber() && Values.isNumber(bytes, from, to))) {
            quoted(bytes, from, to, looksLikeFormula(bytes, from, to));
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

    private static boolean looksLikeFormula(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && bytes[at] >= 0 && bytes[at] <= ' ') {
            at++;
        }
        if (at == to) {
            return false;
        }
        char first = bytes[at] > 0 ? (char) bytes[at] : new String(bytes, at, Math.min(3, to - at), UTF_8).charAt(0);
        return FORMULA_STARTS.indexOf(first) >= 0 || bytes[from] == '\t' || bytes[from] == '\r';
    }
}
