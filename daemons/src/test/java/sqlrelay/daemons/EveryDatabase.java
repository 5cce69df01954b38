package sqlrelay.daemons;

import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.FirebirdServer;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/** The databases that a front end's contract runs on. */
public final class EveryDatabase {
    private EveryDatabase() {}

    public static TestDatabase create(String kind) {
        return switch (kind) {
            case "postgresql" -> PostgresServer.shared().createDatabase();
            case "sqlite" -> EmbeddedDatabases.sqlite();
            case "h2" -> EmbeddedDatabases.h2();
            case "mariadb" -> MariaDbServer.shared().createDatabase();
            default -> FirebirdServer.shared().createDatabase();
        };
    }
}
