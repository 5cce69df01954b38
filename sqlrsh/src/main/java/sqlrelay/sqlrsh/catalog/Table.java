package sqlrelay.sqlrsh.catalog;

import java.util.Locale;
import java.util.Set;

/**
 * A table, view or other named object. What a database does not have is empty.
 *
 * @param kind in lower case, such as {@code table} or {@code materialized view}
 */
public record Table(String catalog, String schema, String name, String kind, String comment) {
    private static final Set<String> SYSTEM_SCHEMAS =
            Set.of("pg_catalog", "information_schema", "sys", "sysibm", "syscat");

    /** What stands before the dot in SQL: the schema, or on MySQL the database. */
    public String qualifier() {
        return schema.isEmpty() ? catalog : schema;
    }

    public String qualifiedName() {
        return schema.isEmpty() ? name : schema + "." + name;
    }

    public boolean isSystem() {
        return kind.startsWith("system") || SYSTEM_SCHEMAS.contains(schema.toLowerCase(Locale.ROOT));
    }
}
