package sqlrelay.federation;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.Value;
import sqlrelay.federation.algebra.Table;
import sqlrelay.federation.catalog.ServerCatalog;
import sqlrelay.federation.plan.Plan;
import sqlrelay.federation.sql.ParsedStatement;

/**
 * A statement that is ready to run, and what its plan was made from.
 *
 * @param target the table that INSERT fills, with only the fields that it sets
 * @param assumed the bound values that are built into the plan
 */
record Prepared(
        ParsedStatement.Mode mode,
        Plan plan,
        List<Column> columns,
        @Nullable Table target,
        Map<Integer, Value> assumed,
        ServerCatalog.Basis basis) {

    boolean holdsFor(List<Value> values, ServerCatalog catalog) {
        return assumed.entrySet().stream().allMatch(value -> value.getValue().equals(values.get(value.getKey())))
                && catalog.upholds(basis);
    }

    /** Roughly its size in bytes. */
    int weight() {
        return 8192
                + 2
                        * (plan.engineSql().length()
                                + plan.fetches().stream()
                                        .mapToInt(fetch -> fetch.sql().length())
                                        .sum());
    }
}
