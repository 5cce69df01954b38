package sqlrelay.daemons.frontend.sqlrclient;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import sqlrelay.client.protocol.ColumnTypes;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.pgwire.PgType;

/** The type names, lengths and flags that the original gave each database's columns, and that its programs expect. */
final class OriginalColumns {
    private static final int TYPE_IDS = 192;
    private static final Map<String, Integer> IDS = new HashMap<>();
    private static final Map<String, String> POSTGRES_OIDS = new HashMap<>();
    private static final Set<Column.Flag> NULLABLE = Set.of(Column.Flag.NULLABLE);

    private record Stored(String name, long length) {}

    private static final Map<String, Stored> MYSQL = Map.ofEntries(
            stored("BOOLEAN", "TINYINT", 1),
            stored("TINYINT", "TINYINT", 1),
            stored("SMALLINT", "SMALLINT", 2),
            stored("MEDIUMINT", "MEDIUMINT", 3),
            stored("INT", "INT", 4),
            stored("INTEGER", "INT", 4),
            stored("BIGINT", "BIGINT", 8),
            stored("FLOAT", "FLOAT", 4),
            stored("DOUBLE", "REAL", 8),
            stored("DATE", "DATE", 3),
            stored("TIME", "TIME", 3),
            stored("DATETIME", "DATETIME", 8),
            stored("TIMESTAMP", "TIMESTAMP", 4),
            stored("YEAR", "YEAR", 1),
            stored("TINYTEXT", "TINYTEXT", 255),
            stored("TEXT", "TEXT", 65_535),
            stored("MEDIUMTEXT", "MEDIUMTEXT", 16_777_215),
            stored("LONGTEXT", "LONGTEXT", Integer.MAX_VALUE),
            stored("TINYBLOB", "TINYBLOB", 255),
            stored("BLOB", "BLOB", 65_535),
            stored("MEDIUMBLOB", "MEDIUMBLOB", 16_777_215),
            stored("LONGBLOB", "LONGBLOB", Integer.MAX_VALUE));

    static {
        for (int id = 1; id < TYPE_IDS; id++) {
            IDS.put(ColumnTypes.name(id), id);
        }
        for (PgType type : PgType.values()) {
            POSTGRES_OIDS.put(type.catalogName(), Integer.toString(type.oid()));
        }
    }

    private OriginalColumns() {}

    static Column of(Column column, Profile profile, Dialect dialect) {
        return switch (profile.database()) {
            case POSTGRESQL -> postgres(column, profile, dialect);
            case MYSQL -> mysql(column, dialect);
            case SQLITE -> with(column, sqliteName(column.type()), 0);
            case FIREBIRD -> column.typeName().equals("BLOB") ? with(column, "BLOB", Long.BYTES) : column;
            case H2, ORACLE, SQL_SERVER, SYBASE, DB2, INFORMIX, OTHER -> column;
        };
    }

    /** The id that has the type's name, or else the nearest standard type's. */
    static int typeId(Column column) {
        String name = column.typeName().toUpperCase(Locale.ROOT);
        Integer id = IDS.get(name.startsWith("_") ? name.substring(1) + "_ARRAY" : name);
        return id != null ? id : IDS.getOrDefault(standardName(column.type()), ColumnTypes.UNKNOWN);
    }

    private static Column postgres(Column column, Profile profile, Dialect dialect) {
        String name =
                switch (profile.typeMangling()) {
                    case NONE ->
                        dialect.isOld()
                                ? POSTGRES_OIDS.getOrDefault(column.typeName(), column.typeName())
                                : column.typeName();
                    case STANDARD -> column.type() == ValueType.INTEGER ? "INT" : standardName(column.type());
                    case LOOKUP -> column.typeName();
                };
        boolean isNullable = column.is(Column.Flag.NULLABLE) && (profile.tellsNullability() || !dialect.isOld());
        Set<Column.Flag> flags = isNullable ? NULLABLE : Set.of();
        boolean isNumeric = column.type() == ValueType.DECIMAL;
        if (!dialect.isOld()) {
            int scale = isNumeric ? Math.max(column.scale(), 0) : 0;
            return new Column(
                    column.name(),
                    column.table(),
                    column.type(),
                    name,
                    column.length(),
                    column.precision(),
                    scale,
                    flags);
        }
        // The older releases passed on the raw type modifier.
        long length = isNumeric ? (long) column.precision() << 16 | Math.max(column.scale(), 0) : column.length();
        boolean declared = isNumeric
                || column.typeName().equals("bpchar")
                || column.typeName().equals("varchar");
        length += declared && length > 0 ? PgType.MODIFIER_OFFSET : 0;
        return new Column(column.name(), column.table(), column.type(), name, length, 0, 0, flags);
    }

    private static Column mysql(Column column, Dialect dialect) {
        String name = column.typeName().toUpperCase(Locale.ROOT).replace(" UNSIGNED", "");
        Stored stored = MYSQL.get(name);
        if (stored != null) {
            return with(
                    column, dialect.isOld() ? stored.name().replace("TEXT", "BLOB") : stored.name(), stored.length());
        }
        return switch (name) {
            case "CHAR", "BINARY" -> with(column, "STRING", column.length());
            case "VARCHAR", "VARBINARY" -> with(column, "VARSTRING", column.length() + 1);
            case "DECIMAL" -> with(column, name, column.precision() + (column.scale() > 0 ? 4L : 2L));
            default -> column;
        };
    }

    private static String sqliteName(ValueType type) {
        if (type == ValueType.REAL || type == ValueType.DOUBLE || type == ValueType.DECIMAL) {
            return "FLOAT";
        }
        return type.isNumber() || type == ValueType.BOOLEAN ? "INTEGER" : "STRING";
    }

    private static String standardName(ValueType type) {
        return switch (type) {
            case UNKNOWN,
                    SMALLINT,
                    INTEGER,
                    BIGINT,
                    DECIMAL,
                    REAL,
                    DOUBLE,
                    CHAR,
                    VARCHAR,
                    TEXT,
                    DATE,
                    TIME,
                    TIMESTAMP,
                    INTERVAL,
                    JSON -> type.name();
            case BOOLEAN -> "BOOL";
            case BINARY -> "BLOB";
            case TIME_WITH_ZONE -> "TIMETZ";
            case TIMESTAMP_WITH_ZONE -> "TIMESTAMPTZ";
            case UUID -> "UNIQUEIDENTIFIER";
        };
    }

    private static Column with(Column column, String typeName, long length) {
        return new Column(
                column.name(),
                column.table(),
                column.type(),
                typeName,
                length,
                column.precision(),
                column.scale(),
                column.flags());
    }

    private static Map.Entry<String, Stored> stored(String type, String name, long length) {
        return Map.entry(type, new Stored(name, length));
    }
}
