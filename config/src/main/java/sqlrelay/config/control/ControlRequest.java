package sqlrelay.config.control;

/**
 * What a controller asks of a relay: one line of JSON on the control socket, answered by one {@link ControlReply}.
 *
 * @param instance the instance's id, or empty for all in the process
 * @param target the server's or client's id, or a table's name, where the action needs one
 * @param timeoutMillis how long an action that waits for clients may do so
 * @param maxClients for {@code STATUS}: how many clients of each instance to list
 * @param maxStatements for {@code STATUS}: how many statements of each instance to list
 */
public record ControlRequest(
        int version,
        Action action,
        String instance,
        String target,
        long timeoutMillis,
        int maxClients,
        int maxStatements) {

    /** Raised when a message changes in a way that the other side can't ignore. Unknown fields are skipped. */
    public static final int VERSION = 1;

    /** How long a pause, drain or stop waits for transactions unless the operator says otherwise. */
    public static final int DEFAULT_WAIT_SECONDS = 30;

    public enum Action {
        STATUS,
        RELOAD,
        PAUSE,
        RESUME,
        STOP,
        DRAIN,
        ENABLE,
        ADD_CONNECTION,
        VERIFY_COPY,
        RESEED_COPY,
        DROP_COPY,
        SWITCH_OVER,
        CLEAR_CACHE,
        CANCEL,
        KILL
    }
}
