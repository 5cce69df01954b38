package sqlrelay.daemons.endpoints.plan;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.endpoints.Access;
import sqlrelay.daemons.endpoints.Access.Condition;
import sqlrelay.daemons.endpoints.Endpoint;
import sqlrelay.daemons.endpoints.TableView;
import sqlrelay.daemons.endpoints.TableView.ColumnName;

/** An endpoint fitted to its table as that is now. A part that does not fit fails only the requests that need it. */
public final class TablePlan {
    /** A column or parameter by its outer name. */
    public record Named(String name, Field field) {}

    private record Test(Condition condition, Field field, String column) {}

    private record Route(List<Test> tests, List<Field> key) {}

    private record Selection(List<Named> columns, String sql, Presentation presentation) {}

    private record Part<T>(@Nullable T value, @Nullable Mismatch mismatch) {
        T get() {
            if (value == null) {
                throw requireNonNull(mismatch);
            }
            return value;
        }
    }

    private final Endpoint endpoint;
    private final TableView view;
    private final Shape shape;
    private final Database database;
    private final List<Mismatch> mismatches = new ArrayList<>();
    private final Part<Selection> selection;
    private final Part<Assignments> assignments;
    private final IdentityHashMap<Access, Part<Route>> routes = new IdentityHashMap<>();
    private final Map<String, Part<Test>> filters = new LinkedHashMap<>();
    private volatile boolean tellsMatches;

    TablePlan(Endpoint endpoint, TableView view, Shape shape, Database database) {
        if (shape.fields().isEmpty()) {
            throw new Mismatch(view.place(), "there is no table " + view.name());
        }
        this.endpoint = endpoint;
        this.view = view;
        this.shape = shape;
        this.database = database;
        selection = fit(this::select);
        assignments = fit(() -> new Assignments(expand(view.updatable()), shape, database));
        view.accesses().forEach(access -> routes.put(access, fit(() -> route(access))));
        view.filters()
                .forEach(filter -> filters.put(
                        filter.operand(), fit(() -> test(filter, shape.field(filter.column(), filter.place())))));
    }

    public List<Mismatch> mismatches() {
        return mismatches;
    }

    /** Whether reading it can run no code of the user's, as a view might. */
    public boolean isBaseTable() {
        return !shape.primaryKey().isEmpty();
    }

    /** Whether an update has been seen to report the rows that it found, apart from those that it changed. */
    public boolean tellsMatches() {
        return tellsMatches;
    }

    public void onMatchesTold() {
        tellsMatches = true;
    }

    public Presentation presentation() {
        return selection.get().presentation;
    }

    public List<Named> columns() {
        return selection.get().columns;
    }

    public List<Named> updatable() {
        return assignments.get().allowed();
    }

    /** Those of the keys, then those of the filters. */
    public List<Named> parameters() {
        List<Test> tests = new ArrayList<>();
        view.accesses().forEach(access -> tests.addAll(routeOf(access).tests));
        filters.values().forEach(filter -> tests.add(filter.get()));
        return tests.stream()
                .filter(test -> !test.condition.isConstant())
                .map(test -> new Named(test.condition.operand(), test.field))
                .toList();
    }

    /** A limited page has one row more, which tells whether another page follows. */
    public Sql read(Choice choice, Paging paging) {
        Sql sql = where(new Sql(database, selection.get().sql), choice);
        if (choice.access().isLookup()) {
            return sql;
        }
        boolean isPaged = !paging.equals(Paging.ALL);
        Set<Field> order = new LinkedHashSet<>(routeOf(choice.access()).key);
        if (isPaged) {
            order.addAll(tieBreakers());
        }
        String joint = " ORDER BY ";
        for (Field field : order) {
            sql.add(joint).add(database.quote(field.name())).add(choice.access().isDescending() ? " DESC" : "");
            joint = ", ";
        }
        return isPaged ? page(sql, paging) : sql;
    }

    /** Reads a row for a write that follows in the same transaction: as GET would, or only to see that it is there. */
    public Sql lock(Choice choice, boolean withColumns) {
        Sql sql = new Sql(database, withColumns ? selection.get().sql : "SELECT 1 FROM " + shape.sql());
        return switch (database) {
            // It refuses the write if another has written since.
            case SQLITE -> where(sql, choice);
            case SQL_SERVER -> where(sql.add(" WITH (UPDLOCK)"), choice);
            case SYBASE -> where(sql.add(" HOLDLOCK"), choice);
            case FIREBIRD -> where(sql, choice).add(" WITH LOCK");
            default -> where(sql, choice).add(" FOR UPDATE");
        };
    }

    public Sql insert(Map<String, Input> body) {
        return assignments.get().insert(body);
    }

    public Sql update(Choice choice, Map<String, Input> body) {
        return where(assignments.get().update(body), choice);
    }

    public Sql delete(Choice choice) {
        return where(new Sql(database, "DELETE FROM " + shape.sql()), choice);
    }

    private Sql where(Sql sql, Choice choice) {
        String joint = " WHERE ";
        for (Test test : routeOf(choice.access()).tests) {
            String operand = test.condition.operand();
            Input input = test.condition.isConstant()
                    ? Input.of(operand)
                    : choice.values().get(operand);
            if (input != null) {
                compare(sql.add(joint), test, input);
                joint = " AND ";
            }
        }
        if (!choice.access().isLookup()) {
            for (Map.Entry<String, Part<Test>> filter : filters.entrySet()) {
                Input input = choice.values().get(filter.getKey());
                if (input != null) {
                    compare(sql.add(joint), filter.getValue().get(), input);
                    joint = " AND ";
                }
            }
        }
        return sql;
    }

    private void compare(Sql sql, Test test, Input input) {
        String operator = test.condition.operator();
        Value value = sql.check(test.field, input, "Parameter", test.condition.operand());
        if (!operator.endsWith("LIKE")) {
            String relation = operator.equals("=") ? " = " : operator.equals("!=") ? " <> " : " " + operator + " ";
            if (test.field.is(Field.Trait.UNIX_TIME) && !Times.isMysqlTimestamp(value)) {
                sql.add(expression(test.field) + relation).bind(value);
            } else if (test.field.is(Field.Trait.UNIX_TIME) || operator.equals("=")) {
                sql.add(test.column).add(relation).bind(test.field, value);
            } else {
                sql.add(test.column).add(relation).bindInFull(value);
            }
            return;
        }
        sql.leaveUnchecked(test.condition.operand());
        boolean knowsBackslash = database == Database.POSTGRESQL || database == Database.MYSQL;
        String escape = knowsBackslash ? "" : " ESCAPE '\\'";
        if (operator.equals("LIKE")) {
            sql.add(test.column).add(" LIKE ").bindInFull(value).add(escape);
        } else {
            sql.add("(" + test.column + " NOT LIKE ")
                    .bindInFull(value)
                    .add(escape + " OR " + test.column + " IS NULL)");
        }
    }

    private Sql page(Sql sql, Paging paging) {
        Value limit = Value.of(ValueType.BIGINT, Long.toString(paging.limit() + 1));
        Value offset = Value.of(ValueType.BIGINT, Long.toString(paging.offset()));
        return switch (database) {
            case POSTGRESQL, MYSQL, SQLITE ->
                sql.add(" LIMIT ").bind(limit).add(" OFFSET ").bind(offset);
            default ->
                sql.add(" OFFSET ")
                        .bind(offset)
                        .add(" ROWS FETCH NEXT ")
                        .bind(limit)
                        .add(" ROWS ONLY");
        };
    }

    /** Without them, pages could repeat and miss rows. */
    private List<Field> tieBreakers() {
        return isBaseTable()
                ? shape.primaryKey().stream()
                        .map(column -> shape.field(column, view.place()))
                        .toList()
                : columns().stream()
                        .map(Named::field)
                        .filter(field -> database != Database.POSTGRESQL
                                || !field.typeName().matches("_?(json|xml|point)"))
                        .toList();
    }

    private Route routeOf(Access access) {
        return requireNonNull(routes.get(access)).get();
    }

    private <T> Part<T> fit(Supplier<T> part) {
        try {
            return new Part<>(part.get(), null);
        } catch (Mismatch mismatch) {
            mismatches.add(mismatch);
            return new Part<>(null, mismatch);
        }
    }

    private Selection select() {
        List<Named> columns = expand(view.columns());
        List<Presentation.Shown> shown = columns.stream()
                .map(column -> new Presentation.Shown(column.name, isWidened(column.field)))
                .toList();
        String list = columns.stream().map(column -> expression(column.field)).collect(Collectors.joining(", "));
        String plain = columns.stream()
                .map(column -> database.quote(column.field.name()))
                .collect(Collectors.joining(", "));
        // A real star shows a new column at once.
        boolean isStar = view.columns().size() == 1 && view.columns().get(0).isStar() && list.equals(plain);
        Presentation presentation = new Presentation(endpoint, isStar ? List.of() : shown);
        if (!columns.isEmpty()) {
            presentation.requireShowable(
                    columns.stream().map(column -> column.field.type()).toList(),
                    !view.accesses().isEmpty() && view.accesses().stream().noneMatch(Access::isLookup));
        }
        return new Selection(columns, "SELECT " + (isStar ? "*" : list) + " FROM " + shape.sql(), presentation);
    }

    private String expression(Field field) {
        String column = database.quote(field.name());
        if (field.is(Field.Trait.UNIX_TIME)) {
            return "UNIX_TIMESTAMP(" + column + ")";
        }
        // A BIT would come as bytes, and a ZEROFILL number, which is always unsigned, with its zeros.
        return isWidened(field) ? column + " + 0e0" : field.is(Field.Trait.UNSIGNED) ? column + " + 0" : column;
    }

    /** MySQL shows only six digits of a FLOAT. */
    private boolean isWidened(Field field) {
        return database == Database.MYSQL && field.type() == ValueType.REAL;
    }

    private List<Named> expand(List<ColumnName> names) {
        List<Named> columns = new ArrayList<>();
        for (ColumnName name : names) {
            if (name.isStar()) {
                shape.fields().forEach(field -> columns.add(new Named(field.name(), field)));
            } else {
                columns.add(new Named(name.alias(), shape.field(name.name(), name.place())));
            }
        }
        return columns;
    }

    private Route route(Access access) {
        List<Field> key = shape.key(access);
        List<Test> tests = new ArrayList<>();
        for (Condition condition : access.conditions()) {
            boolean isPositional = condition.column().isEmpty();
            int count = access.conditions().size();
            if (isPositional && (access.isLookup() ? count != key.size() : count > key.size())) {
                throw new Mismatch(
                        access.place(),
                        "the index has the columns %s, but %d values are given for them"
                                .formatted(key.stream().map(Field::name).toList(), count));
            }
            tests.add(test(
                    condition,
                    isPositional ? key.get(tests.size()) : shape.field(condition.column(), condition.place())));
        }
        return new Route(tests, key);
    }

    private Test test(Condition condition, Field field) {
        String column = database.quote(field.name());
        if (condition.operator().endsWith("LIKE")) {
            boolean needsCast = database == Database.POSTGRESQL && field.type() != ValueType.TEXT;
            return new Test(
                    condition,
                    Field.parameter(field.name(), ValueType.TEXT),
                    needsCast ? "CAST(" + column + " AS text)" : column);
        }
        Field compared = condition.operator().equals("=") ? field : field.unlimited();
        try {
            if (condition.isConstant()) {
                Values.of(compared, Input.of(condition.operand()), database);
            }
        } catch (Misfit misfit) {
            throw new Mismatch(condition.place(), "the constant for " + field.name() + " " + misfit.getMessage());
        }
        return new Test(condition, compared, column);
    }
}
