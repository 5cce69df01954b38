package sqlrelay.config.control;

/**
 * The runs of all statements that differ only in their literal values.
 *
 * @param statement the text without those values
 */
public record StatementStatus(String statement, long calls, long errors, long totalMicros, Latency latency) {}
