package sqlrelay.tui.kit;

import com.googlecode.lanterna.TerminalPosition;
import com.googlecode.lanterna.TextCharacter;
import com.googlecode.lanterna.screen.Screen;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One picture of the screen. Lanterna's cells are slow to set, so layers paint here and only changes go to it. */
final class Frame {
    private static final TextCharacter BLANK = TextCharacter.DEFAULT_CHARACTER;

    private final int width;
    /** A null is the right half of a wide character. */
    private final @Nullable TextCharacter[] cells;

    private @Nullable TerminalPosition cursor;

    Frame(int width, int height) {
        this.width = width;
        this.cells = new TextCharacter[width * height + 1];
        Arrays.fill(cells, BLANK);
    }

    void set(int x, int y, TextCharacter cell, int columns) {
        int at = y * width + x;
        if (cells[at] == null) {
            cells[at - 1] = BLANK;
        }
        if (cells[at + columns] == null) {
            cells[at + columns] = BLANK;
        }
        cells[at + columns - 1] = null;
        cells[at] = cell;
    }

    void restyle(TextCharacter style) {
        for (int at = 0; at < cells.length; at++) {
            TextCharacter cell = cells[at];
            if (cell != null && !cell.equals(BLANK)) {
                cells[at] = cell.withForegroundColor(style.getForegroundColor()).withModifiers(style.getModifiers());
            }
        }
    }

    void setCursor(@Nullable TerminalPosition position) {
        cursor = position;
    }

    void copyTo(Screen screen) {
        for (int at = 0; at < cells.length - 1; at++) {
            TextCharacter cell = cells[at];
            if (cell != null && !cell.equals(screen.getBackCharacter(at % width, at / width))) {
                screen.setCharacter(at % width, at / width, cell);
            }
        }
        screen.setCursorPosition(cursor);
    }
}
