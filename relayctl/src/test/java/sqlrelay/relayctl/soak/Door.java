package sqlrelay.relayctl.soak;

import java.sql.SQLException;
import java.util.List;

/** A protocol, and the driver that speaks it. */
enum Door {
    POSTGRESQL_SIMPLE("postgresql"),
    POSTGRESQL_EXTENDED("postgresql"),
    MYSQL_TEXT("mysql"),
    MYSQL_BINARY("mysql"),
    SQLRCLIENT("sqlrclient"),
    HTTP("http");

    static final List<Door> ONE_FOR_EACH_LISTENER = List.of(POSTGRESQL_SIMPLE, MYSQL_TEXT, SQLRCLIENT, HTTP);

    final String protocol;

    Door(String protocol) {
        this.protocol = protocol;
    }

    Line open(Site site, int port) throws SQLException {
        String address = address("//127.0.0.1:" + port, site.id(), site.usesTls(this));
        return this == HTTP ? new HttpLine(address) : new JdbcLine(address, site.dialect(), this == POSTGRESQL_SIMPLE);
    }

    private String address(String server, String database, boolean usesTls) {
        // With no timeout, its cancel returns only when the relay has dealt with it.
        String postgres = "jdbc:postgresql:%s/%s?cancelSignalTimeout=0&sslmode=%s"
                .formatted(server, database, usesTls ? "verify-full&sslrootcert=" + Tls.authority() : "disable");
        String mariaDb = "jdbc:mariadb:%s/%s?sslMode=%s"
                .formatted(server, database, usesTls ? "verify-full&serverSslCert=" + Tls.authority() : "disable");
        return switch (this) {
            case POSTGRESQL_SIMPLE -> postgres + "&preferQueryMode=simple";
            case POSTGRESQL_EXTENDED -> postgres + "&prepareThreshold=2";
            case MYSQL_TEXT -> mariaDb;
            case MYSQL_BINARY -> mariaDb + "&useServerPrepStmts=true";
            case SQLRCLIENT -> "jdbc:sqlrelay:" + server + (usesTls ? "?tlsCa=" + Tls.authority() : "");
            case HTTP -> (usesTls ? "https:" : "http:") + server;
        };
    }
}
