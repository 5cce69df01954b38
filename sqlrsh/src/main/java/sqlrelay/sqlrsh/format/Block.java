package sqlrelay.sqlrsh.format;

import java.util.ArrayList;
import java.util.List;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;

/** A value as it is shown: printable lines, each with its width in terminal cells. */
final class Block {
    private static final int TAB_STOP = 8;
    private static final String BOLD = "\033[1m";
    private static final String FAINT = "\033[2m";
    private static final String RESET = "\033[0m";

    private final String[] lines;
    private final int[] widths;
    private final String colour;
    private int width;

    private Block(String text, Style style, String colour) {
        this.lines = Printable.text(text).split("\n", -1);
        this.widths = new int[lines.length];
        this.colour = style.colour ? colour : "";
        for (int line = 0; line < lines.length; line++) {
            measure(line, style);
            width = Math.max(width, widths[line]);
        }
    }

    static List<Block> ofNames(List<Column> columns, Style style) {
        List<Block> names = new ArrayList<>();
        for (Column column : columns) {
            names.add(new Block(column.name().replace("\n", "\\n"), style, BOLD));
        }
        return names;
    }

    static List<Block> ofRow(Cells row, ValueType[] types, Style style) {
        List<Block> blocks = new ArrayList<>(types.length);
        for (int column = 0; column < types.length; column++) {
            String text = Values.text(row, column, types[column]);
            blocks.add(text == null ? new Block(style.nullText, style, FAINT) : new Block(text, style, ""));
        }
        return blocks;
    }

    private void measure(int line, Style style) {
        String text = lines[line];
        StringBuilder expanded = new StringBuilder(text.length());
        int cells = 0;
        for (int at = 0; at < text.length(); ) {
            int codePoint = text.codePointAt(at);
            at += Character.charCount(codePoint);
            if (codePoint == '\t') {
                int spaces = TAB_STOP - cells % TAB_STOP;
                expanded.append(" ".repeat(spaces));
                cells += spaces;
            } else {
                expanded.appendCodePoint(codePoint);
                cells += codePoint < 0x80 ? 1 : Math.max(0, style.characterWidth.applyAsInt(codePoint));
            }
        }
        lines[line] = expanded.toString();
        widths[line] = cells;
    }

    int height() {
        return lines.length;
    }

    int width() {
        return width;
    }

    /** A line's width; 0 below the last. */
    int width(int line) {
        return line < widths.length ? widths[line] : 0;
    }

    /** Roughly the memory that it holds, in characters. */
    long weight() {
        long weight = 0;
        for (String line : lines) {
            weight += line.length() + 64;
        }
        return weight;
    }

    boolean isBlank(int line) {
        return line >= lines.length || lines[line].isEmpty();
    }

    void write(int line, Output out) {
        if (isBlank(line)) {
            return;
        }
        out.put(colour.isEmpty() ? lines[line] : colour + lines[line] + RESET);
    }
}
