package sqlrelay.federation.shard.catalog;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.federation.shard.map.Partitioning;
import sqlrelay.federation.shard.sql.Sql;

/** A table or view, and where its rows are. Names are raw text. It does not change once its {@link Catalog} is built. */
public final class Relation {
    public enum Spread {
        /** On the first shard alone. */
        FIRST,
        /** The same on every shard. */
        COPIED,
        SHARDED,
        /** A view that reads a sharded table. */
        SPANNING
    }

    /**
     * A foreign key.
     *
     * @param onUpdate as {@code pg_constraint} spells the action
     */
    public record Reference(
            String name,
            Relation child,
            List<Attribute> columns,
            Relation parent,
            List<Attribute> parentColumns,
            char onUpdate,
            char onDelete) {}

    private final long id;
    private final String schema;
    private final String name;
    private final char kind;
    private final String definition;
    final List<Attribute> columns = new ArrayList<>();
    final List<Reference> referrers = new ArrayList<>();
    List<Attribute> primaryKey = List.of();
    Spread spread = Spread.FIRST;
    long root;
    boolean isKeyDeferrable;
    boolean hasChildren;

    @Nullable
    Attribute key;

    @Nullable
    Partitioning partitioning;

    String readFault = "";
    String writeFault = "";

    Relation(long id, String schema, String name, char kind, String definition) {
        this.id = id;
        this.schema = schema;
        this.name = name;
        this.kind = kind;
        this.definition = definition;
        this.root = id;
    }

    public long id() {
        return id;
    }

    /** The id of the table that it is a partition of, at any depth; or else its own. */
    public long root() {
        return root;
    }

    public String schema() {
        return schema;
    }

    public String name() {
        return name;
    }

    public String sql() {
        return Sql.name(schema) + "." + Sql.name(name);
    }

    public boolean isTable() {
        return kind == 'r' || kind == 'p';
    }

    public boolean isView() {
        return kind == 'v';
    }

    /** A view's query. */
    public String definition() {
        return definition;
    }

    public Spread spread() {
        return spread;
    }

    public boolean isSharded() {
        return spread == Spread.SHARDED;
    }

    public List<Attribute> columns() {
        return columns;
    }

    public Optional<Attribute> column(String columnName) {
        return columns.stream()
                .filter(column -> column.name().equals(columnName))
                .findFirst();
    }

    /** Empty if it has none. */
    public List<Attribute> primaryKey() {
        return primaryKey;
    }

    /** Whether two rows can have the same primary key for a while. */
    public boolean isKeyDeferrable() {
        return isKeyDeferrable;
    }

    /** Whether it shows rows of tables that inherit from it, to which an INSERT does not find its way as to partitions. */
    public boolean hasHeirs() {
        return hasChildren && kind == 'r';
    }

    /** The foreign keys that refer to it. */
    public List<Reference> referrers() {
        return referrers;
    }

    /** Only of a sharded table that has no {@link #readFault}. */
    public Attribute key() {
        return Objects.requireNonNull(key);
    }

    /** Only of a sharded table that has no {@link #readFault}. */
    public Partitioning partitioning() {
        return Objects.requireNonNull(partitioning);
    }

    /** Why it can't be used at all on shards, or empty. */
    public String readFault() {
        return readFault;
    }

    /** Why it can't be written on shards, or empty. */
    public String writeFault() {
        return readFault.isEmpty() ? writeFault : readFault;
    }

    /** Its name for a message. */
    @Override
    public String toString() {
        return Utf8View.toText(Sql.name(name));
    }
}
