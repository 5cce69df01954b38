package sqlrelay.federation.shard.sql;

/**
 * One mention of a table or view in a statement.
 *
 * @param item its tokens, from ONLY if that is written to the end of its name
 * @param path its name
 * @param alias what the statement calls it
 * @param style how a subquery would have to be written in its place
 */
public record Use(Span item, Span path, String alias, Style style, boolean isWritten) {
    public enum Style {
        WITH_ALIAS,
        WITHOUT_ALIAS,
        /** Its alias renames its columns. */
        RENAMED,
        /** {@code TABLE name}. */
        WHOLE_QUERY
    }

    public String name() {
        return path.lastName();
    }

    public String schema() {
        return path.qualifier();
    }

    /** The text that reads from this query instead. */
    public String replacement(String query) {
        return switch (style) {
            case WITH_ALIAS, RENAMED -> "(" + query + ")";
            case WITHOUT_ALIAS -> "(" + query + ") AS " + Sql.name(alias);
            case WHOLE_QUERY -> "SELECT * FROM (" + query + ") AS " + Sql.name(alias);
        };
    }
}
