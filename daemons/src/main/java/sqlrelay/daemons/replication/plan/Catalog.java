package sqlrelay.daemons.replication.plan;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What a database holds, as far as it decides whether a write comes out the same twice. It is built from rows whose
 * first three columns are a letter, a schema and a name:
 *
 * <pre>
 * R  a relation      its quoted name, its kind
 * C  its column      name, quoted name, type, default, traits; in order
 * K  its unique key  the key's name, one column
 * H  its hook        events, code
 * V  its virtual column  code
 * P  its parent      schema, name
 * F  its foreign key schema, name, event on update, event on delete
 * M  a routine       body, traits
 * I  a cue of {@link HiddenCode}  the code, the least use that sets it off, "check" if it is one
 * E  an event trigger  the call that it makes, the statements of upkeep that set it off
 * W  a function that can be written as a row's field
 * B  a built-in function that is volatile, or an aggregate  {@code v} if volatile
 * S  a function that returns a set
 * T  a domain with a default
 * D  another database
 * </pre>
 */
public final class Catalog {
    /**
     * @param body null if it can't be read
     * @param traits {@code s} if it sets its own search path, {@code p} if its names are bound already, {@code c} if it is
     *     compiled or an aggregate, {@code i} if it is immutable, {@code v} if it is neither that nor an extension's
     *     stable function
     */
    record Routine(String schema, @Nullable String body, String traits) {
        boolean has(char trait) {
            return traits.indexOf(trait) >= 0;
        }
    }

    record EventTrigger(String call, List<String> upkeep) {}

    private final Map<List<String>, Relation> relations = new LinkedHashMap<>();
    private final Map<String, List<Relation>> byName = new HashMap<>();
    private final Map<String, List<Routine>> routines = new HashMap<>();
    private final HiddenCode hidden = new HiddenCode();
    private final List<EventTrigger> eventTriggers = new ArrayList<>();
    private final Set<String> columnNames = new HashSet<>();
    private final Set<String> rowFunctions = new HashSet<>();
    private final Map<String, Boolean> builtInIsVolatile = new HashMap<>();
    private final Set<String> setFunctions = new HashSet<>();
    private final Set<String> typesWithDefault = new HashSet<>();
    private final Set<String> otherDatabases = new HashSet<>();

    public Catalog(List<String[]> rows) {
        for (String[] row : rows) {
            switch (row[0]) {
                case "R" -> add(new Relation(row[1], row[2], row[3], Relation.Kind.valueOf(row[4])));
                case "M" ->
                    routines.computeIfAbsent(row[2], name -> new ArrayList<>())
                            .add(new Routine(row[1], row[3], row[4]));
                case "I" -> hidden.add(row[2], row[3], HiddenCode.Use.valueOf(row[4]), !row[5].isEmpty());
                case "E" -> eventTriggers.add(new EventTrigger(row[3], List.of(row[4].split(","))));
                case "W" -> rowFunctions.add(row[2]);
                case "C" -> columnNames.add(row[3]);
                case "B" -> builtInIsVolatile.merge(row[2], row[3].equals("v"), Boolean::logicalOr);
                case "S" -> setFunctions.add(row[2]);
                case "T" -> typesWithDefault.add(row[2]);
                case "D" -> otherDatabases.add(row[2]);
                default -> {}
            }
        }
        for (String[] row : rows) {
            Relation relation = relations.get(List.of(row[1], row[2]));
            if (relation != null) {
                addPart(relation, row);
            }
        }
        hidden.judge(this);
    }

    /** The rows that two copies must have in common, each as a line. */
    public static Set<String> outline(List<String[]> rows) {
        Set<String> lines = new TreeSet<>();
        String table = "";
        int position = 0;
        for (String[] row : rows) {
            if (row[0].equals("C")) {
                position = row[2].equals(table) ? position + 1 : 0;
                table = row[2];
            }
            if (!"BSDVIEW".contains(row[0])) {
                lines.add(row[2] + "\t" + String.join("\t", row) + (row[0].equals("C") ? position : ""));
            }
        }
        return lines;
    }

    public Collection<Relation> relations() {
        return relations.values();
    }

    List<Relation> named(String name) {
        return byName.getOrDefault(name, List.of());
    }

    List<Routine> routines(String name) {
        return routines.getOrDefault(name, List.of());
    }

    HiddenCode hidden() {
        return hidden;
    }

    List<EventTrigger> eventTriggers() {
        return eventTriggers;
    }

    boolean hasColumn(String name) {
        return columnNames.contains(name);
    }

    boolean takesRow(String function) {
        return rowFunctions.contains(function);
    }

    boolean isUnsteadyBuiltIn(String name) {
        return builtInIsVolatile.containsKey(name);
    }

    boolean isBuiltInAggregate(String name) {
        return !builtInIsVolatile.getOrDefault(name, true);
    }

    boolean returnsSet(String function) {
        return setFunctions.contains(function);
    }

    boolean hasDefault(String type) {
        return typesWithDefault.contains(type);
    }

    boolean isOtherDatabase(String name) {
        return otherDatabases.contains(name) && !byName.containsKey(name);
    }

    private void add(Relation relation) {
        Relation twin = relations.get(List.of(relation.schema, relation.name));
        // MariaDB's names are looked up without their case, which is all that may tell two tables apart.
        Relation kept =
                twin == null ? relation : new Relation(twin.schema, twin.name, twin.sql(), Relation.Kind.UNSAFE);
        relations.put(List.of(kept.schema, kept.name), kept);
        List<Relation> namesakes = byName.computeIfAbsent(kept.name, name -> new ArrayList<>());
        namesakes.remove(twin);
        namesakes.add(kept);
    }

    private void addPart(Relation relation, String[] row) {
        switch (row[0]) {
            case "C" ->
                relation.columns()
                        .add(new Relation.Column(row[3], row[4], row[5], Objects.toString(row[6], ""), row[7]));
            case "K" ->
                relation.keys.computeIfAbsent(row[3], key -> new HashSet<>()).add(row[4]);
            case "H" -> relation.hooks.add(new Relation.Hook(row[3], row[4]));
            case "V" -> relation.expressions.add(row[3]);
            case "P" -> {
                Relation parent = relations.get(List.of(row[3], row[4]));
                if (parent != null) {
                    relation.parent = parent;
                    parent.children.add(relation);
                }
            }
            case "F" -> {
                relation.hasForeignKeys = true;
                Relation referenced = relations.get(List.of(row[3], row[4]));
                if (referenced != null) {
                    referenced.referrers.add(new Relation.Referrer(relation, row[5], row[6]));
                }
            }
            default -> {}
        }
    }
}
