package sqlrelay.daemons.pool;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One unit of {@code maxconnections}, from the attempt to connect until the close. Guarded by the pool's lock. */
final class Slot<C extends PooledConnection> {
    enum State {
        OPENING,
        IDLE,
        LEASED,
        /** Leased to a client that is pinned but between transactions. */
        PARKED,
        CLOSING
    }

    final Server server;
    final @Nullable Credentials login;
    final long openedNanos;

    /** Whether it was opened for load, beyond {@code connections}; only such a one retires. */
    boolean added;

    State state = State.OPENING;

    @Nullable
    C connection;

    long idleSinceNanos;

    @Nullable
    Demand lastDemand;

    int sessions;

    Slot(Server server, @Nullable Credentials login, boolean added, long now) {
        this.server = server;
        this.login = login;
        this.added = added;
        this.openedNanos = now;
    }

    C connection() {
        return Objects.requireNonNull(connection);
    }

    boolean suits(Demand demand) {
        return server == demand.server && (demand.fixed || server.isServing()) && Objects.equals(login, demand.login());
    }

    boolean isHeld() {
        return state == State.LEASED || state == State.PARKED;
    }

    boolean isLive() {
        return state != State.OPENING && state != State.CLOSING;
    }
}
