package sqlrelay.config;

/** How long a client keeps a database connection. */
public enum Pooling {
    /** For a transaction, or longer when it has left state there. */
    AUTO,
    /** Until it leaves. */
    SESSION
}
