package sqlrelay.daemons.database;

import java.util.Map;
import sqlrelay.config.InstanceConfig;

/** Finds the descriptor for an instance. */
public final class Databases {
    private static final Map<String, Database> BY_URL_PREFIX = Map.of(
            "jdbc:mariadb:", Database.MYSQL,
            "jdbc:sqlite:", Database.SQLITE,
            "jdbc:firebird", Database.FIREBIRD,
            "jdbc:h2:", Database.H2,
            "jdbc:oracle:", Database.ORACLE,
            "jdbc:sqlserver:", Database.SQL_SERVER,
            "jdbc:jtds:sybase:", Database.SYBASE,
            "jdbc:db2:", Database.DB2,
            "jdbc:informix-sqli:", Database.INFORMIX);

    private Databases() {}

    /** With {@code dbase="jdbc"}, the URL of a database that the relay knows gets that database's treatment. */
    public static Database of(InstanceConfig instance) {
        return switch (instance.dialect()) {
            case POSTGRESQL, ROUTER -> Database.POSTGRESQL;
            case MYSQL -> Database.MYSQL;
            case SQLITE -> Database.SQLITE;
            case FIREBIRD -> Database.FIREBIRD;
            case H2 -> Database.H2;
            case ORACLE -> Database.ORACLE;
            case FREETDS -> Database.SQL_SERVER;
            case SAP -> Database.SYBASE;
            case DB2 -> Database.DB2;
            case INFORMIX -> Database.INFORMIX;
            case JDBC -> ofUrl(instance.keys().get("url").orElse(""));
        };
    }

    static Database ofUrl(String url) {
        return BY_URL_PREFIX.entrySet().stream()
                .filter(known -> url.regionMatches(
                        true, 0, known.getKey(), 0, known.getKey().length()))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(Database.OTHER);
    }
}
