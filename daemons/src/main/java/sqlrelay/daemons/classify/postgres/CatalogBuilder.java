package sqlrelay.daemons.classify.postgres;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import sqlrelay.daemons.classify.postgres.CatalogSql.Section;
import sqlrelay.daemons.classify.postgres.Code.Link;

/** Builds the pages that {@link CatalogSql#load} sends, row by row, and puts them in place of their old versions. */
final class CatalogBuilder {
    private static final List<Use> STORES = List.of(Use.INSERT, Use.UPDATE);
    private static final List<Use> WRITES = List.of(Use.INSERT, Use.UPDATE, Use.DELETE);
    private static final Map<Use, Integer> TRIGGER_BITS =
            Map.of(Use.INSERT, 4, Use.DELETE, 8, Use.UPDATE, 16, Use.TRUNCATE, 32);
    private static final Map<String, Use> RULE_EVENTS = Map.of("2", Use.UPDATE, "3", Use.INSERT, "4", Use.DELETE);

    private final Set<String> harmlessFunctions;
    private final PgCatalog previous;
    private final List<CatalogPage> pages;
    private final List<Relation> relations = new ArrayList<>();
    /** Names and columns that recur from table to table are kept once. */
    private final Map<Object, Object> recurring = new HashMap<>();

    private Section section = Section.PAGES;
    /** Where the row at hand belongs. */
    private CatalogPage page = CatalogPage.UNREAD;

    /** The values of one row, counted from 1; NULL reads as empty. */
    private static final class Row {
        private final String[] values;

        Row(String[] values) {
            this.values = values;
        }

        String text(int index) {
            return Objects.requireNonNullElse(values[index], "");
        }

        long number(int index) {
            return Long.parseLong(values[index]);
        }

        boolean isTrue(int index) {
            return text(index).equals("true");
        }

        List<Long> numbers(int index) {
            return Arrays.stream(text(index).split(" ")).map(Long::valueOf).toList();
        }
    }

    CatalogBuilder(Set<String> harmlessFunctions, PgCatalog previous) {
        this.harmlessFunctions = harmlessFunctions;
        this.previous = previous;
        this.pages = new ArrayList<>(previous.pages());
    }

    void add(String[] values) {
        Section next = Section.valueOf(values[0]);
        Row row = new Row(values);
        int number = CatalogPage.numberOf(next.isCommon() ? CatalogPage.COMMON : row.number(1));
        page = pages.get(number);
        if (next.compareTo(section) < 0
                || (next != Section.PAGES && page == previous.pages().get(number))) {
            throw new IllegalStateException("a row of the catalog's " + next + " came out of turn");
        }
        section = next;
        add(row);
    }

    /** The previous catalog itself if no page has changed. */
    PgCatalog build() {
        relations.forEach(relation -> relation.columns.sort(Comparator.comparingInt(Relation.Column::number)));
        return pages.equals(previous.pages()) ? previous : new PgCatalog(List.copyOf(pages));
    }

    private void add(Row row) {
        switch (section) {
            case PAGES -> pages.set((int) row.number(1), new CatalogPage(row.text(2)));
            case SCHEMAS -> page.schemas.put(row.number(1), row.text(2));
            case BUILT_IN_ROUTINES -> addBuiltIn(row);
            case TYPES -> addType(row);
            case RELATIONS -> addRelation(row);
            case ROUTINES -> addRoutine(row);
            case AGGREGATES -> row.numbers(2).forEach(part -> link(Use.SIGNATURE, row.number(1), Use.APPLY, part));
            case OPERATORS -> name(Use.Space.OPERATORS, row, false);
            case CASTS -> addCast(row);
            case IDENTITIES -> link(Use.DEFAULTS, row.number(1), Use.DRAW, row.number(2));
            case EVENT_TRIGGERS -> link(Use.DEFINE, 0, Use.CALL, row.number(1));
            case DEFAULTS -> tree(row.isTrue(2) ? STORES : List.of(Use.DEFAULTS), row.number(1), row.text(3));
            case CHECKS -> tree(row.isTrue(2) ? List.of(Use.COERCE) : STORES, row.number(1), row.text(3));
            case PARTITION_KEYS -> tree(STORES, row.number(1), row.text(2));
            case FOREIGN_KEYS -> addForeignKey(row);
            case POLICIES -> addPolicy(row);
            case COLUMNS -> ifListed(row, relation -> addColumn(relation, row));
            case CACHED_SEQUENCES -> ifListed(row, sequence -> sequence.cachesValues = true);
            case INDEXES -> ifListed(row, relation -> addIndex(relation, row));
            case CHILDREN -> ifListed(row, relation -> addChild(relation, row));
            case TRIGGERS -> ifListed(row, relation -> addTrigger(relation, row));
            case RULES -> ifListed(row, relation -> addRule(relation, row));
        }
    }

    /** Passes over what belongs to temporary relations. */
    private void ifListed(Row row, Consumer<Relation> action) {
        Relation relation = page.relations.get(row.number(1));
        if (relation != null) {
            action.accept(relation);
        }
    }

    private void addBuiltIn(Row row) {
        long oid = row.number(1);
        page.routines.put(oid, new Routine(oid, row.text(2), row.text(4), row.isTrue(5), "", "", false, "", "", ""));
        name(Use.Space.FUNCTIONS, row, false);
        if (row.isTrue(6)) {
            name(Use.Space.UNARY_FUNCTIONS, row, false);
        }
    }

    private void addRoutine(Row row) {
        long oid = row.number(1);
        String name = row.text(2);
        boolean harmless = harmlessFunctions.contains(name) || harmlessFunctions.contains(row.text(12) + "." + name);
        page.routines.put(
                oid,
                new Routine(
                        oid,
                        name,
                        row.text(4),
                        false,
                        row.text(7),
                        row.text(8),
                        harmless,
                        row.text(9),
                        row.text(10),
                        row.text(11)));
        name(Use.Space.FUNCTIONS, row, false);
        List<Long> types = row.numbers(6);
        if (row.isTrue(5)) {
            // A computed field name is taken to be on a row, so only functions of users' types could answer to it.
            name(
                    Use.Space.UNARY_FUNCTIONS,
                    row,
                    types.get(1) >= PgCatalog.FIRST_USER_OID && row.text(8).isEmpty());
        }
        types.stream()
                .filter(type -> type >= PgCatalog.FIRST_USER_OID)
                .forEach(type -> link(Use.SIGNATURE, oid, Use.COERCE, type));
    }

    private void addType(Row row) {
        Type type = new Type(row.number(1), row.number(4), row.number(5), row.number(6));
        page.types.put(type.oid(), type);
        name(Use.Space.TYPES, row, type.base() != 0);
        tree(List.of(Use.TYPE_DEFAULT), type.oid(), row.text(7));
    }

    private void addCast(Row row) {
        boolean betweenBuiltIns = true;
        for (long type : List.of(row.number(2), row.number(3))) {
            if (type >= PgCatalog.FIRST_USER_OID) {
                betweenBuiltIns = false;
                link(Use.HOLD, type, Use.APPLY, row.number(1));
            }
        }
        if (betweenBuiltIns) {
            link(Use.EVALUATE, 0, Use.APPLY, row.number(1));
        }
    }

    private void addRelation(Row row) {
        long oid = row.number(1);
        Relation relation = new Relation(oid, once(row.text(2)), row.text(4).charAt(0), row.number(5));
        relation.interceptsWrites = row.isTrue(6);
        page.relations.put(oid, relation);
        relations.add(relation);
        name(Use.Space.RELATIONS, row, oid >= PgCatalog.FIRST_USER_OID);
    }

    private void addColumn(Relation relation, Row row) {
        long type = row.number(4);
        relation.columns.add(
                once(new Relation.Column(once(row.text(2)), (int) row.number(3), type, baseOf(type), row.isTrue(5))));
    }

    /** A domain's base never changes, so a page may keep this although the domain is in another. */
    private long baseOf(long oid) {
        Type type = pageOf(oid).types.get(oid);
        return type == null || type.base() == 0 ? oid : baseOf(type.base());
    }

    private void addIndex(Relation relation, Row row) {
        tree(STORES, row.number(1), row.text(5));
        if (row.isTrue(2) && row.text(5).isEmpty()) {
            relation.keys.add(once(row.numbers(4).stream()
                    .limit(row.number(3))
                    .map(Long::intValue)
                    .toList()));
        }
    }

    private void addChild(Relation parent, Row row) {
        long child = row.number(2);
        parent.children.add(child);
        if (parent.kind() == 'p') { // An update can move a row to another partition, which takes no defaults.
            link(Use.UPDATE, row.number(1), Use.DELETE, child);
            link(Use.UPDATE, row.number(1), Use.MOVE_IN, child);
            link(Use.MOVE_IN, row.number(1), Use.MOVE_IN, child);
        }
    }

    private void addForeignKey(Row row) {
        long parent = row.number(1);
        long child = row.number(2);
        link(Use.TRUNCATE, parent, Use.TRUNCATE, child);
        addKeyAction(Use.UPDATE, parent, row.text(3), child);
        addKeyAction(Use.DELETE, parent, row.text(4), child);
    }

    private void addKeyAction(Use event, long parent, String action, long child) {
        if (action.equals("c")) {
            link(event, parent, event, child);
        } else if (action.equals("n") || action.equals("d")) {
            link(event, parent, Use.UPDATE, child);
        }
        if (action.equals("d")) {
            link(event, parent, Use.DEFAULTS, child);
        }
    }

    private void addTrigger(Relation relation, Row row) {
        relation.interceptsWrites = true;
        TRIGGER_BITS.forEach((event, bit) -> {
            if ((row.number(3) & bit) != 0) {
                for (Use use : event == Use.INSERT ? List.of(event, Use.MOVE_IN) : List.of(event)) {
                    link(use, row.number(1), Use.CALL, row.number(2));
                    tree(List.of(use), row.number(1), row.text(4));
                }
            }
        });
    }

    private void addPolicy(Row row) {
        boolean forReads = row.text(2).equals("r") || row.text(2).equals("*");
        tree(forReads ? List.of(Use.READ) : WRITES, row.number(1), row.text(3));
        tree(STORES, row.number(1), row.text(4));
    }

    private void addRule(Relation relation, Row row) {
        long oid = row.number(1);
        Code rule = new Code();
        NodeTree.read(row.text(3), pageOf(0).routines, rule);
        Use event = RULE_EVENTS.get(row.text(2));
        if (event != null) {
            relation.interceptsWrites = true;
            attach(event, oid, code -> code.addAll(rule));
        } else if (relation.kind() == 'm') {
            attach(Use.REFRESH, oid, code -> code.addAll(rule));
        } else {
            attach(Use.READ, oid, code -> code.addAll(rule));
            for (Use write : List.of(Use.INSERT, Use.UPDATE, Use.DELETE, Use.DEFAULTS)) {
                attach(
                        write,
                        oid,
                        code -> rule.links.stream()
                                .filter(link -> link.use() == Use.READ)
                                .forEach(base -> code.link(write, base.oid())));
            }
        }
    }

    /** Lists the object whose id, name and schema start the row. */
    private void name(Use.Space space, Row row, boolean answersToAny) {
        page.addName(space, once(row.text(2)), row.number(1), row.number(3));
        if (answersToAny) {
            page.addName(space, Name.ANY, row.number(1), row.number(3));
        }
    }

    private void tree(List<Use> uses, long oid, String tree) {
        Map<Long, Routine> builtIns = pageOf(0).routines; // The catalog must not keep this builder alive.
        if (!tree.isEmpty()) {
            uses.forEach(use -> attach(use, oid, code -> NodeTree.read(tree, builtIns, code)));
        }
    }

    private void link(Use use, long oid, Use otherUse, long other) {
        attach(use, oid, code -> code.link(otherUse, other));
    }

    private void attach(Use use, long oid, Consumer<Code> part) {
        page.parts
                .computeIfAbsent(new Link(use, oid), link -> new ArrayList<>(1))
                .add(part);
    }

    private CatalogPage pageOf(long oid) {
        return pages.get(CatalogPage.numberOf(oid));
    }

    @SuppressWarnings("unchecked") // Each is kept under an equal key.
    private <T> T once(T value) {
        return (T) recurring.computeIfAbsent(value, same -> same);
    }
}
