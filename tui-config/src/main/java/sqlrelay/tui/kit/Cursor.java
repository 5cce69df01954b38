package sqlrelay.tui.kit;

/** The selected row of a list, and how far the list is scrolled. */
public final class Cursor {
    private int index;
    private int first;
    private int page = 10;

    public int index(int size) {
        return Math.max(0, Math.min(index, size - 1));
    }

    public void select(int row) {
        index = Math.max(0, row);
    }

    /** Follows a key if it is one that moves. */
    public void move(String key, int size) {
        int from = index(size);
        select(
                switch (key) {
                    case "Up", "k" -> from - 1;
                    case "Down", "j" -> from + 1;
                    case "PgUp" -> from - page;
                    case "PgDn", " " -> from + page;
                    case "Home" -> 0;
                    case "End" -> size - 1;
                    default -> from;
                });
    }

    /** The first row to draw in a window of this height, so that the selected one shows. */
    public int first(int size, int height) {
        page = Math.max(1, height - 1);
        int selected = index(size);
        first = Math.max(0, Math.min(Math.max(first, selected - height + 1), Math.min(selected, size - height)));
        return first;
    }

    /** Such as {@code 3/40}, or empty where the whole list shows. */
    public String position(int size, int height) {
        return size <= height ? "" : (index(size) + 1) + "/" + size;
    }
}
