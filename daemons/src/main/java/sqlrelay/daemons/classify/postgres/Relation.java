package sqlrelay.daemons.classify.postgres;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.classify.Effect;

/** A table, view, sequence or composite type. It changes only while its catalog is being built. */
final class Relation {
    /** @param baseType the type beneath any domains */
    record Column(String name, int number, long type, long baseType, boolean hasModifier) {}

    private final long oid;
    private final String name;
    private final char kind;
    private final long rowType;

    /** In order; none for the system's own relations. */
    final List<Column> columns = new ArrayList<>();
    /** The column numbers of each unique, valid index that has no predicate or expression. */
    final List<List<Integer>> keys = new ArrayList<>();

    final List<Long> children = new ArrayList<>();
    /** Whether triggers, rules or row security have a say in writes. */
    boolean interceptsWrites;
    /** See {@link PgCatalog#isCachedSequence}. */
    boolean cachesValues;

    Relation(long oid, String name, char kind, long rowType) {
        this.oid = oid;
        this.name = name;
        this.kind = kind;
        this.rowType = rowType;
    }

    char kind() {
        return kind;
    }

    /** Whether its rows are stored in one place, under its own indexes. */
    boolean isPlain() {
        return (kind == 'r' || kind == 'm') && children.isEmpty() && !columns.isEmpty();
    }

    @Nullable
    Column column(String columnName) {
        return columns.stream()
                .filter(c -> c.name().equals(columnName))
                .findAny()
                .orElse(null);
    }

    void addTo(Code code, Use use) {
        switch (use) {
            case DRAW -> {
                code.add(Effect.DRAWS_SEQUENCES);
                code.unrepeatable = true;
                if (kind == 'S') {
                    code.sequences.add(oid);
                }
            }
            case PEEK -> code.peekedSequences.add(oid);
            case COERCE_COLUMNS -> linkColumns(code, Use.COERCE);
            case HOLD_COLUMNS -> linkColumns(code, Use.HOLD);
            case DEFAULTS -> linkColumns(code, Use.TYPE_DEFAULT);
            case READ -> {
                code.relations.add(name);
                code.unproven |= kind == 'f' || kind == 'S'; // A standby's sequences run ahead of the primary's.
                code.unrepeatable |= kind == 'S' || isBeyondSight();
                code.link(Use.HOLD, rowType);
                children.forEach(child -> code.link(use, child));
            }
            default -> addWrite(code, use);
        }
    }

    /** Whether its rows change by other means than statements that name it. */
    private boolean isBeyondSight() {
        return kind == 'f' || oid < PgCatalog.FIRST_USER_OID;
    }

    private void addWrite(Code code, Use use) {
        code.written.add(name);
        code.writesUnknown |= isBeyondSight();
        code.link(Use.READ, oid);
        children.forEach(child -> code.link(use, child));
        if (use == Use.INSERT) {
            code.link(Use.DEFAULTS, oid);
        }
        if (use == Use.INSERT || use == Use.UPDATE) {
            code.link(Use.COERCE_COLUMNS, oid);
        }
    }

    private void linkColumns(Code code, Use use) {
        for (Column column : columns) {
            if (column.type() >= PgCatalog.FIRST_USER_OID) {
                code.link(use, column.type());
            }
        }
    }
}
