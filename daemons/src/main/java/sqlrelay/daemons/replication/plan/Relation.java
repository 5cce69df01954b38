package sqlrelay.daemons.replication.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table, view or sequence, with all that a write to it sets off. It doesn't change once its catalog is built. */
public final class Relation {
    public enum Kind {
        TABLE,
        VIEW,
        /** Counts up, one value at a time, and never starts again. */
        SEQUENCE,
        ODD_SEQUENCE,
        /** Its rows lie elsewhere, or a rollback doesn't undo a write to it. */
        UNSAFE
    }

    /**
     * One column.
     *
     * @param sql its name, quoted
     * @param fallback its default, or empty
     * @param traits {@code a} for GENERATED ALWAYS AS IDENTITY, {@code i} for AUTO_INCREMENT, {@code t} if the server
     *     may put the time in it unasked, {@code h} if it is invisible, {@code o} if the default is its domain's,
     *     {@code v} if it is virtual
     */
    public record Column(String name, String sql, String type, String fallback, String traits) {
        public boolean isVirtual() {
            return has('v');
        }

        boolean has(char trait) {
            return traits.indexOf(trait) >= 0;
        }
    }

    /**
     * A trigger, rule, policy or view's query.
     *
     * @param events the initials of select, insert, update, delete and truncate; and {@code D} if it may be deferred
     * @param code null if the login may not read it
     */
    record Hook(String events, @Nullable String code) {}

    /** A foreign key to this table. Each action is the event that it causes in the child, or empty. */
    record Referrer(Relation child, String onUpdate, String onDelete) {}

    final String schema;
    final String name;
    final List<Hook> hooks = new ArrayList<>();

    /** MariaDB's virtual columns. */
    final List<String> expressions = new ArrayList<>();

    final Map<String, Set<String>> keys = new HashMap<>();
    final List<Relation> children = new ArrayList<>();
    final List<Referrer> referrers = new ArrayList<>();

    @Nullable
    Relation parent;

    boolean hasForeignKeys;

    private final String sql;
    private final Kind kind;
    private final List<Column> columns = new ArrayList<>();

    Relation(String schema, String name, String sql, Kind kind) {
        this.schema = schema;
        this.name = name;
        this.sql = sql;
        this.kind = kind;
    }

    static @Nullable Relation only(List<Relation> relations) {
        return relations.size() == 1 ? relations.get(0) : null;
    }

    public String name() {
        return name;
    }

    /** Its quoted name, which needs no search path. */
    public String sql() {
        return sql;
    }

    public Kind kind() {
        return kind;
    }

    public List<Column> columns() {
        return columns;
    }

    public boolean isSequence() {
        return kind == Kind.SEQUENCE || kind == Kind.ODD_SEQUENCE;
    }

    /** The same for a table and its partitions, in every relay and in every client's character set. */
    public int lockKey() {
        if (parent != null) {
            return parent.lockKey();
        }
        int key = 0;
        for (int at = 0; at < sql.length(); at++) {
            key = sql.charAt(at) < 0x80 ? 31 * key + sql.charAt(at) : key;
        }
        return key & Integer.MAX_VALUE;
    }

    @Nullable
    Column autoIncrement() {
        return columns.stream().filter(column -> column.has('i')).findFirst().orElse(null);
    }

    /** Whether the server may put the time in one of its columns unasked. */
    boolean stampsTime() {
        return columns.stream().anyMatch(column -> column.has('t'));
    }

    @Override
    public String toString() {
        return sql;
    }
}
