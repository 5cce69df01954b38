package sqlrelay.daemons.frontend.sqlrclient;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import sqlrelay.config.ConnectString;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.SettingType;
import sqlrelay.config.Settings;
import sqlrelay.config.TransactionModel;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.Databases;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.translate.Translator;

/**
 * What an instance's configuration means for a session. A session keeps the one that it began with.
 *
 * @param identity the database's kind, as clients are told
 * @param autocommit whether sessions start in autocommit, if the connect string says
 * @param decodesBlobs whether PostgreSQL's {@code bytea} values are sent as raw bytes, if the connect string says
 * @param waitsForTotal whether the original's clients are owed the number of rows before the first
 */
record Profile(
        InstanceConfig config,
        Translator translator,
        Database database,
        Limits limits,
        String identity,
        String host,
        Optional<Boolean> autocommit,
        Optional<Boolean> decodesBlobs,
        TypeMangling typeMangling,
        boolean tellsNullability,
        TextEncoding originalEncoding,
        boolean waitsForTotal,
        String placeholderMarks,
        int maxCursors,
        boolean timesIdleClients,
        List<String> startQueries,
        List<String> endQueries) {

    /** How the original's clients are told the types of PostgreSQL's columns. */
    enum TypeMangling {
        NONE,
        STANDARD,
        LOOKUP
    }

    static Profile of(InstanceConfig config) {
        ConnectString keys = config.keys();
        Database database = Databases.of(config);
        return new Profile(
                config,
                new Translator(config),
                database,
                Limits.of(config),
                keys.get("dbtype").orElse(database.identify()),
                keys.get("host").filter(host -> !host.startsWith("/")).orElse("localhost"),
                keys.get("autocommit").map(SettingType.FLAG::parse),
                keys.get("decodeblobs")
                        .filter(any -> database == Database.POSTGRESQL)
                        .map(SettingType.FLAG::parse),
                switch (keys.get("typemangling").orElse("no").toLowerCase(Locale.ROOT)) {
                    case "lookup" -> TypeMangling.LOOKUP;
                    case "yes", "true", "on", "y", "t", "1" -> TypeMangling.STANDARD;
                    default -> TypeMangling.NONE;
                },
                keys.get("enablecolumnisnullable")
                        .filter(any -> database == Database.POSTGRESQL)
                        .map(SettingType.FLAG::parse)
                        .orElse(false),
                keys.get("charset")
                        .filter(any -> database == Database.POSTGRESQL || database == Database.FIREBIRD)
                        .map(TextEncoding::named)
                        .orElse(TextEncoding.UNCONVERTED),
                database == Database.POSTGRESQL
                        && keys.get("fetchatonce").orElse("0").equals("0"),
                config.get(Settings.BIND_VARIABLE_DELIMITERS),
                config.get(Settings.MAX_CURSORS),
                !config.get(Settings.IDLE_CLIENT_TIMEOUT).isZero(),
                config.sessionStartQueries(),
                config.sessionEndQueries());
    }

    LexicalRules rules() {
        return database.rules();
    }

    TextEncoding encoding(Dialect dialect) {
        return dialect.isExtended() ? TextEncoding.UNCONVERTED : originalEncoding;
    }

    int maxErrorBytes() {
        return Math.min(config.get(Settings.MAX_ERROR_SIZE), Wire.S16_BYTES);
    }

    /** SQLite has transactions, so a rollback there must never quietly do nothing. */
    TransactionModel nativeModel() {
        return database.transactionModel() == TransactionModel.NONE
                ? TransactionModel.EXPLICIT
                : database.transactionModel();
    }

    /** What clients mean by "database". */
    SessionProperty databaseLevel() {
        return database.databaseIsSchema() ? SessionProperty.SCHEMA : SessionProperty.CATALOG;
    }

    /** What clients mean by "schema". MySQL's are catalogs to the session. */
    SessionProperty schemaLevel() {
        return database == Database.MYSQL ? SessionProperty.CATALOG : SessionProperty.SCHEMA;
    }

    /** The name as the database stores it when it is written without quotes. */
    String fold(String name) {
        return switch (database) {
            case POSTGRESQL, INFORMIX -> name.toLowerCase(Locale.ROOT);
            case FIREBIRD, H2, ORACLE, DB2, OTHER -> name.toUpperCase(Locale.ROOT);
            case MYSQL, SQLITE, SQL_SERVER, SYBASE -> name;
        };
    }
}
