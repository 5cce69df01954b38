package sqlrelay.federation.shard.plan;

import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.map.Partitioning;
import sqlrelay.federation.shard.sql.Operand;

/**
 * A value that a statement gives for a table's key.
 *
 * @param isStored whether it goes into the key, rather than being compared with it
 */
public record Pin(Relation table, Operand operand, boolean isStored) {
    /** Its shard, or {@link Partitioning#UNKNOWN}, or {@link Partitioning#NOWHERE}. */
    public int shard(Values values) {
        String key = values.key(operand, table.key(), isStored);
        return key == null ? Partitioning.UNKNOWN : table.partitioning().shardOf(key);
    }
}
