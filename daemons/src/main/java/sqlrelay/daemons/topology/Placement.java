package sqlrelay.daemons.topology;

import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.sharing.watch.ServerMonitor;

/**
 * Places one session's reads among several servers. It pauses the session for a replica to catch up, or to learn why a
 * read was lost; the request stays in the session's input meanwhile. Confined to the client's loop.
 */
public final class Placement {
    private final Topology topology;
    private final Reader reader;
    private final EventLoop loop;
    private final Runnable resume;
    private @Nullable CompletableFuture<?> pause;
    private boolean retried;

    Placement(Topology topology, Reader reader, EventLoop loop, Runnable resume) {
        this.topology = topology;
        this.reader = reader;
        this.loop = loop;
        this.resume = resume;
    }

    /** The replica for a request that arrived at this time, should that be a proven read; or null for the primary. */
    public @Nullable Server choose(long arrivalNanos) {
        return reader.choose(arrivalNanos);
    }

    /** Pauses the session if the chosen replica has yet to catch up, and tells whether it did. */
    public boolean awaitReplica() {
        boolean behind = reader.mustWait();
        if (behind) {
            pauseUntil(reader.await(), caughtUp -> resume.run());
        }
        return behind;
    }

    public boolean isPaused() {
        return pause != null;
    }

    /** The paused request has been given up. */
    public void endPause() {
        if (pause != null) {
            pause = null;
            reader.forgetWait();
        }
    }

    /** The read has gone to the chosen replica. */
    public void onSent() {
        reader.onSent();
    }

    /** A read has been answered, by whichever server. */
    public void onAnswered() {
        retried = false;
        reader.onAnswered();
    }

    /** A read has ended with nothing for the client. */
    public void onUnanswered() {
        reader.onUnanswered();
    }

    /** A server has handed a read back. Tells whether that was a replica, so that the primary's batch may yet take it. */
    public boolean onDeclined() {
        boolean byReplica = reader.onUnanswered();
        if (byReplica) {
            reader.shunReplicas();
        }
        return byReplica;
    }

    /** Call this before the client hears anything from a connection of its own, where it may have committed. */
    public void onPrimaryAnswer() {
        reader.onPrimaryAnswer();
    }

    /** The session has given back a connection of its own. */
    public void onReleased() {
        retried = false;
        reader.onPrimaryAnswer();
    }

    /**
     * Has a lost read tried again if its whole server has failed, and otherwise gives up. Once only, lest a read that
     * crashes its server go on to crash them all.
     */
    public void retry(ServerMonitor<?> server, RelayError reason, Runnable giveUp) {
        if (retried) {
            giveUp.run();
        } else {
            retried = true;
            pauseUntil(topology.hasFailed(server, reason), failed -> (failed ? resume : giveUp).run());
        }
    }

    private <T> void pauseUntil(CompletableFuture<T> end, Consumer<T> then) {
        pause = end;
        end.thenAcceptAsync(
                outcome -> {
                    if (pause == end) {
                        pause = null;
                        then.accept(outcome);
                    }
                },
                loop);
    }
}
