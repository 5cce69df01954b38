package sqlrelay.tui.editor;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import sqlrelay.config.Elements;
import sqlrelay.config.Problem;
import sqlrelay.config.Settings;
import sqlrelay.config.edit.Field;
import sqlrelay.config.edit.Node;
import sqlrelay.tui.kit.Canvas;
import sqlrelay.tui.kit.Cursor;
import sqlrelay.tui.kit.Filter;
import sqlrelay.tui.kit.Style;
import sqlrelay.tui.kit.Ui;

/** The left pane: instances, and under each what it holds. */
final class Tree {
    private static final int MOST_OPENED_AT_START = 4;

    /** {@code guide} is the lines that lead to it. */
    private record Row(Node node, String guide) {}

    private final Draft draft;
    private final Set<String> opened = new HashSet<>();
    private final Filter filter = new Filter();
    private final Cursor cursor = new Cursor();
    private final List<Row> rows = new ArrayList<>();

    Tree(Draft draft) {
        this.draft = draft;
        List<Node> instances = draft.document().root().children();
        if (instances.size() <= MOST_OPENED_AT_START) {
            instances.forEach(instance -> opened.add(instance.name()));
        }
        rebuild();
    }

    Optional<Node> selected() {
        return rows.isEmpty() ? Optional.empty() : Optional.of(rows.get(cursor.index(rows.size())).node);
    }

    /** Follows a change of the document, selecting the element's successor or else what is nearest. */
    void show(Node node) {
        Optional<Node> target = draft.document().find(node);
        boolean few = draft.document().root().children().size() <= MOST_OPENED_AT_START;
        if (few || !node.equals(node.instance()) || opened.contains(node.name())) {
            target.ifPresent(found -> opened.add(found.instance().name()));
        }
        rebuild();
        if (target.isPresent() && indexOf(target.get()) < 0) {
            filter.clear();
            rebuild();
        }
        target.map(this::indexOf).filter(index -> index >= 0).ifPresent(cursor::select);
    }

    void move(String key) {
        cursor.move(key, rows.size());
    }

    /** Opens the selected instance, and says whether it was closed. */
    boolean expand() {
        boolean changed = selected()
                .filter(node -> !filter.isOn() && opened.add(node.instance().name()))
                .isPresent();
        rebuild();
        return changed;
    }

    void collapse() {
        selected().map(Node::instance).ifPresent(instance -> {
            opened.remove(instance.name());
            rebuild();
            cursor.select(indexOf(instance));
        });
    }

    void search(Ui ui) {
        filter.ask(ui, () -> {
            rebuild();
            cursor.select(rows.stream()
                    .filter(row -> matches(row.node))
                    .findFirst()
                    .map(rows::indexOf)
                    .orElse(0));
        });
    }

    void endSearch() {
        filter.clear();
        selected().ifPresentOrElse(this::show, this::rebuild);
    }

    void draw(Canvas pane, boolean focused) {
        Canvas inside = pane.box(filter.titled("Instances"), focused);
        if (rows.isEmpty()) {
            inside.put(0, 0, filter.isOn() ? "Nothing matches." : "None yet: press a.", Style.FAINT);
        }
        int first = cursor.first(rows.size(), inside.height());
        for (int i = first; i < Math.min(rows.size(), first + inside.height()); i++) {
            boolean selected = i == cursor.index(rows.size());
            drawRow(inside.rows(i - first, 1), rows.get(i), selected, focused);
        }
        pane.caption(cursor.position(rows.size(), inside.height()), Style.FAINT);
    }

    private void drawRow(Canvas line, Row row, boolean selected, boolean focused) {
        Node node = row.node;
        boolean isInstance = node.kind().equals(Elements.INSTANCE);
        boolean lit = selected && focused;
        Style faint = lit ? Style.SELECTED : Style.FAINT;
        Style name = isInstance ? Style.STRONG : Style.PLAIN;
        if (selected) {
            name = lit ? Style.SELECTED : Style.HEADING;
        }
        line.fill(lit ? Style.SELECTED : Style.PLAIN);
        List<Problem> faults = draft.faultsIn(node);
        Canvas text = line.area(0, 0, line.width() - (faults.isEmpty() ? 0 : 2), 1);
        int x = text.put(0, 0, row.guide + (isInstance ? "" : node.kindName() + " "), faint);
        x = text.put(x, 0, node.name(), name);
        String remark = remark(node);
        // Part of a port or an address would mislead, but the start of a query tells which one it is.
        if (node.kind().holdsText() || x + Canvas.widthOf(remark) < text.width()) {
            text.put(x + 1, 0, remark, faint);
        }
        if (!faults.isEmpty()) {
            boolean isError = faults.get(0).severity() == Problem.Severity.ERROR;
            line.putRight(0, isError ? "✗" : "!", lit ? Style.SELECTED : Editor.styleOf(faults.get(0)));
        }
    }

    private static String remark(Node node) {
        if (node.kind().equals(Elements.INSTANCE)) {
            return node.written(Settings.DBASE).orElse(Settings.DBASE.defaultText());
        }
        String telling = node.kind().equals(Elements.LISTENER) ? "port" : "host|text|module";
        return Field.of(node).stream()
                .filter(field -> field.name().matches(telling))
                .flatMap(field -> field.shown().stream())
                .filter(value -> !value.equals(node.name()))
                .findFirst()
                .orElse("");
    }

    private void rebuild() {
        rows.clear();
        for (Node instance : draft.document().root().children()) {
            if (isWanted(instance)) {
                boolean open = filter.isOn() || opened.contains(instance.name());
                rows.add(new Row(instance, open ? "▾ " : "▸ "));
                if (open) {
                    addChildren(instance, "");
                }
            }
        }
    }

    private void addChildren(Node parent, String guide) {
        List<Node> children = parent.children().stream().filter(this::isWanted).toList();
        for (int i = 0; i < children.size(); i++) {
            boolean last = i == children.size() - 1;
            rows.add(new Row(children.get(i), guide + (last ? "└ " : "├ ")));
            addChildren(children.get(i), guide + (last ? "  " : "│ "));
        }
    }

    private boolean isWanted(Node node) {
        return !filter.isOn() || matches(node) || node.children().stream().anyMatch(this::isWanted);
    }

    /** Secrets are matched as they are shown, so that a search can't be used to guess one. */
    private boolean matches(Node node) {
        return filter.matches(Field.of(node).stream()
                .flatMap(field -> field.shown().map(value -> field.name() + "=" + value).stream())
                .collect(Collectors.joining(" ", node.instance().name() + " " + node.kindName() + " ", "")));
    }

    private int indexOf(Node node) {
        return rows.stream().map(Row::node).toList().indexOf(node);
    }
}
