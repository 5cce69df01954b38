package sqlrelay.federation.shard.sql;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What routing needs to know of a query or a write.
 *
 * @param functions the items of FROM clauses that are function calls, each with its alias
 * @param writes those in its WITH clause, and then the statement itself if it is one
 * @param calls the names of the functions that it may call, and its symbols, which may be operators
 * @param drivers of a query that works row by row: the tables whose rows are never made up by an outer join. Empty for
 *     one that sorts, groups, limits or combines its rows
 * @param outputCalls the functions that the outermost query's list of columns calls
 * @param locksRows whether it has FOR UPDATE or the like
 */
public record Outline(
        Span text,
        List<Use> uses,
        List<Span> functions,
        List<Equality> equalities,
        List<Write> writes,
        boolean isWrite,
        Set<String> calls,
        List<Use> drivers,
        Set<String> outputCalls,
        boolean locksRows) {
    public static final Set<String> SYSTEM_COLUMNS = Set.of("ctid", "tableoid", "xmin", "xmax", "cmin", "cmax");

    /** The tables that a name may refer to: those of one FROM clause, and then those further out. */
    public record Scope(
            List<Use> uses,
            List<String> otherAliases,
            @Nullable Scope outer) {}

    /** A column's name where it stands. */
    public record ColumnName(String schema, String qualifier, String name, Scope scope) {}

    /**
     * A condition that a column equals another, or one of some values.
     *
     * @param filtered the tables whose rows count for nothing unless they meet it
     */
    public record Equality(ColumnName column, @Nullable ColumnName other, List<Operand> values, List<Use> filtered) {}

    public static Outline read(Span text) {
        return new OutlineReader().read(text);
    }

    public static boolean isQuery(Span text) {
        return OutlineReader.isQuery(text);
    }

    /** The outermost queries in parentheses, without those. */
    public static List<Span> subqueries(Span text) {
        return OutlineReader.subqueries(text);
    }

    /** Whether {@link #read} is for this text. */
    public static boolean isQueryOrWrite(Span text) {
        return OutlineReader.isQuery(text) || text.isAny(0, "(", "insert", "update", "delete", "merge");
    }

    /** With calls that only the catalog can tell from columns. */
    public Outline alsoCalling(Set<String> names) {
        return new Outline(
                text,
                uses,
                functions,
                equalities,
                writes,
                isWrite,
                union(calls, names),
                drivers,
                union(outputCalls, names),
                locksRows);
    }

    public boolean namesSystemColumn() {
        return text.mentions(SYSTEM_COLUMNS.toArray(String[]::new));
    }

    /** The statement itself, if it is a write. */
    public Optional<Write> write() {
        return isWrite ? Optional.of(writes.get(writes.size() - 1)) : Optional.empty();
    }

    private static Set<String> union(Set<String> one, Set<String> other) {
        return Stream.concat(one.stream(), other.stream()).collect(Collectors.toSet());
    }
}
