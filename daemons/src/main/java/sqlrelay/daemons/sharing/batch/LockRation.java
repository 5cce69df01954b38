package sqlrelay.daemons.sharing.batch;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import sqlrelay.daemons.pool.Pool;

/**
 * How much of one pool {@link LockWaits} lets readers have. All event loops draw on it, since there may be more of them
 * than connections to divide.
 */
public final class LockRation {
    private final Pool<?> pool;
    private final AtomicInteger placesTaken = new AtomicInteger();

    // Guarded by this.
    private final Set<BatchedRead<?>> admitted = new HashSet<>();
    private final Map<BatchedRead<?>, Runnable> queue = new LinkedHashMap<>();

    public LockRation(Pool<?> pool) {
        this.pool = pool;
    }

    /** Whether a suspect may take a connection. If not, it queues, and the task is run on its loop when its turn has come. */
    synchronized boolean admit(BatchedRead<?> read, Runnable onTurn) {
        if (admitted.contains(read) || (queue.isEmpty() && hasRoom() && admitted.add(read))) {
            return true;
        }
        queue.putIfAbsent(read, onTurn);
        return false;
    }

    /** The read has ended, or is a mere suspect no more. */
    synchronized void dismiss(BatchedRead<?> read) {
        queue.remove(read);
        admitted.remove(read);
        while (!queue.isEmpty() && hasRoom()) {
            BatchedRead<?> next = queue.keySet().iterator().next();
            admitted.add(next);
            next.batcher().loop().execute(queue.remove(next));
        }
    }

    /** A place for a read that is known to block, to wait in the server. */
    boolean takePlace() {
        int places = pool.maxConnections() / 4;
        return placesTaken.getAndUpdate(taken -> taken < places ? taken + 1 : taken) < places;
    }

    void givePlaceBack() {
        placesTaken.decrementAndGet();
    }

    private boolean hasRoom() {
        return admitted.size() < Math.max(1, pool.maxConnections() / 2);
    }
}
