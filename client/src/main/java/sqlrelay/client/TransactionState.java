package sqlrelay.client;

public enum TransactionState {
    IDLE,
    OPEN,
    /** Open, but the database refuses everything except a rollback. */
    FAILED
}
