package sqlrelay.tui.editor;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Elements;
import sqlrelay.config.Problem;
import sqlrelay.config.Settings;
import sqlrelay.config.edit.ConnectField;
import sqlrelay.config.edit.Field;
import sqlrelay.config.edit.Node;
import sqlrelay.config.edit.SettingField;
import sqlrelay.tui.kit.Canvas;
import sqlrelay.tui.kit.Cursor;
import sqlrelay.tui.kit.Filter;
import sqlrelay.tui.kit.Style;
import sqlrelay.tui.kit.Ui;

/** The right pane: an element's fields, as the settings table gives them. */
final class Form {
    private static final List<String> GROUPS = List.of("", "More settings", "For all its listeners");
    private static final int WIDEST_NAME = 24;

    private final Draft draft;
    private final Filter filter = new Filter();
    private final Cursor cursor = new Cursor();
    private final Cursor window = new Cursor();

    Form(Draft draft) {
        this.draft = draft;
    }

    Optional<Field> selected(Node node) {
        List<Field> fields = fields(node);
        return fields.isEmpty() ? Optional.empty() : Optional.of(fields.get(cursor.index(fields.size())));
    }

    void select(Node node, String name) {
        filter.clear();
        cursor.select(fields(node).stream().map(Field::name).toList().indexOf(name));
    }

    void move(Node node, String key) {
        cursor.move(key, fields(node).size());
    }

    void reset() {
        filter.clear();
        cursor.select(0);
    }

    void search(Ui ui) {
        filter.ask(ui, () -> cursor.select(0));
    }

    /** Ends a search, and says whether there was one. */
    boolean endSearch(Node node) {
        boolean searching = filter.isOn();
        select(node, selected(node).map(Field::name).orElse(""));
        return searching;
    }

    List<Problem> faultsOf(Field field) {
        // What is wrong with a connect string is reported at the string, in words that name the key.
        Field attribute = field instanceof ConnectField ? new SettingField(field.node(), Settings.STRING) : field;
        return draft.faultsIn(field.node()).stream()
                .filter(fault -> attribute.offset().equals(Optional.of(draft.offset(fault))))
                .filter(fault -> !(field instanceof ConnectField)
                        || List.of(fault.message().split("\\W+", -1)).contains(field.name()))
                .toList();
    }

    void draw(Canvas pane, Node node, boolean focused, @Nullable Entry entry) {
        Canvas inside = pane.box(filter.titled(node.kindName() + " " + node.name()), focused);
        if (node.kind().equals(Elements.CONNECTION)) {
            inside = Shares.drawBelow(inside, draft, node, entry);
        }
        List<Field> fields = fields(node);
        // A null stands for the heading of the group that follows.
        List<@Nullable Field> rows = new ArrayList<>();
        int group = 0;
        for (Field field : fields) {
            if (!filter.isOn() && groupOf(field) != group) {
                group = groupOf(field);
                rows.add(null);
            }
            rows.add(field);
        }
        int selected = fields.isEmpty() ? 0 : rows.indexOf(fields.get(cursor.index(fields.size())));
        window.select(selected);
        int first = window.first(rows.size(), inside.height());
        int nameWidth = Math.min(
                WIDEST_NAME,
                fields.stream().mapToInt(field -> field.name().length()).max().orElse(0));
        for (int i = first; i < Math.min(rows.size(), first + inside.height()); i++) {
            Canvas line = inside.rows(i - first, 1);
            Field field = rows.get(i);
            if (field == null) {
                drawHeading(line, GROUPS.get(groupOf(Objects.requireNonNull(rows.get(i + 1)))));
            } else {
                drawField(line, field, nameWidth, focused && i == selected, entry);
            }
        }
        pane.caption(rows.size() > inside.height() ? cursor.position(fields.size(), 0) : "", Style.FAINT);
    }

    static void drawHeading(Canvas line, String text) {
        int x = line.put(0, 0, text + " ", Style.ACCENT);
        line.put(x, 0, "─".repeat(line.width() - x), Style.FAINT);
    }

    private void drawField(Canvas line, Field field, int nameWidth, boolean selected, @Nullable Entry entry) {
        Canvas value = line.area(nameWidth + 2, 0, line.width(), 1);
        if (selected && entry != null) {
            line.area(0, 0, nameWidth, 1).put(0, 0, field.name(), Style.HEADING);
            entry.draw(value);
            return;
        }
        List<Problem> faults = faultsOf(field);
        Style style = field.shown().isPresent() ? Style.STRONG : Style.FAINT;
        if (!faults.isEmpty()) {
            style = Editor.styleOf(faults.get(0));
        }
        line.fill(selected ? Style.SELECTED : Style.PLAIN);
        line.area(0, 0, nameWidth, 1).put(0, 0, field.name(), selected ? Style.SELECTED : Style.PLAIN);
        // Brackets tell a default from a written value where there is no colour.
        String shown = field.shown().orElse(field.fallback().isEmpty() ? "" : "(" + field.fallback() + ")");
        value.put(0, 0, shown + (faults.isEmpty() ? "" : " ✗"), selected ? Style.SELECTED : style);
    }

    private List<Field> fields(Node node) {
        return Field.of(node).stream()
                .filter(field -> filter.matches(field.name() + " " + field.help()))
                .sorted(Comparator.comparing((Field field) -> !filter.matches(field.name()))
                        .thenComparingInt(Form::groupOf))
                .toList();
    }

    private static int groupOf(Field field) {
        if (field.isCommon()) {
            return 0;
        }
        return field instanceof SettingField setting && setting.isForChildren() ? 2 : 1;
    }
}
