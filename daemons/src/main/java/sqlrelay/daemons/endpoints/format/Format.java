package sqlrelay.daemons.endpoints.format;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A result format: text around a scan, a scan around rows, and a row around its columns' records.
 *
 * @param row null for a constant page, and for {@link #RAW}
 * @param header written once before the rows, from the columns' names
 * @param source the lines that define it
 */
public record Format(
        String name,
        boolean isBuiltIn,
        String begin,
        String end,
        @Nullable Scan scan,
        @Nullable Row row,
        @Nullable Row header,
        List<String> source) {
    public static final Format RAW = new Format("raw", true, "", "", null, null, null, List.of());

    public record Scan(String name, String head, String separator, String tail) {}

    public record Row(
            String name, List<Piece> head, @Nullable Item item, String separator, List<Piece> tail) {}

    /** What the file calls a Record: the text for one column. */
    public record Item(
            String name, List<Piece> pieces, @Nullable List<Piece> ifNull) {}

    /**
     * Literal text, or a placeholder.
     *
     * @param text the literal, or what the placeholder names: {@code name}, {@code value}, a position or an object
     */
    public record Piece(boolean isLiteral, String text, String flags) {
        boolean has(char flag) {
            return flags.indexOf(flag) >= 0;
        }

        boolean isPosition() {
            return !isLiteral && text.matches("[1-9][0-9]{0,4}");
        }
    }

    public boolean isRaw() {
        return isBuiltIn("raw");
    }

    public boolean isBuiltIn(String which) {
        return isBuiltIn && name.equals(which);
    }
}
