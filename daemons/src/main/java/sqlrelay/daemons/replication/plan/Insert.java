package sqlrelay.daemons.replication.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.replication.plan.Relation.Column;
import sqlrelay.daemons.replication.plan.Template.Piece;
import sqlrelay.daemons.replication.plan.Words.Span;

/** An INSERT or REPLACE whose form lets the defaults that it leaves to the server be spelled out in it. */
final class Insert {
    private static final Set<String> ENDS_SELECT_LIST =
            Words.setOf("from where group having window order limit offset fetch for on returning");
    private static final Set<String> COMPOUND = Words.setOf("union intersect except distinct distinctrow");
    private static final Set<String> ENDS_ASSIGNMENTS = Words.setOf("on returning");

    private enum Form {
        VALUES,
        DEFAULT_VALUES,
        SELECT,
        ASSIGNMENTS
    }

    private final Words words;
    private final Relation table;
    private final Form form;
    private final int listAt;
    private final int bodyAt;
    private final boolean isLiteral;
    private final List<Span> rows = new ArrayList<>();
    private final List<Column> given = new ArrayList<>();

    private Insert(Words words, Relation table, Form form, int listAt, int bodyAt, Catalog catalog) {
        this.words = words;
        this.table = table;
        this.form = form;
        this.listAt = listAt;
        this.bodyAt = bodyAt;
        this.isLiteral = !words.has("select")
                && IntStream.range(bodyAt, words.size())
                        .noneMatch(at -> words.is(at + 1, "(") && catalog.returnsSet(words.name(at)));
    }

    /** Null for any other form. */
    static @Nullable Insert read(Words words, int afterTable, Relation table, Catalog catalog) {
        int listAt = words.is(afterTable, "as") ? afterTable + 2 : afterTable;
        int bodyAt = words.is(listAt, "(") ? words.closer(listAt) + 1 : listAt;
        Form form =
                switch (words.word(bodyAt)) {
                    case "values", "value" -> Form.VALUES;
                    case "default" -> Form.DEFAULT_VALUES;
                    case "set" -> Form.ASSIGNMENTS;
                    case "select" -> Form.SELECT;
                    default -> null;
                };
        if (form == null || table.kind() != Relation.Kind.TABLE) {
            return null;
        }
        Insert insert = new Insert(words, table, form, listAt, bodyAt, catalog);
        return insert.readRows() && insert.readColumns() && !insert.wouldMisreadDefault() ? insert : null;
    }

    /** MariaDB's defaults may name other columns, which in a select list would be those of its source. */
    private boolean wouldMisreadDefault() {
        return form == Form.SELECT
                && table.columns().stream()
                        .filter(column ->
                                !given.contains(column) && column.fallback().contains("`"))
                        .anyMatch(column -> table.columns().stream()
                                .anyMatch(other -> column.fallback().contains(other.sql())));
    }

    /** Whether its rows are written out, so that each of their expressions is evaluated once. */
    boolean isLiteral() {
        return isLiteral;
    }

    boolean isOneRow() {
        return isLiteral() && rows.size() == 1;
    }

    /** Whether its first column is left to a sequence, from which PostgreSQL then draws before it evaluates any other. */
    boolean drawsFirst() {
        Column first = table.columns().get(0);
        return isOneRow() && first.fallback().startsWith("nextval(") && leaves(first);
    }

    /** Whether MariaDB's upsert asks for the id that a row would have had. The lead doesn't tell one that it generated in vain. */
    boolean asksForId() {
        Column id = table.autoIncrement();
        return id != null && IntStream.range(body().to(), words.size()).anyMatch(at -> asksFor(id, at));
    }

    /** The numbers of the parameters that give its rows' ids; null if a row has neither such a one nor an id spelled out. */
    @Nullable
    List<Integer> idParameters() {
        List<Integer> parameters = new ArrayList<>();
        int index = given.indexOf(table.autoIncrement());
        int at = 0;
        int placeholders = 0;
        for (Span row : rows) {
            List<Span> items = items(row);
            if (index < 0 || index >= items.size() || items.get(index).size() != (form == Form.ASSIGNMENTS ? 3 : 1)) {
                return null;
            }
            for (; at < items.get(index).to() - 1; at++) {
                placeholders += isPlaceholder(at) ? 1 : 0;
            }
            if (isPlaceholder(at)) {
                parameters.add(placeholders);
            } else if (!WritePlan.isGivenId(
                    words.kind(at) == TokenKind.STRING ? words.string(at) : words.text(at, at + 1))) {
                return null;
            }
        }
        return parameters;
    }

    private boolean isPlaceholder(int at) {
        return words.text(at, at + 1).equals("?");
    }

    private boolean asksFor(Column column, int at) {
        return (words.is(at, "values") || words.is(at, "value"))
                && words.is(at + 1, "(")
                && words.name(words.closer(at + 1) - 1).equals(column.name());
    }

    /** Whether a row gives this column nothing, or DEFAULT. */
    private boolean leaves(Column column) {
        int index = given.indexOf(column);
        return index < 0
                || rows.stream()
                        .map(this::items)
                        .anyMatch(items -> index < items.size()
                                && words.is(items.get(index).to() - 1, "default"));
    }

    Span body() {
        return new Span(bodyAt, rows.get(rows.size() - 1).to());
    }

    void spellOutDefaults(Effects effects, Template template) {
        List<Column> added = new ArrayList<>();
        boolean overrides = false;
        for (Span row : rows) {
            overrides |= replaceDefaultKeywords(row, effects, template);
            List<Piece> appended = new ArrayList<>();
            added.clear();
            for (Column column : table.columns()) {
                List<Piece> value = given.contains(column) ? null : effects.defaults.spell(column, isLiteral());
                if (value != null) {
                    String comma = row.size() == 0 && appended.isEmpty() ? "" : ", ";
                    appended.add(Piece.of(comma + (form == Form.ASSIGNMENTS ? column.sql() + " = " : "")));
                    appended.addAll(value);
                    added.add(column);
                    overrides |= column.has('a');
                }
            }
            append(row, appended, template);
        }
        if (form != Form.ASSIGNMENTS) {
            editHead(added, overrides && !givesIdentity(), template);
        }
    }

    private boolean readRows() {
        switch (form) {
            case DEFAULT_VALUES -> rows.add(new Span(bodyAt + 2, bodyAt + 2));
            case ASSIGNMENTS -> rows.add(new Span(bodyAt + 1, words.find(bodyAt, ENDS_ASSIGNMENTS)));
            case SELECT -> {
                rows.add(new Span(bodyAt + 1, words.find(bodyAt, ENDS_SELECT_LIST)));
                return listAt != bodyAt && words.find(bodyAt, COMPOUND) == words.size();
            }
            case VALUES -> {
                int at = bodyAt;
                do {
                    if (!words.is(at + 1, "(")) {
                        return false;
                    }
                    rows.add(new Span(at + 2, words.closer(at + 1)));
                    at = rows.get(rows.size() - 1).to() + 1;
                } while (words.is(at, ","));
                return at == words.size() || ENDS_ASSIGNMENTS.contains(words.word(at));
            }
        }
        return true;
    }

    private boolean readColumns() {
        List<Span> first = items(rows.get(0));
        if (listAt == bodyAt && form != Form.ASSIGNMENTS) {
            table.columns().stream()
                    .filter(column -> !column.has('h'))
                    .limit(first.size())
                    .forEach(given::add);
            return given.size() == first.size();
        }
        for (Span item : form == Form.ASSIGNMENTS ? first : items(new Span(listAt + 1, bodyAt - 1))) {
            String name = words.name(form == Form.ASSIGNMENTS || item.size() == 1 ? item.from() : -1);
            Column column = table.columns().stream()
                    .filter(each -> each.name().equals(name))
                    .findFirst()
                    .orElse(null);
            if (column == null) {
                return false;
            }
            given.add(column);
        }
        return true;
    }

    private List<Span> items(Span list) {
        return words.split(list.from(), list.to(), ",");
    }

    private boolean replaceDefaultKeywords(Span row, Effects effects, Template template) {
        boolean overrides = false;
        List<Span> items = form == Form.SELECT ? List.of() : items(row);
        for (int index = 0; index < Math.min(items.size(), given.size()); index++) {
            int last = items.get(index).to() - 1;
            boolean isDefault =
                    words.is(last, "default") || (words.is(last, "ignore") && !effects.vocabulary.isPostgres());
            List<Piece> value = isDefault ? effects.defaults.spell(given.get(index), isLiteral()) : null;
            if (value != null) {
                template.replace(words.start(last), words.end(last), value);
                overrides |= given.get(index).has('a');
            }
        }
        return overrides;
    }

    /** Then the server is to refuse it, as it would have. */
    private boolean givesIdentity() {
        for (int index = 0; index < given.size(); index++) {
            for (Span row : given.get(index).has('a') ? rows : List.<Span>of()) {
                List<Span> items = items(row);
                if (index >= items.size() || !words.is(items.get(index).from(), "default")) {
                    return true;
                }
            }
        }
        return false;
    }

    private void append(Span row, List<Piece> appended, Template template) {
        if (appended.isEmpty()) {
            return;
        }
        if (form == Form.DEFAULT_VALUES) {
            appended.add(0, Piece.of("VALUES ("));
            appended.add(Piece.of(")"));
            template.replace(words.end(bodyAt), words.end(bodyAt + 1), appended);
        } else {
            template.replace(words.end(row.to() - 1), words.end(row.to() - 1), appended);
        }
    }

    private void editHead(List<Column> added, boolean overrides, Template template) {
        String overriding = overrides ? " OVERRIDING SYSTEM VALUE " : " ";
        if (listAt != bodyAt) {
            if (!added.isEmpty() || overrides) {
                String more = (added.isEmpty() || given.isEmpty() ? "" : ", ") + names(added);
                template.replace(words.start(bodyAt - 1), words.end(bodyAt - 1), more + ")" + overriding);
            }
        } else if (!added.isEmpty() || overrides) {
            List<Column> all = new ArrayList<>(given);
            all.addAll(added);
            int end = form == Form.DEFAULT_VALUES ? words.end(bodyAt) : words.start(bodyAt);
            template.replace(words.start(bodyAt), end, "(" + names(all) + ")" + overriding);
        }
    }

    private static String names(List<Column> columns) {
        return columns.stream().map(Column::sql).collect(Collectors.joining(", "));
    }
}
