package sqlrelay.config;

/** The transaction behaviour that sqlrclient clients see. */
public enum TransactionModel {
    NATIVE,
    NONE,
    IMPLICIT,
    EXPLICIT,
    EXPLICIT_DEFERRED,
    EXPLICIT_ERROR
}
