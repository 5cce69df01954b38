package sqlrelay.config.control;

/**
 * One logged-in client. Its texts come from the client, so pass them through {@link Table#printable} for a terminal.
 *
 * @param application the name that it gave itself, or empty
 * @param stateMillis how long it has been in this state
 * @param pinReason why it keeps a server connection between transactions, or empty if it doesn't
 * @param statement its running or last statement, without literal values
 */
public record ClientStatus(
        long id,
        String user,
        String address,
        String protocol,
        String application,
        State state,
        long stateMillis,
        long connectedMillis,
        String pinReason,
        String statement) {

    /** In the order in which an operator cares about them. */
    public enum State {
        IDLE_IN_TRANSACTION,
        WAITING,
        ACTIVE,
        IDLE
    }
}
