package sqlrelay.client;

/** A question about the catalog, named after the {@link java.sql.DatabaseMetaData} method whose columns it has. */
public enum ListKind {
    CATALOGS,
    SCHEMAS,
    TABLE_TYPES,
    TABLES,
    COLUMNS,
    PRIMARY_KEYS,
    IMPORTED_KEYS,
    EXPORTED_KEYS,
    INDEX_INFO,
    PROCEDURES,
    PROCEDURE_COLUMNS,
    TYPE_INFO
}
