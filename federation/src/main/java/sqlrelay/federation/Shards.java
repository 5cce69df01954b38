package sqlrelay.federation;

import io.netty.channel.EventLoop;
import java.util.List;
import sqlrelay.daemons.session.Session;

/** One client's way to PostgreSQL servers that all have the same tables. */
public interface Shards {
    EventLoop loop();

    /** The shards' names, in the order of their numbers. */
    List<String> names();

    /**
     * The client's session on a shard, asked for on its loop. The planner runs only queries on it, one at a time, and
     * neither begins nor ends a transaction.
     */
    Session session(int shard);

    /** Whether all queries on a session read from one snapshot. Called on any thread. */
    boolean keepsSnapshot();

    /** Called on any thread. The answer must hold until {@link Planner#invalidate}. */
    Placement placement(String schema, String table);
}
