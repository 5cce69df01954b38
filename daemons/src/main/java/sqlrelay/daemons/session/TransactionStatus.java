package sqlrelay.daemons.session;

public enum TransactionStatus {
    IDLE,
    OPEN,
    /** Open, but the database refuses everything except a rollback. */
    FAILED
}
