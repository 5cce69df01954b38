package sqlrelay.federation.shard.catalog;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import sqlrelay.config.ShardsConfig;
import sqlrelay.config.ShardsConfig.Method;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.federation.shard.catalog.CatalogSql.Section;
import sqlrelay.federation.shard.catalog.Relation.Reference;
import sqlrelay.federation.shard.catalog.Relation.Spread;
import sqlrelay.federation.shard.catalog.Routines.Reach;
import sqlrelay.federation.shard.map.KeyType;
import sqlrelay.federation.shard.map.Partitioning;
import sqlrelay.federation.shard.sql.Outline;
import sqlrelay.federation.shard.sql.Tokens;
import sqlrelay.federation.shard.sql.Use;

/** Fills a catalog, and notes on each relation what the shards can't keep of its promises. */
final class CatalogReader {
    private static final int FIRST_VALUE = 2;
    private static final String NEEDS_FIRST = "uses a sequence or a table that only the first shard has";

    private final Catalog catalog;
    private final List<String[]> rows;
    private final ShardsConfig config;
    private final Map<Long, Long> parents = new HashMap<>();
    private final Set<Long> inherited = new HashSet<>();
    private final Set<Relation> placedViews = new HashSet<>();

    CatalogReader(Catalog catalog, List<String[]> rows, ShardsConfig config) {
        this.catalog = catalog;
        this.rows = rows;
        this.config = config;
    }

    void read() {
        List<List<String>> hidden = new ArrayList<>();
        for (String[] row : rows) {
            List<String> values = List.of(row).subList(FIRST_VALUE, row.length);
            long id = Long.parseLong(row[1]);
            if (row[0].equals(Section.RELATION.name())) {
                catalog.add(new Relation(
                        id, values.get(0), values.get(1), values.get(2).charAt(0), values.get(3)));
                if (!values.get(4).isEmpty()) {
                    parents.put(id, Long.valueOf(values.get(4)));
                    inherited.add(Long.valueOf(values.get(4)));
                }
            } else if (row[0].equals(Section.ROUTINE.name())) {
                catalog.routines()
                        .add(
                                values.get(0),
                                isTrue(values.get(1)),
                                values.get(2),
                                isTrue(values.get(3)),
                                isTrue(values.get(4)));
            } else if (row[0].equals(Section.OPERATOR.name())) {
                if (values.get(2).isEmpty()) {
                    hidden.add(values);
                } else {
                    catalog.routines().add(values.get(2), false, '"' + values.get(1) + '"', false, false);
                }
            }
        }
        each(Section.COLUMN, this::addColumn);
        catalog.relations().stream().filter(Relation::isTable).forEach(this::placeTable);
        placeViews();
        // Functions that name a view are judged by its place, so the calls in views are looked at once all have one.
        placeViews();
        judgeHidden(hidden);
        each(Section.UNIQUE, CatalogReader::checkUnique);
        each(Section.FOREIGN_KEY, this::checkForeignKey);
        each(Section.CHECK, this::checkCondition);
        each(Section.TRIGGER, this::checkTrigger);
        each(Section.RULE, (relation, values) -> refuseWrites(relation, "has a rule, and rules can't be followed"));
        each(Section.POLICY, this::checkPolicy);
        catalog.relations().forEach(this::checkDefaults);
    }

    private void placeViews() {
        placedViews.clear();
        catalog.relations().forEach(this::placeView);
    }

    /** For the casts and operators that no symbol of their own gives away. */
    private void judgeHidden(List<List<String>> hidden) {
        Map<String, String> faults = new HashMap<>();
        for (List<String> values : hidden) {
            Set<String> calls = Set.of(values.get(1));
            Reach reach = catalog.routines().ofCalls(calls);
            if (!reach.isLocal() && catalog.routines().mayUseTables(calls)) {
                String title = "the " + Utf8View.toText(values.get(0));
                String fault = reach.fault().isEmpty() ? NEEDS_FIRST : reach.fault();
                catalog.hiddenFaults.add(title + " " + fault);
                for (String name : values.get(3).split("\n", -1)) {
                    faults.put(name, "may use %s, which %s; drop it, or change its function".formatted(title, fault));
                }
            }
        }
        if (!faults.isEmpty()) {
            catalog.routines().addHidden(faults);
            placeViews();
        }
    }

    private void each(Section section, BiConsumer<Relation, List<String>> reader) {
        for (String[] row : rows) {
            Relation relation = row[0].equals(section.name()) ? catalog.withId(Long.parseLong(row[1])) : null;
            if (relation != null) {
                reader.accept(relation, List.of(row).subList(FIRST_VALUE, row.length));
            }
        }
    }

    private void addColumn(Relation relation, List<String> values) {
        if (!values.get(8).isEmpty()) {
            catalog.addType(values.get(8), values.get(2));
        }
        relation.columns.add(new Attribute(
                Integer.parseInt(values.get(0)),
                values.get(1),
                values.get(2),
                values.get(3),
                KeyType.named(values.get(4)),
                values.get(5),
                values.get(6),
                !values.get(7).isEmpty()));
    }

    /** A partition or child table is placed as the table at the top is. */
    private void placeTable(Relation table) {
        while (parents.containsKey(table.root)) {
            table.root = Objects.requireNonNull(parents.get(table.root));
        }
        table.hasChildren = inherited.contains(table.id());
        Relation root = Objects.requireNonNullElse(catalog.withId(table.root), table);
        Optional<ShardsConfig.Table> entry = entryOf(root);
        if (entry.isEmpty()) {
            entryOf(table)
                    .ifPresent(own -> refuseUse(table, "is a part of " + root + ", which is not in the shard map"));
            return;
        }
        ShardsConfig.Table mapped = entry.get();
        table.spread = mapped.method() == Method.REFERENCE ? Spread.COPIED : Spread.SHARDED;
        if (!table.isSharded()) {
            return;
        }
        Attribute key = table.column(Utf8View.of(mapped.key())).orElse(null);
        if (key == null || key.isGenerated()) {
            refuseUse(table, "needs a column \"%s\" that is not generated, for its shard key".formatted(mapped.key()));
        } else if (key.keyType() == KeyType.OTHER && mapped.method() != Method.EXPRESSION) {
            refuseUse(table, "has a shard key whose type or collation only method=\"expression\" can take");
        } else {
            try {
                table.partitioning =
                        new Partitioning(mapped, key.keyType(), config.shards().size());
                table.key = key;
            } catch (RelayError unsuitable) {
                refuseUse(table, "does not suit its entry: " + unsuitable.getMessage());
            }
        }
    }

    private Optional<ShardsConfig.Table> entryOf(Relation table) {
        return config.table(Utf8View.toText(table.schema()), Utf8View.toText(table.name()));
    }

    private void placeView(Relation view) {
        if (view.definition().isEmpty() || !placedViews.add(view)) {
            return;
        }
        Outline outline = Outline.read(Tokens.of(view.definition(), LexicalRules.POSTGRESQL));
        Reach reach = catalog.routines().of(outline);
        List<Spread> sources = new ArrayList<>();
        for (Use use : outline.uses()) {
            Optional<Relation> source = catalog.find(use.schema(), use.name());
            source.ifPresent(this::placeView);
            source.filter(read -> !read.readFault.isEmpty()).ifPresent(read -> view.readFault = read.readFault);
            sources.add(source.map(Relation::spread).orElse(Spread.FIRST));
        }
        if (sources.contains(Spread.SHARDED) || sources.contains(Spread.SPANNING)) {
            view.spread = Spread.SPANNING;
        } else if (view.isView()
                && !reach.needsFirst()
                && !sources.contains(Spread.FIRST)
                && !catalog.routines().varies(outline.calls())) {
            view.spread = Spread.COPIED;
        } else {
            view.spread = Spread.FIRST;
        }
        if (!reach.fault().isEmpty()) {
            refuseUse(view, reach.fault());
        } else if (view.spread == Spread.SPANNING && !view.isView()) {
            refuseUse(view, "is a materialized view of a sharded table, and would hold one shard's rows");
        } else if (sources.stream().anyMatch(spread -> spread != Spread.FIRST)) {
            view.writeFault = Catalog.VIEW_OF_MAPPED_TABLES;
        }
    }

    private static void checkUnique(Relation table, List<String> values) {
        List<Attribute> columns = columnsOf(table, values.get(2));
        if (isTrue(values.get(1))) {
            table.primaryKey = columns;
            table.isKeyDeferrable = isTrue(values.get(3));
        }
        if (table.key != null && !columns.contains(table.key)) {
            refuseWrites(
                    table,
                    "has the unique constraint %s, which can't be enforced across shards: it lacks the shard key \"%s\""
                            .formatted(Utf8View.toText(values.get(0)), Utf8View.toText(table.key.name())));
        }
    }

    private void checkForeignKey(Relation child, List<String> values) {
        Relation parent = catalog.withId(Long.parseLong(values.get(1)));
        if (parent == null) {
            return;
        }
        Reference reference = new Reference(
                values.get(0),
                child,
                columnsOf(child, values.get(2)),
                parent,
                columnsOf(parent, values.get(3)),
                values.get(4).charAt(0),
                values.get(5).charAt(0));
        parent.referrers.add(reference);
        String fault = faultOf(reference);
        if (!fault.isEmpty()) {
            String sentence = "foreign key \"%s\" of %s can't be enforced across shards: %s"
                    .formatted(Utf8View.toText(reference.name()), child, fault);
            child.writeFault = sentence;
            parent.writeFault = sentence;
        }
    }

    private static String faultOf(Reference reference) {
        Relation child = reference.child();
        Relation parent = reference.parent();
        int keyAt = child.key == null ? -1 : reference.columns().indexOf(child.key);
        boolean resetsKey = "nd".indexOf(reference.onUpdate()) >= 0 || "nd".indexOf(reference.onDelete()) >= 0;
        if (keyAt >= 0 && (resetsKey || (reference.onUpdate() == 'c' && !parent.isSharded()))) {
            return "its action would change a shard key";
        }
        if (parent.spread == Spread.COPIED || (parent.spread == Spread.FIRST && child.spread == Spread.FIRST)) {
            return "";
        }
        boolean staysOnShard = keyAt >= 0
                && reference.parentColumns().get(keyAt).equals(parent.key)
                && child.partitioning().group().equals(parent.partitioning().group());
        return staysOnShard
                ? ""
                : parent
                        + " must be a reference table, or the key must join the shard keys of tables that are sharded alike";
    }

    private void checkCondition(Relation table, List<String> values) {
        Set<String> calls =
                catalog.routines().callsOf(Outline.read(Tokens.of("SELECT " + values.get(1), LexicalRules.POSTGRESQL)));
        if (catalog.routines().mayUseTables(calls)) {
            checkCalls(table, calls, "has the check \"%s\", which ".formatted(Utf8View.toText(values.get(0))));
        }
    }

    private void checkTrigger(Relation table, List<String> values) {
        String trigger = "has the trigger \"%s\", which ".formatted(Utf8View.toText(values.get(0)));
        if (table.key != null && assigns(values.get(2), table.key)) {
            refuseWrites(table, trigger + "sets the shard key after the row's shard has been chosen");
        }
        checkCalls(table, Set.of(values.get(1)), trigger);
    }

    /** For what runs on a row's shard as the row is written. */
    private void checkCalls(Relation table, Set<String> calls, String subject) {
        Reach reach = catalog.routines().ofCalls(calls);
        if (!reach.fault().isEmpty()) {
            refuseWrites(table, subject + reach.fault());
        } else if (table.isSharded() && reach.needsFirst()) {
            refuseWrites(table, subject + NEEDS_FIRST);
        }
    }

    private static boolean assigns(String body, Attribute column) {
        String field = "\\bnew(\\s*\\.\\s*\"?" + Pattern.quote(column.name()) + "\"?|(?!\\s*\\.))(?![\\w$])";
        return Pattern.compile("(?is)" + field + "\\s*:=|(;|\\b(begin|then|else|loop))\\s*" + field
                        + "\\s*=|\\binto\\s+(strict\\s+)?(new\\.\\w+\\s*,\\s*)*" + field)
                .matcher(body)
                .find();
    }

    private void checkPolicy(Relation table, List<String> values) {
        Outline outline = Outline.read(Tokens.of("SELECT " + values.get(1), LexicalRules.POSTGRESQL));
        Reach reach = catalog.routines().of(outline);
        boolean isAtHand = reach.fault().isEmpty() && (table.spread == Spread.FIRST || !reach.needsFirst());
        for (Use use : outline.uses()) {
            Spread spread =
                    catalog.find(use.schema(), use.name()).map(Relation::spread).orElse(Spread.COPIED);
            isAtHand &= spread == Spread.COPIED || (spread == Spread.FIRST && table.spread == Spread.FIRST);
        }
        if (!isAtHand) {
            refuseUse(
                    table,
                    "has the policy \"%s\", which reads rows on other shards"
                            .formatted(Utf8View.toText(values.get(0))));
        }
    }

    private void checkDefaults(Relation table) {
        for (Attribute column : table.columns) {
            String fault = catalog.routines().ofExpression(column.defaultSql()).fault();
            if (!fault.isEmpty()) {
                refuseWrites(table, "has a default that " + fault);
            }
        }
    }

    /** @param numbers an array's text, such as {@code {1,3}} */
    private static List<Attribute> columnsOf(Relation table, String numbers) {
        return Arrays.stream(numbers.split("[{},]"))
                .flatMap(number ->
                        table.columns.stream().filter(column -> number.equals(Integer.toString(column.number()))))
                .toList();
    }

    private static void refuseUse(Relation relation, String predicate) {
        relation.readFault = relation + " " + predicate;
    }

    private static void refuseWrites(Relation relation, String predicate) {
        relation.writeFault = relation + " " + predicate;
    }

    private static boolean isTrue(String value) {
        return value.equals("true");
    }
}
