package sqlrelay.backupschema.database;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.backupschema.archive.Definition;
import sqlrelay.backupschema.archive.Field;
import sqlrelay.backupschema.archive.Key;
import sqlrelay.backupschema.archive.Table;

/** An object in a live database's catalog. */
public final class Item {
    static final String UNSUPPORTED = "backups do not carry this kind of object";

    final String kind;

    /** Tells it from every other object of its kind. */
    final String identity;

    final Set<Item> needs = new LinkedHashSet<>();
    final List<Field> columns = new ArrayList<>();
    final List<Key> keys = new ArrayList<>();

    /** With {@link #name}, what patterns are matched against. */
    String schema = "";

    String name;

    @Nullable
    Item owner;

    Definition.Phase phase = Definition.Phase.BEFORE_ROWS;

    /** Empty for what goes with its owner, and for what is shared and never replaced. */
    String drop = "";

    /** Why it can't be carried, or empty. */
    String problem = "";

    boolean holdsRows;
    boolean carried;

    private final List<Supplier<List<String>>> statements = new ArrayList<>();

    Item(String kind, String identity) {
        this.kind = kind;
        this.identity = identity;
        this.name = identity;
    }

    Item makes(String sql) {
        return makes(() -> List.of(sql));
    }

    /** Adds statements that are only worked out if the object is carried, since that may need rights on it. */
    Item makes(Supplier<List<String>> sql) {
        statements.add(sql);
        return this;
    }

    Item partOf(@Nullable Item whole) {
        owner = whole;
        return this;
    }

    Item in(Definition.Phase when) {
        phase = when;
        return this;
    }

    Item droppedBy(String sql) {
        drop = sql;
        return this;
    }

    Item unsupported() {
        problem = UNSUPPORTED;
        return this;
    }

    Item root() {
        return owner == null ? this : owner.root();
    }

    boolean isRelation() {
        return kind.endsWith(Definition.TABLE) || kind.endsWith("view");
    }

    public String title() {
        return kind + " " + identity;
    }

    public boolean isTable(String inSchema, Set<String> names) {
        return kind.equals(Definition.TABLE) && schema.equals(inSchema) && names.contains(name);
    }

    Table table() {
        return new Table(title(), schema, name, List.copyOf(columns), List.copyOf(keys));
    }

    Definition definition() {
        List<String> sql =
                statements.stream().flatMap(some -> some.get().stream()).toList();
        return new Definition(kind, identity, owner == null ? "" : owner.title(), phase, sql);
    }
}
