package sqlrelay.federation.shard.catalog;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ShardsConfig;
import sqlrelay.core.Column;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.federation.shard.sql.Sql;

/** The tables that every shard has, joined to the shard map. It does not change once built. */
public final class Catalog {
    /** The one {@link Relation#writeFault} that is no reason to refuse a definition. */
    public static final String VIEW_OF_MAPPED_TABLES = "a view of sharded or reference tables can't be written to";

    private final Map<Long, Relation> byId = new LinkedHashMap<>();
    private final Map<String, List<Relation>> byName = new HashMap<>();
    private final Map<String, String> types = new HashMap<>();
    private final Routines routines = new Routines(this::named);

    /** Why each cast or operator that no statement's text gives away would be wrong on a shard. */
    final List<String> hiddenFaults = new ArrayList<>();

    private Catalog() {}

    /** Reads the answer to {@link CatalogSql#LOAD}, as raw text */
    public static Catalog of(List<String[]> rows, ShardsConfig config) {
        Catalog catalog = new Catalog();
        new CatalogReader(catalog, rows, config).read();
        return catalog;
    }

    public Collection<Relation> relations() {
        return byId.values();
    }

    public @Nullable Relation withId(long id) {
        return byId.get(id);
    }

    /** Those of this name, in any schema. */
    public List<Relation> named(String name) {
        return byName.getOrDefault(name, List.of());
    }

    public Optional<Relation> find(String schema, String name) {
        return named(name).stream()
                .filter(relation -> relation.schema().equals(schema))
                .findFirst();
    }

    public List<String> hiddenFaults() {
        return hiddenFaults;
    }

    public Routines routines() {
        return routines;
    }

    /** Whether a column's default has to be worked out on the first shard, where the sequences are. */
    public boolean drawsOnFirst(Attribute column) {
        return !column.isGenerated()
                && routines.ofExpression(column.defaultSql()).needsFirst();
    }

    /** A result column's type, without a length that a cast would cut values to. It may not be on the search path. */
    public String typeSql(Column column) {
        String name = Utf8View.of(column.typeName());
        return types.getOrDefault(name, Sql.name(name));
    }

    /** For a column's type whose name no other has. */
    void addType(String name, String sql) {
        types.put(name, sql);
    }

    void add(Relation relation) {
        byId.put(relation.id(), relation);
        byName.computeIfAbsent(relation.name(), name -> new ArrayList<>()).add(relation);
    }
}
