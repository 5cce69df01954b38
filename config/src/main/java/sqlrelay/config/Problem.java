package sqlrelay.config;

import java.util.Locale;

/**
 * Something to tell the author of a configuration. It never holds a secret.
 *
 * @param instance the id of the instance concerned, or empty for the file as a whole
 */
public record Problem(Severity severity, Place place, String instance, String message) {
    public enum Severity {
        /** Stops the start. */
        ERROR,
        WARNING,
        /** A default that differs from the original SQL Relay's; only {@code check} shows these. */
        NOTE
    }

    public Problem {
        // Messages quote the file, whose control characters must not reach a terminal or a log.
        message = message.replaceAll("\\p{Cc}", "?");
    }

    @Override
    public String toString() {
        return place + ": " + severity.name().toLowerCase(Locale.ROOT) + ": " + message;
    }
}
