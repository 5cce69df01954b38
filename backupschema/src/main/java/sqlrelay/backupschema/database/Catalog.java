package sqlrelay.backupschema.database;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import sqlrelay.backupschema.archive.Definition;
import sqlrelay.backupschema.archive.Field;
import sqlrelay.backupschema.archive.Key;
import sqlrelay.backupschema.archive.Table;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;

/** Every object of a database, and which depends on which. */
public final class Catalog {
    /** What shards and replication record of their servers. In another database it would be false. */
    private static final Pattern RELAYS_OWN = Pattern.compile(String.join(
            "|",
            "schema sqlrelay(_same)?",
            "table sqlrelay[._](shard_map|shard_commits|copies|copy_commits|locks)",
            "sequence sqlrelay\\.version",
            "function sqlrelay\\.(advance|draw|lock_all|moment|raise_version|settle)\\(.*",
            "function sqlrelay_same\\..*"));

    private final List<Item> items = new ArrayList<>();
    private final Map<String, Item> byTitle = new HashMap<>();

    /** What a backup takes, and a line for each chosen object that it can't. */
    public record Choice(List<Definition> definitions, List<Table> tables, List<String> omitted) {}

    /** What is in a restore's way, and the statements that remove it. */
    public record Clearance(List<String> titles, List<String> drops) {}

    /** Objects are made in the order of their adding, unless one needs another. */
    Item add(String kind, String identity) {
        Item item = new Item(kind, identity);
        items.add(item);
        byTitle.put(item.title(), item);
        return item;
    }

    @Nullable
    Item find(String kind, String identity) {
        return byTitle.get(kind + " " + identity);
    }

    @Nullable
    Item relation(String identity) {
        return byTitle.getOrDefault(Definition.TABLE + " " + identity, find("view", identity));
    }

    Item addTable(String name, String quoted) {
        Item table = add(Definition.TABLE, name).droppedBy("drop table " + quoted);
        table.holdsRows = true;
        return table;
    }

    /** Takes lines of: table, name, declared type, value type, size, scale, default, not null, generated, identity. */
    void addColumns(List<Sql.Line> lines) {
        for (Sql.Line line : lines) {
            Item table = find(Definition.TABLE, line.text(0));
            if (table != null) {
                table.columns.add(new Field(
                        line.text(1),
                        line.text(2),
                        ValueType.valueOf(line.text(3).strip()),
                        line.number(4),
                        line.number(5),
                        line.text(6),
                        traits(line.flag(7), line.flag(8), line.flag(9))));
            }
        }
    }

    static List<Field.Trait> traits(boolean notNull, boolean generated, boolean identity) {
        Map<Field.Trait, Boolean> applies =
                Map.of(Field.Trait.NOT_NULL, notNull, Field.Trait.GENERATED, generated, Field.Trait.IDENTITY, identity);
        return applies.keySet().stream().filter(applies::get).sorted().toList();
    }

    /**
     * Takes a line for each column of each key, in order: table, title, name, kind, column, and for a foreign key the
     * parent, its column, and the rules for update and delete.
     */
    void addKeys(List<Sql.Line> lines) {
        for (List<Sql.Line> group : group(lines, line -> List.of(line.text(0), line.text(1)))) {
            Sql.Line first = group.get(0);
            Item table = find(Definition.TABLE, first.text(0));
            Key.Kind kind = Key.Kind.valueOf(first.text(3).strip());
            boolean foreign = kind == Key.Kind.FOREIGN;
            if (table != null) {
                table.keys.add(new Key(
                        first.text(1),
                        first.text(2),
                        kind,
                        texts(group, 4),
                        foreign ? Definition.TABLE + " " + first.text(5) : "",
                        foreign ? texts(group, 6) : List.of(),
                        actions(first.text(7), first.text(8))));
            }
        }
    }

    static Collection<List<Sql.Line>> group(List<Sql.Line> lines, Function<Sql.Line, Object> by) {
        return lines.stream()
                .collect(Collectors.groupingBy(by, LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    static List<String> texts(List<Sql.Line> lines, int column) {
        return lines.stream().map(line -> line.text(column)).toList();
    }

    /** RESTRICT and NO ACTION are left out: some databases know only one, and each has one as its default. */
    static String actions(String onUpdate, String onDelete) {
        return action("update", onUpdate) + action("delete", onDelete);
    }

    private static String action(String event, String rule) {
        String words = rule.strip().toLowerCase(Locale.ROOT);
        return words.equals("cascade") || words.startsWith("set") ? " on " + event + " " + words : "";
    }

    public Choice choose(Patterns patterns) {
        checkMatches(patterns);
        List<Item> ordered = ordered();
        Set<Item> roots = chosenRoots(patterns);
        List<Definition> definitions = new ArrayList<>();
        List<Table> tables = new ArrayList<>();
        List<String> omitted = new ArrayList<>();
        for (Item item : ordered) {
            boolean chosen = item.owner == null ? roots.contains(item) : item.owner.carried;
            if (!chosen || isExcluded(item, patterns)) {
                continue;
            }
            Item missing = item.needs.stream()
                    .filter(need -> !need.carried)
                    .findFirst()
                    .orElse(null);
            if (!item.problem.isEmpty()) {
                omitted.add(item.title() + ": " + item.problem);
                continue;
            } else if (missing != null && !item.holdsRows) {
                omitted.add(item.title() + ": it needs " + missing.root().title() + ", which is not in the backup");
                continue;
            } else if (missing != null) {
                // Rows are too precious to leave out for want of a type.
                omitted.add(missing.title() + ": create it before a restore, since " + item.title() + " needs it");
            }
            item.carried = true;
            definitions.add(item.definition());
            if (item.holdsRows) {
                tables.add(item.table());
            }
        }
        return new Choice(definitions, tables, omitted);
    }

    public Clearance clear(Predicate<Item> isInTheWay) {
        List<String> titles = new ArrayList<>();
        List<String> drops = new ArrayList<>();
        for (Item item : ordered()) {
            if (!item.drop.isEmpty() && isInTheWay.test(item.root())) {
                drops.add(item.drop);
                if (item.owner == null) {
                    titles.add(item.title());
                }
            }
        }
        Collections.reverse(drops);
        return new Clearance(titles, titles.isEmpty() ? List.of() : drops);
    }

    /** A mistyped pattern must not give an empty backup that replaces a full one. */
    private void checkMatches(Patterns patterns) {
        for (String pattern : patterns.includes()) {
            if (items.stream()
                    .noneMatch(item -> item.owner == null && Patterns.matches(pattern, item.schema, item.name))) {
                throw new RelayError(
                        ErrorKind.INVALID_INPUT,
                        "nothing matches --include " + pattern,
                        "",
                        "A pattern is a name or schema.name, with * and ?. Quote it against the command shell.");
            }
        }
    }

    /** Those that match, and the types, functions and the like that they need. Other tables are never drawn in. */
    private Set<Item> chosenRoots(Patterns patterns) {
        Set<Item> roots = new HashSet<>();
        items.stream()
                .filter(item -> item.owner == null && patterns.chooses(item.schema, item.name))
                .filter(item -> !RELAYS_OWN.matcher(item.title()).matches())
                .forEach(roots::add);
        for (int known = -1; known < roots.size(); ) {
            known = roots.size();
            for (Item item : items) {
                if (roots.contains(item.root())) {
                    item.needs.stream()
                            .map(Item::root)
                            .filter(need -> !need.isRelation())
                            .forEach(roots::add);
                }
            }
        }
        return roots;
    }

    private static boolean isExcluded(Item item, Patterns patterns) {
        boolean hasOwnName = item.owner == null || item.isRelation() || item.kind.equals("trigger");
        return hasOwnName && patterns.excludes(item.schema, item.name);
    }

    private List<Item> ordered() {
        Set<Item> ordered = new LinkedHashSet<>();
        items.forEach(item -> place(item, new HashSet<>(), ordered));
        return ordered.stream().sorted(Comparator.comparing(item -> item.phase)).toList();
    }

    private static void place(Item item, Set<Item> waiting, Set<Item> ordered) {
        if (ordered.contains(item)) {
            return;
        }
        waiting.add(item);
        for (Item first : Stream.concat(Stream.ofNullable(item.owner), item.needs.stream())
                .toList()) {
            if (waiting.contains(first)) {
                item.problem = "it and " + first.title() + " need each other";
                continue;
            }
            place(first, waiting, ordered);
            if (first.phase.compareTo(item.phase) > 0) {
                item.phase = first.phase;
                item.problem =
                        item.holdsRows ? "it needs " + first.title() + ", which is made after the rows" : item.problem;
            }
        }
        waiting.remove(item);
        ordered.add(item);
    }
}
