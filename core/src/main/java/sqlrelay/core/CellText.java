package sqlrelay.core;

import static java.nio.charset.StandardCharsets.UTF_8;

/** How the reader of a JSON or CSV file would take a value's UTF-8 text. */
public final class CellText {
    /** Some spreadsheets also take the full-width forms. */
    private static final String FORMULA_STARTS = "=+-@\uFF1D\uFF0B\uFF0D\uFF20";

    private CellText() {}

    /** Whether a spreadsheet would run it, unless an apostrophe comes first. */
    public static boolean looksLikeFormula(byte[] bytes, int from, int to) {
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

    /** Whether the bytes are a number by JSON's grammar. A numeric column may hold NaN, or on SQLite anything. */
    public static boolean isNumber(byte[] bytes, int from, int to) {
        int start = from < to && bytes[from] == '-' ? from + 1 : from;
        int at = skipDigits(bytes, start, to);
        if (at == start || (bytes[start] == '0' && at > start + 1)) {
            return false;
        }
        if (at < to && bytes[at] == '.') {
            start = at + 1;
            at = skipDigits(bytes, start, to);
        }
        if (at > start && at < to && (bytes[at] | 0x20) == 'e') {
            start = at + 1 < to && (bytes[at + 1] == '+' || bytes[at + 1] == '-') ? at + 2 : at + 1;
            at = skipDigits(bytes, start, to);
        }
        return at > start && at == to;
    }

    private static int skipDigits(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && bytes[at] >= '0' && bytes[at] <= '9') {
            at++;
        }
        return at;
    }
}
