package sqlrelay.tui.kit;

import com.googlecode.lanterna.TerminalPosition;
import com.googlecode.lanterna.TextCharacter;
import java.text.Normalizer;
import java.util.List;
import sqlrelay.config.control.Table;

/** A rectangle of the screen. All text passes through here, is made printable, and is cut at the edges. */
public final class Canvas {
    private static final int LONGEST_TEXT = 2000;

    private final Frame frame;
    private final boolean coloured;
    private final int left;
    private final int top;
    private final int width;
    private final int height;

    Canvas(Frame frame, boolean coloured, int left, int top, int width, int height) {
        this.frame = frame;
        this.coloured = coloured;
        this.left = left;
        this.top = top;
        this.width = width;
        this.height = height;
    }

    public int width() {
        return width;
    }

    public int height() {
        return height;
    }

    public Canvas area(int x, int y, int areaWidth, int areaHeight) {
        return new Canvas(
                frame,
                coloured,
                left + x,
                top + y,
                Math.max(0, Math.min(areaWidth, width - x)),
                Math.max(0, Math.min(areaHeight, height - y)));
    }

    public Canvas rows(int y, int count) {
        return area(0, y, width, count);
    }

    /** Draws text, ending it with an ellipsis if it does not fit, and returns the column after it. */
    public int put(int x, int y, String text, Style style) {
        if (y < 0 || y >= height || x < 0) {
            return x;
        }
        TextCharacter[] cells = cells(text, style.blank(coloured));
        int column = x;
        for (int i = 0; i < cells.length && column < width; i++) {
            int next = column + widthOf(cells[i]);
            boolean cut = next > width || (next == width && i < cells.length - 1);
            frame.set(
                    left + column,
                    top + y,
                    cut ? style.blank(coloured).withCharacter('…') : cells[i],
                    cut ? 1 : next - column);
            column = cut ? width : next;
        }
        return column;
    }

    /** Draws text against the right edge, and returns the column at which it starts. */
    public int putRight(int y, String text, Style style) {
        int x = Math.max(0, width - widthOf(text));
        put(x, y, text, style);
        return x;
    }

    public void putLines(List<Line> lines) {
        for (int y = 0; y < Math.min(height, lines.size()); y++) {
            put(0, y, lines.get(y).text(), lines.get(y).style());
        }
    }

    public void putWrapped(List<Line> lines) {
        putLines(lines.stream()
                .limit(height)
                .flatMap(line -> line.wrapped(width).stream())
                .toList());
    }

    /** Draws the top line: the product's name, a subject, and marks against the right edge. */
    public void titleBar(String subject, List<Line> marks) {
        int right = width + 1;
        for (int i = marks.size() - 1; i >= 0; i--) {
            right = area(0, 0, right - 2, 1)
                    .putRight(0, marks.get(i).text(), marks.get(i).style());
        }
        int x = put(0, 0, " SQL Relay ", Style.BADGE);
        area(x + 1, 0, right - x - 3, 1).put(0, 0, subject, Style.STRONG);
    }

    public void fill(Style style) {
        for (int y = 0; y < height; y++) {
            put(0, y, " ".repeat(width), style);
        }
    }

    /** Clears this area, frames it, and returns the inside less a column of margin on each side. */
    public Canvas box(String title, boolean focused) {
        Style edge = focused ? Style.ACCENT : Style.FAINT;
        int inner = Math.max(0, width - 2);
        for (int y = 1; y < height - 1; y++) {
            put(0, y, "│" + " ".repeat(inner) + "│", edge);
        }
        put(0, 0, "╭" + "─".repeat(inner) + "╮", edge);
        put(0, height - 1, "╰" + "─".repeat(inner) + "╯", edge);
        if (!title.isEmpty()) {
            area(1, 0, inner, 1).put(0, 0, " " + title + " ", focused ? Style.HEADING : Style.STRONG);
        }
        return area(2, 1, width - 4, height - 2);
    }

    /** Writes a remark into the lower edge of this area's frame. */
    public void caption(String text, Style style) {
        if (!text.isEmpty()) {
            area(1, height - 1, width - 3, 1).putRight(0, " " + text + " ", style);
        }
    }

    /** Fades what is drawn so far, and returns an area in its middle. */
    public Canvas centred(int areaWidth, int areaHeight) {
        frame.restyle(Style.FAINT.blank(coloured));
        return area(
                Math.max(0, (width - areaWidth) / 2), Math.max(0, (height - areaHeight) / 2), areaWidth, areaHeight);
    }

    void placeCursor(int x, int y) {
        frame.setCursor(new TerminalPosition(left + x, top + y));
    }

    public static int widthOf(String text) {
        int columns = 0;
        for (TextCharacter cell : cells(text, TextCharacter.DEFAULT_CHARACTER)) {
            columns += widthOf(cell);
        }
        return columns;
    }

    private static int widthOf(TextCharacter cell) {
        return !isPlain(cell.getCharacterString().charAt(0)) && cell.isDoubleWidth() ? 2 : 1;
    }

    /** Latin letters, punctuation, lines and blocks: one column each, with nothing to compose. */
    private static boolean isPlain(int character) {
        return character < 0x300
                || (character >= 0x2010 && character < 0x2030)
                || (character >= 0x2500 && character < 0x25FD);
    }

    /** One entry for each character as a reader sees it. */
    private static TextCharacter[] cells(String text, TextCharacter blank) {
        String shown = Table.printable(text.substring(0, Math.min(text.length(), LONGEST_TEXT)));
        if (shown.chars().allMatch(Canvas::isPlain)) {
            return shown.chars()
                    .mapToObj(each -> blank.withCharacter((char) each))
                    .toArray(TextCharacter[]::new);
        }
        // Lanterna takes a letter with a separate accent for a wide one, so accents are composed or dropped.
        String composed = Normalizer.normalize(shown, Normalizer.Form.NFC).replaceAll("[\\u0300-\\u036F]", "");
        return TextCharacter.fromString(
                composed, blank.getForegroundColor(), blank.getBackgroundColor(), blank.getModifiers());
    }
}
