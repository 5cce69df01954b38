package sqlrelay.daemons.backend.mysql.monitor;

import sqlrelay.daemons.backend.mysql.connection.MyServer;

/** How a make of server spells replication. */
enum Make {
    MARIADB("SLAVE", "SHOW ALL SLAVES STATUS"),
    OLDER_MYSQL("SLAVE", "SHOW SLAVE STATUS"),
    MYSQL("REPLICA", "SHOW REPLICA STATUS");

    static final String VERSION = "SELECT VERSION()";

    final String replica;
    final String showStatus;

    Make(String replica, String showStatus) {
        this.replica = replica;
        this.showStatus = showStatus;
    }

    /** MySQL has had the newer words since 8.0.23, and only those since 8.4. */
    static Make of(String version) {
        if (MyServer.of(version).isMariaDb()) {
            return MARIADB;
        }
        return version.matches("(5\\.|8\\.0\\.(1?\\d|2[012])(?!\\d)).*") ? OLDER_MYSQL : MYSQL;
    }
}
