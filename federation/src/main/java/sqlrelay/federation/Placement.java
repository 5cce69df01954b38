package sqlrelay.federation;

import java.util.OptionalInt;
import java.util.function.Function;

/** Where the rows of one table are, among shards. */
public sealed interface Placement {
    /** All on the first shard. */
    record First() implements Placement {}

    /** Every shard has them all. */
    record Copied() implements Placement {}

    /**
     * Each on one shard.
     *
     * @param key the column whose value alone decides the shard, or empty if no single column does
     * @param group tables of an equal group keep rows with equal keys on the same shard
     * @param shardOf the shard for a key's text, or nothing if that can't be told; called on any thread
     */
    record Partitioned(String key, Object group, Function<String, OptionalInt> shardOf) implements Placement {}
}
