package sqlrelay.federation.sql;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A query, perhaps explained or inserted.
 *
 * @param queryStart where the query begins in the text
 * @param target for INSERT, its table, with the columns in the alias
 * @param tables every name in a FROM clause, including those that WITH defines
 */
public record ParsedStatement(
        Mode mode, Query.@Nullable Named target, Query query, int queryStart, Set<List<String>> tables) {
    public enum Mode {
        RUN,
        EXPLAIN,
        ANALYZE
    }
}
