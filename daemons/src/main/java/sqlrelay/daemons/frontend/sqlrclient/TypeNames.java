package sqlrelay.daemons.frontend.sqlrclient;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.frontend.sqlrclient.SessionAccess.Table;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Row;

/** The names that the original's lists have for types, where those are not the catalog's. */
final class TypeNames {
    private static final int NAME = 0;
    private static final int CODE = 1;
    private static final int PRECISION = 2;
    private static final int LOCAL_NAME = 12;

    private static final Map<String, String> POSTGRES_DECLARED = Map.ofEntries(
            Map.entry("bool", "boolean"),
            Map.entry("int2", "smallint"),
            Map.entry("int4", "integer"),
            Map.entry("int8", "bigint"),
            Map.entry("float4", "real"),
            Map.entry("float8", "double precision"),
            Map.entry("bpchar", "character"),
            Map.entry("varchar", "character varying"),
            Map.entry("varbit", "bit varying"),
            Map.entry("time", "time without time zone"),
            Map.entry("timetz", "time with time zone"),
            Map.entry("timestamp", "timestamp without time zone"),
            Map.entry("timestamptz", "timestamp with time zone"));

    /** A standard type, with its JDBC code, and the catalog's type that has its other properties. */
    private record Standard(String name, int code, int precision, String like) {}

    private static final Map<Database, List<Standard>> STANDARD = Map.of(
            Database.POSTGRESQL,
            List.of(
                    new Standard("BOOLEAN", 16, 1, "bool"),
                    new Standard("SMALLINT", 5, 5, "int2"),
                    new Standard("INTEGER", 4, 10, "int4"),
                    new Standard("BIGINT", -5, 19, "int8"),
                    new Standard("DECIMAL", 3, 1000, "numeric"),
                    new Standard("REAL", 7, 8, "float4"),
                    new Standard("DOUBLE PRECISION", 8, 17, "float8"),
                    new Standard("CHAR", 1, 255, "bpchar"),
                    new Standard("VARCHAR", 12, 255, "varchar"),
                    new Standard("DATE", 91, 10, "date")),
            Database.SQLITE,
            List.of(
                    new Standard("INTEGER", 4, 19, "INTEGER"),
                    new Standard("CHAR", 1, Integer.MAX_VALUE, "TEXT"),
                    new Standard("VARCHAR", 12, Integer.MAX_VALUE, "TEXT"),
                    new Standard("DATE", 91, 10, "TEXT")),
            Database.FIREBIRD,
            List.of(new Standard("CHAR", 1, 32_767, "CHAR"), new Standard("VARCHAR", 12, 32_765, "VARCHAR")),
            Database.MYSQL,
            List.of(new Standard("VARCHAR", 12, 65_535, "VARCHAR")));

    private TypeNames() {}

    /** A column's or parameter's type as it is written in SQL. */
    static String declared(String catalogName, Database database) {
        if (database == Database.MYSQL) {
            return catalogName.toUpperCase(Locale.ROOT);
        }
        return database == Database.POSTGRESQL ? POSTGRES_DECLARED.getOrDefault(catalogName, catalogName) : catalogName;
    }

    /** The types of this name, in any case; all of them for {@code *} or an empty name. */
    static Table find(Table types, String name, Database database) {
        Map<String, Row> byName = new LinkedHashMap<>();
        for (Row type : types.rows()) {
            String[] texts = texts(type);
            texts[LOCAL_NAME] = Objects.requireNonNullElse(texts[LOCAL_NAME], texts[NAME]);
            byName.putIfAbsent(texts[NAME].toUpperCase(Locale.ROOT), ArrayRow.ofTexts(texts));
        }
        for (Standard standard : STANDARD.getOrDefault(database, List.of())) {
            Row like = byName.get(standard.like().toUpperCase(Locale.ROOT));
            if (like != null) {
                String[] texts = texts(like);
                texts[NAME] = standard.name();
                texts[CODE] = Integer.toString(standard.code());
                texts[PRECISION] = Integer.toString(standard.precision());
                texts[LOCAL_NAME] = standard.name();
                byName.put(standard.name(), ArrayRow.ofTexts(texts));
            }
        }
        if (!name.isEmpty() && !name.equals("*")) {
            byName.keySet().retainAll(Set.of(name.toUpperCase(Locale.ROOT)));
        }
        return new Table(types.columns(), List.copyOf(byName.values()));
    }

    private static String[] texts(Row row) {
        return IntStream.range(0, row.size()).mapToObj(row::text).toArray(String[]::new);
    }
}
