package sqlrelay.federation.shard.cluster;

import java.util.List;

/** A way to the shards for a thread that may block. */
public interface ShardQueries {
    /** Runs the relay's own SQL, and waits for its rows, as raw text. */
    List<String[]> run(int shard, String sql);
}
