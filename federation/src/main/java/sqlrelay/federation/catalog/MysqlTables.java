package sqlrelay.federation.catalog;

import static sqlrelay.federation.catalog.TableReader.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.database.Database;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Site;
import sqlrelay.federation.algebra.Table;
import sqlrelay.federation.run.Channel;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.value.Type.Kind;

/** MySQL's and MariaDB's tables, with each column read so that its bytes are UTF-8 and its digits all there. */
final class MysqlTables implements TableReader {
    private static final String COLUMNS = """
            SELECT table_schema, table_name, column_name, data_type, column_type LIKE '%unsigned%',
                   COALESCE(character_maximum_length, numeric_precision, 0), COALESCE(numeric_scale, 0),
                   character_set_name, is_nullable, column_key
            FROM information_schema.columns WHERE extra NOT LIKE '%INVISIBLE%' AND table_schema =\s""";

    private static final String AS_UTF8 = "CONVERT({0} USING utf8mb4)";
    /** Statistics lag behind a table that has just been filled, so a small one is counted. */
    private static final int MOST_COUNTED = 20_000;

    @Override
    public Optional<Table> read(Channel channel, Site site, String schema, String name) {
        String inSchema = COLUMNS + (schema.isEmpty() ? "DATABASE()" : Dialect.MYSQL.quoted(schema));
        String order = Dialect.MYSQL.quoted(name) + " ORDER BY table_name, ordinal_position";
        List<List<@Nullable String>> rows = channel.rows(inSchema + " AND table_name = " + order);
        if (rows.isEmpty()) {
            rows = channel.rows(inSchema + " AND LOWER(table_name) = " + order);
        }
        if (rows.stream().map(row -> text(row, 1)).distinct().count() > 1) {
            throw Errors.of(
                    "42P09",
                    "several tables are called " + name + " in different letter case",
                    "Put the exact name in double quotes.");
        }
        List<Table.Field> fields = new ArrayList<>();
        List<Integer> key = new ArrayList<>();
        for (List<@Nullable String> row : rows) {
            if (text(row, 9).equals("PRI")) {
                key.add(fields.size());
            }
            Type type = type(row);
            fields.add(TableReader.field(text(row, 2), type, text(row, 8).equals("YES"), reading(row, type)));
        }
        return rows.stream()
                .findFirst()
                .map(row -> new Table(
                        site,
                        text(row, 0),
                        text(row, 1),
                        Database.MYSQL.quote(text(row, 0)) + "." + Database.MYSQL.quote(text(row, 1)),
                        fields,
                        key,
                        ""));
    }

    @Override
    public double size(Channel channel, Table table) {
        double stated = TableReader.number(channel.rows(
                "SELECT table_rows FROM information_schema.tables WHERE table_schema = %s AND table_name = %s"
                        .formatted(Dialect.MYSQL.quoted(table.schema()), Dialect.MYSQL.quoted(table.name()))));
        return stated < MOST_COUNTED ? TableReader.count(channel, table, MOST_COUNTED) : stated;
    }

    private static Type type(List<@Nullable String> row) {
        boolean isUnsigned = text(row, 4).equals("1");
        int size = (int) Math.min(Long.parseLong(text(row, 5)), Integer.MAX_VALUE);
        int scale = Integer.parseInt(text(row, 6));
        return switch (text(row, 3)) {
            case "tinyint", "year" -> Type.of(Kind.INT2);
            case "smallint" -> isUnsigned ? Type.INT4 : Type.of(Kind.INT2);
            case "mediumint" -> Type.INT4;
            case "int" -> isUnsigned ? Type.INT8 : Type.INT4;
            case "bigint" -> isUnsigned ? Type.fixed(20, 0) : Type.INT8;
            case "bit" -> size < Long.SIZE ? Type.INT8 : Type.fixed(20, 0);
            case "decimal" -> Type.fixed(size - scale, scale);
            case "float" -> Type.of(Kind.FLOAT4);
            case "double" -> Type.FLOAT8;
            case "char" -> Type.sized(Kind.BPCHAR, size);
            case "varchar", "enum" -> Type.sized(Kind.VARCHAR, size);
            case "date" -> Type.DATE;
            case "datetime", "timestamp" -> Type.TIMESTAMP;
            case "time" -> Type.of(Kind.TIME);
            case "uuid" -> Type.of(Kind.UUID);
            case "json" -> Type.other("json", Type.ANY_SOURCE);
            case "inet4", "inet6" -> Type.TEXT;
            default -> row.get(7) == null ? Type.of(Kind.BYTEA) : Type.TEXT;
        };
    }

    private static String reading(List<@Nullable String> row, Type type) {
        return switch (text(row, 3)) {
            case "bit", "year" -> "({0} + 0)";
            case "float" -> "({0} + 0e0)";
            case "enum", "set" -> AS_UTF8;
            default -> type.isString() && !text(row, 7).startsWith("utf8") ? AS_UTF8 : Table.Field.AS_IT_IS;
        };
    }
}
