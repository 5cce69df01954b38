package sqlrelay.federation.shard.cluster;

import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import sqlrelay.config.ShardsConfig;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.federation.shard.catalog.Catalog;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.sql.Sql;

/** The record, in each shard, of which shard it is and of the map by which its rows were placed. */
final class StoredMap {
    private static final String TABLE = "sqlrelay.shard_map";
    private static final String FORMAT = "1";
    private static final String TABLE_ENTRY = "table ";

    private final ShardsConfig config;
    private final Catalog catalog;
    private final ShardQueries shards;

    StoredMap(ShardsConfig config, Catalog catalog, ShardQueries shards) {
        this.config = config;
        this.catalog = catalog;
        this.shards = shards;
    }

    /** Throws a RelayError unless the shard is the one that was in this place, and its rows are where the map has them. */
    void check(int shard) {
        Map<String, String> own = read(shard);
        Map<String, String> first = shard == 0 ? own : read(0);
        String position = Integer.toString(shard);
        require(own.getOrDefault("format", FORMAT).equals(FORMAT), shard, "was set up by a later version of the relay");
        require(own.getOrDefault("position", position).equals(position), shard, "was shard " + own.get("position"));
        String expected = first.get("shard " + shard);
        require(
                expected == null || expected.equals(own.get("identity")),
                shard,
                "is not the database that was in this place");
        require(
                !own.containsKey("shard 0") || Objects.equals(own.get("shard 0"), first.get("identity")),
                shard,
                "belongs with another first shard");
        require(
                !own.containsKey("shard " + config.shards().size()),
                shard,
                "was one of more shards than are listed now");
        Map<String, String> wanted = tableEntries();
        for (Relation table : catalog.relations()) {
            Relation root = Objects.requireNonNullElse(catalog.withId(table.root()), table);
            boolean isChanged = List.of(entryName(root.schema(), root.name()), entryName("", root.name())).stream()
                    .anyMatch(name -> !Objects.equals(own.get(name), wanted.get(name)));
            if (table.isSharded() && !table.readFault().isEmpty()) {
                throw new RelayError(
                        ErrorKind.CONFIGURATION, "table " + table.readFault(), "", "Correct the table or the map.");
            }
            if (isChanged && table.isTable() && table.equals(root)) {
                String fault = Placements.fault(table, shard, shards);
                require(fault.isEmpty(), shard, fault);
            }
        }
    }

    /** Records a shard that has passed {@link #check}. The first shard comes first. */
    void record(int shard) {
        Map<String, String> own = read(shard);
        if (own.isEmpty()) {
            shards.run(shard, "CREATE TABLE IF NOT EXISTS " + TABLE + " (entry text PRIMARY KEY, value text NOT NULL)");
            add(
                    shard,
                    Map.of(
                            "format",
                            FORMAT,
                            "position",
                            Integer.toString(shard),
                            "identity",
                            UUID.randomUUID().toString()));
            own = read(shard);
        }
        Map<String, String> first = shard == 0 ? own : read(0);
        if (!own.containsKey("shard 0") || !first.containsKey("shard " + shard)) {
            add(shard, Map.of("shard 0", Objects.requireNonNull(first.get("identity"))));
            add(0, Map.of("shard " + shard, Objects.requireNonNull(own.get("identity"))));
        }
        Map<String, String> wanted = tableEntries();
        own.keySet().removeIf(name -> !name.startsWith(TABLE_ENTRY));
        if (!own.equals(wanted)) {
            shards.run(
                    shard,
                    "DELETE FROM %s WHERE entry LIKE '%s%%'; %s"
                            .formatted(TABLE, TABLE_ENTRY, wanted.isEmpty() ? "" : insert(wanted)));
        }
    }

    private Map<String, String> tableEntries() {
        Map<String, String> entries = new TreeMap<>();
        for (ShardsConfig.Table table : config.tables()) {
            String parts = table.parts().stream()
                    .map(part -> " " + part.keys().stream().map(Sql::literal).collect(joining(",", "(", ")")) + "->"
                            + part.shard())
                    .collect(joining());
            String definition = "%s %s of %d %s%s"
                    .formatted(
                            table.method(),
                            Sql.name(table.key()),
                            config.shards().size(),
                            table.expression(),
                            parts);
            entries.put(Utf8View.of(entryName(table.schema(), table.name())), Utf8View.of(definition.strip()));
        }
        return entries;
    }

    private static String entryName(String schema, String name) {
        return TABLE_ENTRY + (schema.isEmpty() ? "" : Sql.name(schema) + ".") + Sql.name(name);
    }

    private Map<String, String> read(int shard) {
        Map<String, String> entries = new HashMap<>();
        if (shards.run(shard, "SELECT pg_catalog.to_regclass('" + TABLE + "')").get(0)[0] != null) {
            shards.run(shard, "SELECT entry, value FROM " + TABLE).forEach(row -> entries.put(row[0], row[1]));
        }
        return entries;
    }

    private void add(int shard, Map<String, String> entries) {
        shards.run(shard, insert(entries));
    }

    /** Another relay may be starting at the same time. */
    private static String insert(Map<String, String> entries) {
        return entries.entrySet().stream()
                .map(entry -> "(" + Sql.literal(entry.getKey()) + ", " + Sql.literal(entry.getValue()) + ")")
                .collect(joining(", ", "INSERT INTO " + TABLE + " VALUES ", " ON CONFLICT DO NOTHING"));
    }

    private void require(boolean holds, int shard, String fault) {
        if (!holds) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    "the shard map does not match the data: shard %d, \"%s\", %s"
                            .formatted(shard, config.shards().get(shard), fault),
                    "",
                    "Put the map back as it was. If you have moved the rows to suit it, empty " + TABLE
                            + " on every shard, and the relay will check each row.");
        }
    }
}
