package sqlrelay.federation.catalog;

import static sqlrelay.federation.catalog.TableReader.text;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.database.Database;
import sqlrelay.federation.algebra.Site;
import sqlrelay.federation.algebra.Table;
import sqlrelay.federation.run.Channel;
import sqlrelay.federation.sql.TypeParser;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Type;

/** PostgreSQL's tables. A domain counts as its base type. */
final class PostgresTables implements TableReader {
    private static final String COLUMNS = """
            SELECT n.nspname, c.relname, a.attname, NOT a.attnotnull,
                   CASE WHEN t.typbasetype = 0 THEN format_type(a.atttypid, a.atttypmod)
                        ELSE format_type(t.typbasetype, t.typtypmod) END,
                   l.collnamespace::regnamespace, l.collname, l.collisdeterministic,
                   (SELECT array_position(conkey, a.attnum) FROM pg_catalog.pg_constraint
                    WHERE conrelid = c.oid AND contype = 'p'),
                   c.relkind = 'v'
            FROM pg_catalog.pg_class c
            JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
            JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
            JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
            LEFT JOIN pg_catalog.pg_collation l ON l.oid = a.attcollation AND l.collname <> 'default'
            WHERE c.oid = to_regclass($1) ORDER BY a.attnum""";

    private static final String SIZE = """
            SELECT CASE WHEN relkind IN ('r', 'm') THEN greatest(reltuples, pg_relation_size(oid) / 400.0) END
            FROM pg_catalog.pg_class WHERE oid = to_regclass($1)""";

    private static final String VIEW = """
            SELECT pg_get_viewdef(oid), pg_has_role(relowner, 'USAGE') FROM pg_catalog.pg_class
            WHERE oid = to_regclass($1)""";

    /** Marks a view whose query has not been read. */
    static final String IS_VIEW = "view";

    @Override
    public Optional<Table> read(Channel channel, Site site, String schema, String name) {
        List<List<@Nullable String>> rows = channel.rows(COLUMNS, qualified(schema, name));
        List<Table.Field> fields = new ArrayList<>();
        Map<Integer, Integer> key = new TreeMap<>();
        for (List<@Nullable String> row : rows) {
            if (row.get(8) != null) {
                key.put(Integer.valueOf(text(row, 8)), fields.size());
            }
            fields.add(new Table.Field(
                    text(row, 2), text(row, 2), type(row, site), text(row, 3).equals("t"), Table.Field.AS_IT_IS));
        }
        return rows.stream()
                .findFirst()
                .map(row -> new Table(
                        site,
                        text(row, 0),
                        text(row, 1),
                        qualified(text(row, 0), text(row, 1)),
                        fields,
                        List.copyOf(key.values()),
                        text(row, 9).equals("t") ? IS_VIEW : ""));
    }

    @Override
    public double size(Channel channel, Table table) {
        return TableReader.number(channel.rows(SIZE, table.sql()));
    }

    /** A view's query, which shows the same rows only to someone with its owner's rights. */
    static String viewQuery(Channel channel, Table view) {
        List<@Nullable String> row = channel.rows(VIEW, view.sql()).get(0);
        if (!text(row, 1).equals("t")) {
            throw Errors.unsupported("the view " + view.name() + ", which belongs to another role,");
        }
        return text(row, 0);
    }

    private static Type type(List<@Nullable String> row, Site site) {
        Type type = TypeParser.parse(text(row, 4), site.source());
        if (!type.isString() || row.get(6) == null) {
            return type;
        }
        String collation =
                (text(row, 5).equals("pg_catalog") ? "" : text(row, 5) + ".") + Database.POSTGRESQL.quote(text(row, 6));
        return (text(row, 7).equals("t") ? type : Type.other(type.sql(), site.source())).collated(collation);
    }

    private static String qualified(String schema, String name) {
        return (schema.isEmpty() ? "" : Database.POSTGRESQL.quote(schema) + ".") + Database.POSTGRESQL.quote(name);
    }
}
