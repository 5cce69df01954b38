package sqlrelay.client.jdbc;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the driver must know of the database behind the relay. */
enum Product {
    POSTGRESQL("PostgreSQL", Folding.LOWER, true),
    MYSQL("MySQL", Folding.NONE, false),
    SQLITE("SQLite", Folding.NONE, false),
    FIREBIRD("Firebird", Folding.UPPER, false),
    H2("H2", Folding.UPPER, false),
    ORACLE("Oracle", Folding.UPPER, true),
    SQL_SERVER("Microsoft SQL Server", Folding.NONE, false),
    SYBASE("Adaptive Server Enterprise", Folding.NONE, false),
    DB2("DB2", Folding.UPPER, true),
    INFORMIX("Informix Dynamic Server", Folding.LOWER, false),
    OTHER("SQL Relay", Folding.UPPER, false);

    /** How an unquoted identifier is stored. */
    enum Folding {
        NONE,
        LOWER,
        UPPER
    }

    /** As its own driver gives it, since frameworks choose their SQL by it. */
    final String productName;

    final Folding folding;
    final boolean sortsNullsHigh;

    Product(String productName, Folding folding, boolean sortsNullsHigh) {
        this.productName = productName;
        this.folding = folding;
        this.sortsNullsHigh = sortsNullsHigh;
    }

    static Product identifiedAs(String kind) {
        return switch (kind) {
            case "postgresql" -> POSTGRESQL;
            case "mysql", "mariadb" -> MYSQL;
            case "sqlite" -> SQLITE;
            case "firebird", "interbase" -> FIREBIRD;
            case "h2" -> H2;
            case "oracle", "oracle8" -> ORACLE;
            case "freetds" -> SQL_SERVER;
            case "sap", "sybase" -> SYBASE;
            case "db2" -> DB2;
            case "informix" -> INFORMIX;
            default -> OTHER;
        };
    }

    /** The major (0) or minor (1) number of the first dotted version in the text, or 0. */
    static int versionPart(String text, int part) {
        Matcher version = Pattern.compile("(\\d{1,9})\\.(\\d{1,9})").matcher(text);
        return version.find() ? Integer.parseInt(version.group(part + 1)) : 0;
    }

    boolean isTransactSql() {
        return this == SQL_SERVER || this == SYBASE;
    }

    boolean hasSchemas() {
        return this != MYSQL && this != SQLITE && this != FIREBIRD;
    }

    boolean hasCatalogs() {
        return this == MYSQL || isTransactSql();
    }

    /** Whether a statement can give its generated keys by a RETURNING clause. */
    boolean hasReturning() {
        return this == POSTGRESQL || this == SQLITE;
    }

    String quoteMark() {
        return this == MYSQL ? "`" : "\"";
    }

    String quote(String name) {
        return quoteMark() + name.replace(quoteMark(), quoteMark().repeat(2)) + quoteMark();
    }
}
