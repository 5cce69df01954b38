package sqlrelay.daemons.classify.mysql;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.classify.CodeGraph;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.mysql.Code.Link;
import sqlrelay.daemons.classify.mysql.Code.Use;
import sqlrelay.daemons.classify.mysql.MyCatalog.Part;

/** Makes a {@link MyCatalog} of the server's answers, in which NULL is an empty string. */
final class CatalogBuilder {
    private static final Set<String> LOCAL_ENGINES =
            Words.of("innodb myisam aria memory mrg_myisam csv archive rocksdb");
    private static final List<Use> WRITES = List.of(Use.INSERT, Use.UPDATE, Use.DELETE);

    private final Map<CatalogQuery, Set<List<String>>> answers;
    private final Set<String> harmless;
    private final Map<Link, List<Part>> parts = new HashMap<>();

    CatalogBuilder(Map<CatalogQuery, Set<List<String>>> answers, Set<String> harmless) {
        this.answers = answers;
        this.harmless = harmless;
    }

    MyCatalog build() {
        ServerVersion server =
                ServerVersion.of(rows(CatalogQuery.VERSION).get(0).get(0));
        Grants grants = new Grants(rows(CatalogQuery.GRANTS));
        addTables(server, grants);
        addTriggers();
        addForeignKeys();
        addVirtualColumns();
        addRoutines();
        for (List<String> row : rows(CatalogQuery.SEQUENCE_DEFAULTS)) {
            add(Use.INSERT, nameIn(row), opaque("a column of " + nameIn(row) + " whose default is a sequence"));
        }
        for (List<String> row : rows(CatalogQuery.LOADABLE_FUNCTIONS)) {
            Name name = Name.of("", row.get(0));
            add(Use.FUNCTION, name, opaque("the loadable function " + name));
        }
        harmless.stream()
                .filter(name -> !name.contains("."))
                .forEach(
                        name -> parts.put(new Link(Use.FUNCTION, new Name("", name)), List.of(CatalogBuilder::unread)));
        return new MyCatalog(
                server, parts, grants.seesEverything(), answers.containsKey(CatalogQuery.LOADABLE_FUNCTIONS));
    }

    private void addTables(ServerVersion server, Grants grants) {
        Map<List<String>, String> views = new HashMap<>();
        rows(CatalogQuery.VIEWS).forEach(row -> views.put(row.subList(0, 2), row.get(2)));
        Set<List<String>> described = new HashSet<>();
        for (List<String> row : rows(CatalogQuery.TABLES)) {
            Name name = nameIn(row);
            // Whatever DDL holds is shown as a table without an engine.
            if (row.get(2).equals("VIEW") || !row.get(3).isEmpty()) {
                described.add(row.subList(0, 2));
            }
            if (row.get(2).equals("VIEW")) {
                String query = views.getOrDefault(row.subList(0, 2), "");
                add(Use.READ, name, new Body("the view " + name, query, "", List.of())::addTo);
                continue;
            }
            boolean local = LOCAL_ENGINES.contains(Unquote.lowerCase(row.get(3)))
                    && !row.get(2).equals("SEQUENCE");
            add(Use.READ, name, local ? (code, catalog) -> {} : CatalogBuilder::unproven);
            if (!local || row.get(3).equalsIgnoreCase("mrg_myisam")) { // Its rows are other tables' rows.
                add(Use.READ, name, (code, catalog) -> code.unrepeatable = true);
                WRITES.forEach(use -> add(use, name, (code, catalog) -> code.writesUnknown = true));
            }
            if (!grants.hasAny(name, "trigger")
                    && !(server.listsTriggersToWriters() && grants.hasAny(name, "insert", "update", "delete"))) {
                Part hidden = opaque("the triggers of " + name + ", which the relay's login may not list");
                WRITES.forEach(use -> add(use, name, hidden));
            }
        }
        for (List<String> row : rows(CatalogQuery.NAMES)) {
            Name name = nameIn(row);
            if (name.database().equals("sys")) {
                add(Use.READ, name, opaque("the view " + name));
            } else if (MyCatalog.SYSTEM_DATABASES.contains(name.database())) {
                add(Use.READ, name, CatalogBuilder::unproven);
            } else if (!described.contains(row)) {
                add(Use.READ, name, CatalogBuilder::held);
            }
        }
    }

    private void addTriggers() {
        for (List<String> row : rows(CatalogQuery.TRIGGERS)) {
            Name name = Name.of(row.get(0), row.get(3));
            Body body = new Body("the trigger " + name, row.get(4), row.get(5), List.of());
            for (Use use : WRITES) {
                if (row.get(2).contains(use.name())) {
                    add(
                            use,
                            nameIn(row),
                            isHarmless(name) ? (code, catalog) -> code.writesUnknown = true : body::addTo);
                }
            }
        }
    }

    /** Every key is taken to cascade. A cascade fires no triggers. */
    private void addForeignKeys() {
        Map<Name, List<Name>> children = new HashMap<>();
        Set<Name> visible = new HashSet<>();
        rows(CatalogQuery.NAMES).forEach(row -> visible.add(nameIn(row)));
        for (List<String> row : rows(CatalogQuery.FOREIGN_KEYS)) {
            Name parent = Name.of(row.get(2), row.get(3));
            children.computeIfAbsent(parent, key -> new ArrayList<>()).add(nameIn(row));
        }
        CodeGraph<Name, Name> keys = new CodeGraph<>(table -> table);
        for (Name parent : children.keySet()) {
            Consumer<Consumer<Name>> cascade = action -> keys.walk(parent, table -> {
                action.accept(table);
                return children.getOrDefault(table, List.of());
            });
            Part writes = (code, catalog) -> cascade.accept(table -> code.written.add(table.name()));
            if (visible.contains(parent)) {
                add(Use.UPDATE, parent, writes);
                add(Use.DELETE, parent, writes);
            } else { // What cascades into it can't be seen.
                cascade.accept(table -> {
                    if (visible.contains(table)) {
                        add(Use.READ, table, (code, catalog) -> code.unrepeatable = true);
                    }
                });
            }
        }
    }

    /** MariaDB lets them read the clock, but they can't use tables or leave state. */
    private void addVirtualColumns() {
        for (List<String> row : rows(CatalogQuery.VIRTUAL_COLUMNS)) {
            add(Use.READ, nameIn(row), (code, catalog) -> {
                Code expression = new Code(code.home);
                new Body("a virtual column", "select " + row.get(2), "", List.of()).addTo(expression, catalog);
                code.unrepeatable |= expression.unrepeatable || isTime(row.get(3));
            });
        }
    }

    private void addRoutines() {
        Map<List<String>, List<String>> parameters = new HashMap<>();
        for (List<String> row : rows(CatalogQuery.PARAMETERS)) {
            parameters
                    .computeIfAbsent(row.subList(0, 3), key -> new ArrayList<>())
                    .add(Name.fold(row.get(3)));
            if (isTime(row.get(4))) {
                add(useOfRoutine(row), nameIn(row), (code, catalog) -> code.unrepeatable = true);
            }
        }
        for (List<String> row : rows(CatalogQuery.ROUTINES)) {
            Name name = nameIn(row);
            if (row.get(2).startsWith("PACKAGE")) {
                add(Use.PACKAGE, name, opaque("the package " + name));
                continue;
            }
            String label = "the " + Unquote.lowerCase(row.get(2)) + " " + name;
            Body body = new Body(label, row.get(3), row.get(4), parameters.getOrDefault(row.subList(0, 3), List.of()));
            add(useOfRoutine(row), name, isHarmless(name) ? CatalogBuilder::harmless : body::addTo);
        }
    }

    private static Use useOfRoutine(List<String> row) {
        return row.get(2).equals("FUNCTION") ? Use.FUNCTION : Use.PROCEDURE;
    }

    /** See {@link Words#TIME_CALLS}. */
    private static boolean isTime(String type) {
        return type.equals("time");
    }

    private boolean isHarmless(Name name) {
        return harmless.contains(name.name()) || harmless.contains(name.toString());
    }

    private void add(Use use, Name name, Part part) {
        parts.computeIfAbsent(new Link(use, name), key -> new ArrayList<>(1)).add(part);
    }

    private List<List<String>> rows(CatalogQuery query) {
        return List.copyOf(answers.getOrDefault(query, Set.of()));
    }

    private static Name nameIn(List<String> row) {
        return Name.of(row.get(0), row.get(1));
    }

    private static void unproven(Code code, MyCatalog catalog) {
        code.unproven = true;
        code.unrepeatable = true;
    }

    private static void unread(Code code, MyCatalog catalog) {
        unproven(code, catalog);
        code.writesUnknown = true;
    }

    private static void held(Code code, MyCatalog catalog) {
        unread(code, catalog);
        code.add(Effect.UNKNOWN_NAMES);
        code.add(Effect.HELD_TABLES);
    }

    /** A routine that leaves nothing else may still insert. */
    private static void harmless(Code code, MyCatalog catalog) {
        code.add(Effect.SETS_INSERT_ID);
        code.writesUnknown = true;
        code.unrepeatable = true;
    }

    private static Part opaque(String reason) {
        return (code, catalog) -> code.opaque(reason);
    }
}
