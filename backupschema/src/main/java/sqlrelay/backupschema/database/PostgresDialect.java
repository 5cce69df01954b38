package sqlrelay.backupschema.database;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import sqlrelay.backupschema.archive.Definition;
import sqlrelay.backupschema.archive.Table;
import sqlrelay.client.RelayConnection;

/** PostgreSQL. The server writes the statements itself: see postgresql.sql. */
final class PostgresDialect extends Dialect {
    private static final UnaryOperator<String> QUERIES = Sql.queries("postgresql.sql");

    /** Values must read the same whatever the two servers' settings, and every name must come with its schema. */
    private static final String SETTINGS = """
            set local search_path = ''; set local datestyle = 'ISO, YMD'; set local intervalstyle = postgres;
            set local timezone = 'UTC'; set local extra_float_digits = 3; set local bytea_output = hex;
            set local lc_monetary = 'C'; set local standard_conforming_strings = on; set local xmloption = content;
            set local row_security = off; set local statement_timeout = 0; set local lock_timeout = 0;
            set local idle_in_transaction_session_timeout = 0; set local synchronize_seqscans = off;
            set local max_parallel_workers_per_gather = 0; set local jit = off; set local array_nulls = on;
            set local quote_all_identifiers = off; set local check_function_bodies = off""";

    /** By title, for each partitioned table, whose rows are all read and loaded through it. */
    private final Map<String, List<Item>> partitions = new HashMap<>();

    private String homeSchema = "";

    PostgresDialect(RelayConnection connection) {
        super(connection);
    }

    /** The locks come before the snapshot, or a table that was rewritten in between would look empty. */
    @Override
    public void beginSnapshot(Patterns patterns) {
        String tables = sql.lines(QUERIES.apply("tables")).stream()
                .filter(line -> patterns.chooses(line.text(0), line.text(1)))
                .map(line -> line.text(2) + sql.quote(line.text(0)) + "." + sql.quote(line.text(1)))
                .collect(joining(", "));
        sql.run("begin isolation level repeatable read, read only", SETTINGS);
        if (!tables.isEmpty()) {
            sql.run("lock table " + tables + " in access share mode");
        }
    }

    @Override
    public Catalog readCatalog() {
        Catalog catalog = new Catalog();
        Map<String, Item> items = readObjects(catalog);
        for (Sql.Line line : sql.lines(QUERIES.apply("definitions"))) {
            Item item = items.get(line.text(0));
            if (item != null) {
                define(item, line);
            }
        }
        for (Sql.Line line : sql.lines(QUERIES.apply("attributes"))) {
            Item owner = items.get(line.text(0));
            if (owner != null || line.text(0).isEmpty()) {
                Item item =
                        catalog.add(line.text(1), line.text(2)).partOf(owner).in(Definition.Phase.LAST);
                item.makes(line.text(3)).problem = line.text(3).isEmpty() ? Item.UNSUPPORTED : "";
            }
        }
        for (Item item : items.values()) {
            item.holdsRows = item.kind.equals(Definition.TABLE) && item.owner == null;
            if (item.isRelation() && item.owner != null) {
                partitions
                        .computeIfAbsent(item.root().title(), title -> new ArrayList<>())
                        .add(item);
            }
        }
        catalog.addColumns(sql.lines(QUERIES.apply("columns")));
        catalog.addKeys(sql.lines(QUERIES.apply("keys")));
        return catalog;
    }

    /** Lists the rows of every catalog that the server has, so that a kind of object unknown here is still named. */
    private Map<String, Item> readObjects(Catalog catalog) {
        List<Sql.Line> dependencies = sql.lines(QUERIES.apply("dependencies"));
        Map<String, String> wholes = new HashMap<>();
        Map<String, String> owners = new HashMap<>();
        for (Sql.Line line : dependencies) {
            if (!line.text(2).equals("needs")) {
                (line.text(2).equals("inside") ? wholes : owners).putIfAbsent(line.text(0), line.text(1));
            }
        }
        List<Sql.Line> objects =
                sql.lines(QUERIES.apply("objects").replace("EVERY_CATALOG", sql.text(QUERIES.apply("catalogs"))));
        Set<String> listed = new HashSet<>(Catalog.texts(objects, 0));
        listed.removeAll(wholes.keySet());
        Map<String, Item> items = new LinkedHashMap<>();
        for (Sql.Line line : objects) {
            // An index on a temporary table, or on an extension's, is no more the user's than that table.
            if (listed.contains(line.text(0)) && listed.contains(owners.getOrDefault(line.text(0), line.text(0)))) {
                Item item = catalog.add(line.text(1), line.text(2)).unsupported();
                item.schema = line.text(3);
                item.name = line.text(4);
                items.put(line.text(0), item);
            }
        }
        items.forEach((key, item) -> item.partOf(items.get(owners.getOrDefault(key, ""))));
        for (Sql.Line line : dependencies) {
            String from = outermost(line.text(0), wholes);
            String to = outermost(line.text(1), wholes);
            Item item = items.get(from);
            Item needed = items.get(to);
            if (item != null && needed != null && !from.equals(to)) {
                item.needs.add(needed);
            }
        }
        return items;
    }

    private static String outermost(String key, Map<String, String> wholes) {
        String whole = wholes.get(key);
        return whole == null ? key : outermost(whole, wholes);
    }

    private void define(Item item, Sql.Line line) {
        item.problem = "";
        String statement = line.text(3);
        if (line.text(2).equals("QUERY")) {
            item.makes(() -> List.of(sql.text(statement)));
            return;
        }
        if (!statement.isEmpty()) {
            item.makes(statement);
        }
        if (line.number(1) == 0) {
            item.in(Definition.Phase.valueOf(line.text(2))).droppedBy(line.text(4));
        }
    }

    @Override
    String source(Table table) {
        List<Item> parts = partitions.get(table.title());
        if (parts == null) {
            return "only " + sql.quote(table);
        }
        String leftOut = parts.stream()
                .filter(part -> !part.carried)
                .map(part -> sql.literal(part.identity) + "::regclass")
                .collect(joining(", "));
        return sql.quote(table) + (leftOut.isEmpty() ? "" : " where tableoid not in (" + leftOut + ")");
    }

    @Override
    public long estimateRows(Table table) {
        long estimate = Long.parseLong(sql.text(
                "select reltuples::bigint from pg_class where oid = " + sql.literal(sql.quote(table)) + "::regclass"));
        return estimate > 0 ? estimate : super.estimateRows(table);
    }

    @Override
    public void beginRestore(boolean translated) {
        sql.connection().begin();
        homeSchema = sql.text("select coalesce(current_schema(), 'public')");
        sql.run(SETTINGS);
    }

    @Override
    public String homeSchema() {
        return homeSchema;
    }
}
