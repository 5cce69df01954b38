package sqlrelay.tui.top;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.tui.kit.Canvas;
import sqlrelay.tui.kit.Cursor;
import sqlrelay.tui.kit.Filter;
import sqlrelay.tui.kit.Line;
import sqlrelay.tui.kit.Style;

/** A table that sorts and filters. The selection stays with its row as the rows change places between polls. */
final class Pane<T> {
    /**
     * @param width columns on the screen, negative to align right; 0 takes the rest
     * @param screenWidth the narrowest screen that shows it
     */
    record Column<T>(String title, int width, int screenWidth, Function<T, Line> cell, Comparator<T> order) {}

    private final String title;
    private final List<Column<T>> columns;
    private final Function<T, Object> identity;
    private final Filter filter = new Filter();
    private final Cursor cursor = new Cursor();
    private List<Column<T>> shownColumns;
    private List<T> all = List.of();
    private List<T> rows = List.of();
    private Column<T> sortedBy;
    private boolean reversed;
    private @Nullable Object followed;

    Pane(String title, Function<T, Object> identity, List<Column<T>> columns, String sortedBy) {
        this.title = title;
        this.identity = identity;
        this.columns = columns;
        this.shownColumns = columns;
        this.sortedBy = columns.stream()
                .filter(column -> column.title.equals(sortedBy))
                .findFirst()
                .orElseThrow();
    }

    Filter filter() {
        return filter;
    }

    int size() {
        return rows.size();
    }

    void show(List<T> items) {
        all = items;
        arrange();
    }

    void arrange() {
        rows = all.stream()
                .filter(row -> !filter.isOn() || filter.matches(values(row)))
                .sorted(reversed ? sortedBy.order.reversed() : sortedBy.order)
                .toList();
        int index = rows.stream().map(identity).toList().indexOf(followed);
        if (index >= 0) {
            cursor.select(index);
        }
    }

    private String values(T row) {
        return columns.stream().map(column -> column.cell.apply(row).text()).collect(Collectors.joining(" "));
    }

    Optional<T> selected() {
        return rows.isEmpty() ? Optional.empty() : Optional.of(rows.get(cursor.index(rows.size())));
    }

    void move(String key) {
        cursor.move(key, rows.size());
        followed = selected().map(identity).orElse(null);
    }

    void sortByNext() {
        sortedBy = shownColumns.get((shownColumns.indexOf(sortedBy) + 1) % shownColumns.size());
        reversed = false;
        restart();
    }

    void reverse() {
        reversed = !reversed;
        restart();
    }

    private void restart() {
        followed = null;
        cursor.select(0);
        arrange();
    }

    /** Every column of a row, uncut, those that the screen has no room for included. */
    List<Line> details(T row) {
        return columns.stream()
                .map(column -> Line.of(
                        "%-13s%s".formatted(column.title, column.cell.apply(row).text())))
                .toList();
    }

    void draw(Canvas frame, String summary, boolean focused) {
        Canvas inside = frame.box(filter.titled(title), focused);
        shownColumns = columns.stream()
                .filter(column -> column.screenWidth <= frame.width())
                .toList();
        drawCells(
                inside.rows(0, 1),
                column -> column.equals(sortedBy)
                        ? new Line(column.title + (reversed ? "▴" : "▾"), Style.ACCENT)
                        : new Line(column.title, Style.FAINT));
        int height = inside.height() - 1;
        int first = cursor.first(rows.size(), height);
        for (int i = first; i < Math.min(rows.size(), first + height); i++) {
            Canvas line = inside.rows(1 + i - first, 1);
            T row = rows.get(i);
            boolean lit = focused && i == cursor.index(rows.size());
            line.fill(lit ? Style.SELECTED : Style.PLAIN);
            drawCells(
                    line,
                    column -> lit ? new Line(column.cell.apply(row).text(), Style.SELECTED) : column.cell.apply(row));
        }
        String position = cursor.position(rows.size(), height);
        frame.caption(summary + (summary.isEmpty() || position.isEmpty() ? "" : " · ") + position, Style.PLAIN);
    }

    private void drawCells(Canvas line, Function<Column<T>, Line> content) {
        int x = 0;
        for (Column<T> column : shownColumns) {
            Canvas cell = line.area(x, 0, column.width == 0 ? line.width() : Math.abs(column.width), 1);
            Line text = content.apply(column);
            if (column.width < 0) {
                cell.putRight(0, text.text(), text.style());
            } else {
                cell.put(0, 0, text.text(), text.style());
            }
            x += cell.width() + (column.width < 0 ? 2 : 1);
        }
    }
}
