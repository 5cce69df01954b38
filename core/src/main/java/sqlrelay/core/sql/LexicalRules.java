package sqlrelay.core.sql;

/**
 * How a database cuts text into tokens.
 *
 * @param backslashEscapes whether a backslash escapes the next character in an ordinary string
 * @param doubleQuotedStrings whether double quotes make a string rather than an identifier
 */
public record LexicalRules(Family family, boolean backslashEscapes, boolean doubleQuotedStrings) {
    public static final LexicalRules STANDARD = new LexicalRules(Family.STANDARD, false, false);
    public static final LexicalRules POSTGRESQL = new LexicalRules(Family.POSTGRESQL, false, false);
    public static final LexicalRules MYSQL = mysql(false, false);
    public static final LexicalRules SQLITE = new LexicalRules(Family.SQLITE, false, false);
    public static final LexicalRules SQL_SERVER = new LexicalRules(Family.SQL_SERVER, false, false);
    public static final LexicalRules ORACLE = new LexicalRules(Family.ORACLE, false, false);

    private static final LexicalRules POSTGRESQL_ESCAPING = new LexicalRules(Family.POSTGRESQL, true, false);

    /** Databases that share their quotes, comments and routine bodies. */
    public enum Family {
        STANDARD,
        POSTGRESQL,
        MYSQL,
        SQLITE,
        SQL_SERVER,
        ORACLE
    }

    public static LexicalRules postgresql(boolean standardConformingStrings) {
        return standardConformingStrings ? POSTGRESQL : POSTGRESQL_ESCAPING;
    }

    /** MySQL under the {@code sql_mode} flags of these names. */
    public static LexicalRules mysql(boolean ansiQuotes, boolean noBackslashEscapes) {
        return new LexicalRules(Family.MYSQL, !noBackslashEscapes, !ansiQuotes);
    }
}
