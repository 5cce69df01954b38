package sqlrelay.config;

/** What a clean end of a sqlrclient session does to an open transaction. */
public enum EndOfSession {
    COMMIT,
    ROLLBACK
}
