package sqlrelay.federation.catalog;

import static sqlrelay.federation.catalog.TableReader.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import sqlrelay.client.ListKind;
import sqlrelay.core.Column;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Site;
import sqlrelay.federation.algebra.Table;
import sqlrelay.federation.run.Channel;
import sqlrelay.federation.value.Type;
import sqlrelay.federation.value.Type.Kind;

/** The tables of any other database, from its list of them and its description of a query. */
final class ListedTables implements TableReader {
    private static final int MOST_COUNTED = 200_000;

    @Override
    public Optional<Table> read(Channel channel, Site site, String schema, String name) {
        String wanted = schema.isEmpty() ? channel.call(session -> session.get(SessionProperty.SCHEMA)) : schema;
        return Stream.of(name, name.toUpperCase(Locale.ROOT), "%")
                .map(pattern -> new Listing(ListKind.TABLES, null, null, pattern, null, List.of()))
                .flatMap(listing -> channel.collect((session, sink) -> session.list(listing, sink)).rows().stream()
                        .filter(row -> text(row, 2).equalsIgnoreCase(name)
                                && (text(row, 1).isEmpty()
                                        ? schema.isEmpty()
                                        : text(row, 1).equalsIgnoreCase(wanted))))
                .findFirst()
                .map(row -> described(channel, site, text(row, 1), text(row, 2)));
    }

    @Override
    public double size(Channel channel, Table table) {
        return table.site().dialect() == Dialect.SQLITE ? TableReader.count(channel, table, MOST_COUNTED) : USUAL_ROWS;
    }

    private static Table described(Channel channel, Site site, String schema, String name) {
        String sql = (schema.isEmpty() ? "" : site.database().quote(schema) + ".")
                + site.database().quote(name);
        List<Table.Field> fields = new ArrayList<>();
        List<Integer> key = new ArrayList<>();
        for (Column column : channel.call(
                        session -> session.describe("SELECT * FROM " + sql + " WHERE 1 = 0", List.of()))
                .columns()) {
            if (column.is(Column.Flag.PRIMARY_KEY)) {
                key.add(fields.size());
            }
            boolean isSqlite = site.dialect() == Dialect.SQLITE;
            Type type = isSqlite ? sqliteType(column) : type(column);
            fields.add(TableReader.field(
                    column.name(), type, true, isSqlite ? sqliteReading(column, type) : Table.Field.AS_IT_IS));
        }
        return new Table(site, schema, name, sql, fields, key, "");
    }

    private static Type type(Column column) {
        return switch (column.type()) {
            case DECIMAL ->
                column.precision() == 0
                        ? Type.NUMERIC
                        : Type.fixed(column.precision() - column.scale(), column.scale());
            case CHAR -> Type.sized(Kind.BPCHAR, column.precision());
            case VARCHAR -> Type.sized(Kind.VARCHAR, column.precision());
            // The relay has no zone for these to be shown in.
            case UNKNOWN, TEXT, JSON, INTERVAL, TIME_WITH_ZONE, TIMESTAMP_WITH_ZONE -> Type.TEXT;
            default -> Type.ofParameter(column.type());
        };
    }

    /** A declared type means what it does in PostgreSQL, except INTEGER and REAL, SQLite's own 64-bit types. */
    private static Type sqliteType(Column column) {
        return switch (column.typeName()) {
            case "INT", "INT4", "MEDIUMINT" -> Type.INT4;
            case "SMALLINT", "INT2", "TINYINT" -> Type.of(Kind.INT2);
            case "CHAR", "CHARACTER" ->
                column.precision() > 0 ? Type.sized(Kind.BPCHAR, column.precision()) : Type.TEXT;
            default -> type(column);
        };
    }

    private static String sqliteReading(Column column, Type type) {
        return switch (type.kind()) {
            case BPCHAR -> "RTRIM({0}, ' ')";
            case BOOL ->
                "CASE LOWER({0}) WHEN 't' THEN 1 WHEN 'true' THEN 1 WHEN 'f' THEN 0 WHEN 'false' THEN 0 ELSE {0} END";
            case TEXT -> column.typeName().contains("TEXT") ? Table.Field.AS_IT_IS : "CAST({0} AS TEXT)";
            default -> Table.Field.AS_IT_IS;
        };
    }
}
