package sqlrelay.daemons.backend.jdbc.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Like;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.SessionProperty;

/** What a connection tells about its database and about itself. */
public final class Metadata {
    private static final Map<Integer, String> ISOLATION_NAMES = Map.of(
            Connection.TRANSACTION_READ_UNCOMMITTED, "read uncommitted",
            Connection.TRANSACTION_READ_COMMITTED, "read committed",
            Connection.TRANSACTION_REPEATABLE_READ, "repeatable read",
            Connection.TRANSACTION_SERIALIZABLE, "serializable");
    private static final int H2_SNAPSHOT = 6;
    private static final int SQL_SERVER_SNAPSHOT = 4096;

    private Metadata() {}

    public static void list(Engine engine, Listing listing, Results results) throws SQLException {
        try (ResultSet answer = ask(engine.jdbc.getMetaData(), listing)) {
            Rows rows = engine.readListing(answer, listing.kind());
            results.columns(rows.columns());
            long count = 0;
            for (byte[][] row = rows.next(); row != null; row = rows.next()) {
                results.checkCancelled();
                if (isWanted(listing, row)) {
                    results.row(row);
                    count++;
                }
            }
            results.complete(new Completion("SELECT", count));
        }
    }

    private static ResultSet ask(DatabaseMetaData meta, Listing listing) throws SQLException {
        String catalog = listing.catalog();
        String schema = listing.schema();
        String object = Objects.requireNonNullElse(listing.object(), "%");
        String member = Objects.requireNonNullElse(listing.member(), "%");
        String[] types =
                listing.tableTypes().isEmpty() ? null : listing.tableTypes().toArray(String[]::new);
        return switch (listing.kind()) {
            case CATALOGS -> meta.getCatalogs();
            case SCHEMAS -> meta.getSchemas();
            case TABLE_TYPES -> meta.getTableTypes();
            case TABLES -> meta.getTables(catalog, schema, object, types);
            case COLUMNS -> meta.getColumns(catalog, schema, object, member);
            case PRIMARY_KEYS -> meta.getPrimaryKeys(catalog, schema, table(listing));
            case IMPORTED_KEYS -> meta.getImportedKeys(catalog, schema, table(listing));
            case EXPORTED_KEYS -> meta.getExportedKeys(catalog, schema, table(listing));
            case INDEX_INFO -> meta.getIndexInfo(catalog, schema, table(listing), false, true);
            case PROCEDURES -> meta.getProcedures(catalog, schema, object);
            case PROCEDURE_COLUMNS -> meta.getProcedureColumns(catalog, schema, object, member);
            case TYPE_INFO -> meta.getTypeInfo();
        };
    }

    /** For the calls that take no pattern themselves. */
    private static boolean isWanted(Listing listing, byte[][] row) {
        String pattern =
                switch (listing.kind()) {
                    case CATALOGS -> listing.catalog();
                    case SCHEMAS -> listing.schema();
                    case TYPE_INFO -> listing.object();
                    default -> null;
                };
        return pattern == null
                || Like.matches(pattern.toLowerCase(Locale.ROOT), new String(row[0], UTF_8).toLowerCase(Locale.ROOT));
    }

    private static String table(Listing listing) {
        String table = listing.object();
        if (table == null) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "this database lists keys and indexes for one table at a time",
                    "",
                    "Name the table.");
        }
        return table;
    }

    public static String get(Engine engine, SessionProperty property, ClientState client) throws SQLException {
        Connection jdbc = engine.jdbc;
        String value =
                switch (property) {
                    case CATALOG -> jdbc.getCatalog();
                    case SCHEMA ->
                        engine.database == Database.SYBASE ? engine.queryText("select user_name()") : jdbc.getSchema();
                    case ISOLATION -> ISOLATION_NAMES.getOrDefault(jdbc.getTransactionIsolation(), "snapshot");
                    case USER -> jdbc.getMetaData().getUserName();
                    case DATABASE_VERSION -> jdbc.getMetaData().getDatabaseProductVersion();
                    case LAST_INSERT_ID -> engine.lastInsertId(client);
                };
        return Objects.requireNonNullElse(value, "");
    }

    public static void set(Engine engine, SessionProperty property, String value, ClientState client)
            throws SQLException {
        String before = get(engine, property, client);
        if (before.equals(value)) {
            return;
        }
        switch (property) {
            case CATALOG -> engine.jdbc.setCatalog(value);
            case SCHEMA -> engine.jdbc.setSchema(value);
            case ISOLATION -> setIsolation(engine, value);
            case USER, DATABASE_VERSION, LAST_INSERT_ID -> throw cannotSet(property);
        }
        // JDBC lets a driver ignore what it cannot do.
        String after = get(engine, property, client);
        if (!after.equals(before)) {
            client.pin("a change of " + name(property));
        } else if (property != SessionProperty.ISOLATION && !after.equalsIgnoreCase(value)) {
            throw cannotSet(property);
        }
    }

    public static void setIsolation(Engine engine, String name) throws SQLException {
        int level = isolationLevel(engine.database, name);
        if (engine.inTransaction()) {
            // Some drivers would commit.
            throw new RelayError(
                            ErrorKind.DATABASE,
                            "the isolation level cannot change inside a transaction",
                            "",
                            "Commit or roll back first.")
                    .withCodes("25001", 0);
        }
        engine.jdbc.setTransactionIsolation(level);
    }

    /** Takes the standard's names and the databases' own. */
    public static int isolationLevel(Database database, String name) {
        return switch (name.strip().toLowerCase(Locale.ROOT).replaceAll("[-_\\s]+", " ")) {
            case "read uncommitted", "dirty read", "ur" -> Connection.TRANSACTION_READ_UNCOMMITTED;
            case "read committed", "committed read", "cursor stability", "cs" -> Connection.TRANSACTION_READ_COMMITTED;
            case "repeatable read", "rs" -> Connection.TRANSACTION_REPEATABLE_READ;
            case "serializable", "snapshot table stability", "rr" -> Connection.TRANSACTION_SERIALIZABLE;
            case "snapshot" ->
                database == Database.SQL_SERVER
                        ? SQL_SERVER_SNAPSHOT
                        : database == Database.H2 ? H2_SNAPSHOT : Connection.TRANSACTION_REPEATABLE_READ;
            default ->
                throw new RelayError(
                        ErrorKind.INVALID_INPUT,
                        "\"" + name + "\" is not an isolation level",
                        "",
                        "Use read uncommitted, read committed, repeatable read or serializable.");
        };
    }

    private static RelayError cannotSet(SessionProperty property) {
        return new RelayError(ErrorKind.UNSUPPORTED, "a session on this database cannot change its " + name(property));
    }

    private static String name(SessionProperty property) {
        return property.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
