package sqlrelay.relayctl.soak;

import java.sql.SQLException;

/** A protocol, and the driver that speaks it. */
enum Door {
    POSTGRESQL_SIMPLE("postgresql", "jdbc:postgresql://127.0.0.1:%d/%s?preferQueryMode=simple&sslmode=disable"),
    POSTGRESQL_EXTENDED("postgresql", "jdbc:postgresql://127.0.0.1:%d/%s?prepareThreshold=2&sslmode=disable"),
    MYSQL_TEXT("mysql", "jdbc:mariadb://127.0.0.1:%d/%s"),
    MYSQL_BINARY("mysql", "jdbc:mariadb://127.0.0.1:%d/%s?useServerPrepStmts=true"),
    SQLRCLIENT("sqlrclient", "jdbc:sqlrelay://127.0.0.1:%d"),
    HTTP("http", "http://127.0.0.1:%d");

    final String protocol;
    private final String url;

    Door(String protocol, String url) {
        this.protocol = protocol;
        this.url = url;
    }

    Line open(Site site, int port) throws SQLException {
        String address = url.formatted(port, site.id());
        return this == HTTP ? new HttpLine(address) : new JdbcLine(address, site.dialect(), this == POSTGRESQL_SIMPLE);
    }
}
