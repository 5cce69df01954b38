package sqlrelay.daemons.sharing.batch;

import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.pool.Standing;
import sqlrelay.daemons.sharing.NativeConnection;

/** One sending of a read down a lane. The protocol's side reports here how its answer goes. */
public final class Attempt<C extends NativeConnection> {
    private final Lane<C> lane;
    private final BatchedRead<C> read;
    final long costNanos;
    private boolean orphaned;
    private boolean declined;
    private boolean again;

    Attempt(Lane<C> lane, BatchedRead<C> read) {
        this.lane = lane;
        this.read = read;
        this.costNanos = read.history().costNanos();
    }

    /** Whether the answer goes to the client, rather than being dropped. */
    public boolean isWanted() {
        return !orphaned && !declined && !again;
    }

    /** Whether the client has yet to be sent any of this answer. */
    public boolean canRunAgain() {
        return orphaned || !read.delivering;
    }

    /** Whether an error may be only this server's: a replica refuses some reads that its primary answers. */
    public boolean isOnReplica() {
        return read.batcher().server().standing().role() == Standing.Role.REPLICA;
    }

    /** Drops the answer, and has the read run again on a connection of its own. */
    public void decline() {
        declined = true;
    }

    /** Drops the answer, and has the read sent down a lane once more. */
    public void repeat() {
        again = true;
    }

    /** As {@link #repeat}, but now: the rest of an answer that is too large for a shared lane is not waited for. */
    public void repeatAlone() {
        if (!orphaned) {
            lane.isolate();
            lane.evictHead();
        }
    }

    /** Whether the client's pending output is now too large to be held back. */
    public boolean isLarge() {
        return Lane.isLarge(read);
    }

    /** More of the answer has been put in the client's output. */
    public void onOutput() {
        lane.onOutput(read);
    }

    /** The answer is complete. If it counts, the task takes the request off the client's input and ends it. */
    public void finish(Runnable conclude) {
        lane.onFinished(this);
        if (orphaned) {
            return;
        }
        if (declined) {
            read.decline();
        } else if (again) {
            read.reroute();
        } else {
            read.answer(conclude);
        }
    }

    Lane<C> lane() {
        return lane;
    }

    /** The read that wants this answer, if any still does. */
    @Nullable
    BatchedRead<C> read() {
        return orphaned ? null : read;
    }

    History history() {
        return read.history();
    }

    void orphan() {
        orphaned = true;
        lane.resumeReading();
    }
}
