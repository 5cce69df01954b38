package sqlrelay.daemons.replication;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Gives statements, on any thread, the team that {@link Membership} last confirmed, for as long as its lease holds. */
final class Teams {
    private static final long PATIENCE_NANOS = SECONDS.toNanos(5);
    private static final String NO_WORD = "the lead has not answered";

    private final Servers servers;
    private volatile @Nullable Team team;
    private volatile String problem = NO_WORD;

    Teams(Servers servers) {
        this.servers = servers;
    }

    /** @param whyNone for an operator, if there is no team */
    void publish(@Nullable Team latest, String whyNone) {
        problem = whyNone;
        team = latest;
    }

    /** Whether there is one, even if its lease has run out. */
    boolean hasAny() {
        return team != null;
    }

    /** Null while nothing may be served. */
    @Nullable
    Team current(long now) {
        Team current = team;
        return current != null && now - current.untilNanos() < 0 ? current : null;
    }

    /** Why nothing may be served, or empty. */
    String problem() {
        return current(System.nanoTime()) != null ? "" : team == null ? problem : NO_WORD;
    }

    /** Waits a little for a team, and completes on the given loop. */
    CompletableFuture<Team> ready(EventLoop caller, boolean toCommit) {
        CompletableFuture<Team> ready = new CompletableFuture<>();
        await(caller, toCommit, System.nanoTime() + PATIENCE_NANOS, ready);
        return ready;
    }

    private void await(EventLoop caller, boolean toCommit, long deadline, CompletableFuture<Team> ready) {
        long now = System.nanoTime();
        Team current = current(now);
        if (current != null && toCommit && now - current.commitsFromNanos() < 0) {
            long wait = current.commitsFromNanos() - now;
            caller.schedule(() -> await(caller, true, deadline + wait, ready), wait, NANOSECONDS);
        } else if (current != null) {
            ready.complete(current);
        } else if (now - deadline > 0) {
            ready.completeExceptionally(unavailable());
        } else {
            caller.schedule(() -> await(caller, toCommit, deadline, ready), 20, MILLISECONDS);
        }
    }

    RelayError unavailable() {
        return new RelayError(
                ErrorKind.DATABASE_DOWN,
                "instance \"%s\" can't tell which of its copies are current"
                        .formatted(servers.config().id()),
                problem(),
                "Bring that server back, or give it up with \"relayctl copies drop\".");
    }
}
