package sqlrelay.federation.sql;

import org.jspecify.annotations.Nullable;

/**
 * A query, perhaps explained or inserted.
 *
 * @param queryStart where the query begins in the text
 * @param target for INSERT, its table, with the columns in the alias
 */
public record ParsedStatement(Mode mode, Query.@Nullable Named target, Query query, int queryStart) {
    public enum Mode {
        RUN,
        EXPLAIN,
        ANALYZE
    }
}
