package sqlrelay.core;

/** Why something failed, in terms that each front end maps to its own protocol's codes. */
public enum ErrorKind {
    /** The database itself refused; the error carries the database's own SQLSTATE and number. */
    DATABASE("XX000"),
    LOGIN_REFUSED("28P01"),
    ACCESS_DENIED("28000"),
    /** The firewall refused a statement; the session goes on. */
    FORBIDDEN("42501"),
    UNKNOWN_DATABASE("3D000"),
    QUEUE_FULL("53300"),
    POOL_EXHAUSTED("53300"),
    DATABASE_DOWN("08001"),
    CONNECTION_LOST("08006"),
    CANCELLED("57014"),
    IDLE_TIMEOUT("57P05"),
    SHUTTING_DOWN("57P01"),
    PROTOCOL_VIOLATION("08P01"),
    LIMIT_EXCEEDED("54000"),
    INVALID_INPUT("22023"),
    UNSUPPORTED("0A000"),
    CONFIGURATION("F0000"),
    INTERNAL("XX000");

    private final String sqlState;

    ErrorKind(String sqlState) {
        this.sqlState = sqlState;
    }

    public String sqlState() {
        return sqlState;
    }
}
