package sqlrelay.daemons.pool;

import io.netty.channel.EventLoop;
import org.jspecify.annotations.Nullable;

/** What one session asks of the pool. It lasts as long as the session, because it keeps the session on one server. */
public final class Demand {
    private final EventLoop loop;
    private final @Nullable Credentials login;
    private volatile @Nullable Object preference;

    volatile Object party = this;

    /** Chosen by the pool, and free to change until {@link #settled}. */
    volatile @Nullable Server server;

    volatile boolean settled;

    /** Whether no other server will do. */
    boolean fixed;

    public Demand(EventLoop loop, @Nullable Credentials login) {
        this.loop = loop;
        this.login = login;
    }

    /** A demand that only this server can meet, even while it is withheld. It is refused once the server is down. */
    public static Demand on(Server server, EventLoop loop, @Nullable Credentials login) {
        Demand demand = new Demand(loop, login);
        demand.server = server;
        demand.settled = true;
        demand.fixed = true;
        return demand;
    }

    /** Says whom it is for. Several demands on several pools may be for the same. */
    public void setParty(Object party) {
        this.party = party;
    }

    public EventLoop loop() {
        return loop;
    }

    public @Nullable Credentials login() {
        return login;
    }

    /** The server that has served this session, unless it has since stopped serving. */
    public @Nullable Server home() {
        Server home = server;
        return settled && home != null && (fixed ? home.isInService() : home.isServing()) ? home : null;
    }

    /** A hint for {@link PooledConnection#fit}, such as the session's settings. */
    public @Nullable Object preference() {
        return preference;
    }

    public void prefer(Object preference) {
        this.preference = preference;
    }
}
