package sqlrelay.config;

import java.util.Locale;

/** The kind of database behind an instance. */
public enum Dbase {
    POSTGRESQL,
    MYSQL,
    SQLITE,
    ORACLE,
    FREETDS,
    SAP,
    DB2,
    INFORMIX,
    FIREBIRD,
    H2,
    JDBC,
    /** Other instances. */
    ROUTER;

    /** The name as the file spells it. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
