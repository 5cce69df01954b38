package sqlrelay.config;

import java.util.Locale;

/** What a listener speaks. */
public enum Protocol {
    SQLRCLIENT,
    POSTGRESQL,
    MYSQL,
    /** Tables and statements as URLs, as an endpoints file defines them. */
    HTTP,
    /** Prometheus metrics and health checks over HTTP, with no login. */
    METRICS,
    /** Cancel requests that other relays pass on. */
    PEER;

    /** False for the protocols that serve no database client. */
    public boolean servesClients() {
        return this != METRICS && this != PEER;
    }

    /** The name as the file spells it. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
