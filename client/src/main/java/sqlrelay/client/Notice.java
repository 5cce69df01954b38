package sqlrelay.client;

import sqlrelay.core.RelayError;

/**
 * Something that the database said without failing.
 *
 * @param severity such as {@code NOTICE} or {@code WARNING}
 */
public record Notice(String severity, RelayError report) {}
