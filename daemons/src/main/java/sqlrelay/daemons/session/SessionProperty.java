package sqlrelay.daemons.session;

/** What a session can be asked about itself. The first three can also be set. */
public enum SessionProperty {
    CATALOG,
    SCHEMA,
    /** In the SQL standard's words, in lower case, such as {@code read committed}. */
    ISOLATION,
    USER,
    DATABASE_VERSION,
    LAST_INSERT_ID
}
