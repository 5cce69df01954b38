package sqlrelay.federation.shard.cluster;

import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.sql.Sql;

/** Checks, by reading all its rows, that a table is where the shard map puts it. */
public final class Placements {
    private Placements() {}

    /**
     * What is wrong with the table on this shard, or empty.
     */
    public static String fault(Relation table, int shard, ShardQueries shards) {
        String rows = " FROM " + table.sql() + " AS t";
        return switch (table.spread()) {
            case SHARDED -> {
                String place = table.partitioning()
                        .shardSql("t." + Sql.name(table.key().name()));
                yield shards.run(
                                        shard,
                                        "SELECT" + rows + " WHERE (" + place + ") IS DISTINCT FROM " + shard
                                                + " LIMIT 1")
                                .isEmpty()
                        ? ""
                        : "has rows of " + table + " that the map puts elsewhere";
            }
            case COPIED -> {
                String digest =
                        "SELECT pg_catalog.concat(pg_catalog.count(*), ' ', pg_catalog.sum(('x' || pg_catalog.left("
                                + "pg_catalog.md5(ROW(t.*)::pg_catalog.text), 15))::pg_catalog.bit(60)::pg_catalog.int8))"
                                + rows;
                yield shard == 0
                                || shards.run(shard, digest)
                                        .get(0)[0]
                                        .equals(shards.run(0, digest).get(0)[0])
                        ? ""
                        : "has other rows in the reference table " + table + " than the first shard has";
            }
            case FIRST, SPANNING ->
                shard == 0 || shards.run(shard, "SELECT" + rows + " LIMIT 1").isEmpty()
                        ? ""
                        : "has rows of " + table + ", which is not in the map and so belongs on the first shard";
        };
    }
}
