package sqlrelay.daemons.pool;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ServerConfig;
import sqlrelay.core.RelayError;

/** One database server of a pool, and its health. A changed connect string makes a new one. */
public final class Server {
    private static final long FIRST_BACKOFF = TimeUnit.MILLISECONDS.toNanos(50);
    private static final long LONGEST_BACKOFF = TimeUnit.SECONDS.toNanos(2);

    private volatile ServerConfig config;
    private volatile boolean drained;
    private volatile boolean removed;
    private volatile Standing standing = Standing.ALONE;
    private final LongAdder replicaReads = new LongAdder();
    private final SignsOfLife signsOfLife = new SignsOfLife();
    private volatile String withheldReason = "";

    // The rest is guarded by the pool's lock.
    private @Nullable RelayError lastFailure;
    private long backoffNanos;
    private long retryAtNanos;

    /** The connections to keep open when there is no load. */
    int share;

    /** Connections that an operator added to the share by hand. */
    int extraShare;

    /** Its turn in the weighted rotation of new sessions. */
    long credit;

    Server(ServerConfig config) {
        this.config = config;
    }

    public String id() {
        return config.id();
    }

    public ServerConfig config() {
        return config;
    }

    /** False once it is drained or gone from the configuration. */
    public boolean isInService() {
        return !drained && !removed;
    }

    /** Whether sessions that leave the choice to the pool may be given this server. */
    public boolean isServing() {
        return isInService() && withheldReason.isEmpty() && standing.servesSessions();
    }

    /** Why it is kept from serving, or empty. */
    public String withheldReason() {
        return withheldReason.isEmpty() ? standing.hindrance() : withheldReason;
    }

    /** Whether it follows another server, so that its rows may be out of date. */
    public boolean isReplica() {
        return standing.role() == Standing.Role.REPLICA || standing.role() == Standing.Role.READ_ONLY;
    }

    public Standing standing() {
        return standing;
    }

    /** Counts the reads that it is sent as a replica. */
    public LongAdder replicaReads() {
        return replicaReads;
    }

    public SignsOfLife signsOfLife() {
        return signsOfLife;
    }

    public boolean isRemoved() {
        return removed;
    }

    void update(ServerConfig config) {
        this.config = config;
    }

    void setDrained(boolean drained) {
        this.drained = drained;
    }

    void withhold(String reason) {
        withheldReason = reason;
    }

    void setStanding(Standing standing) {
        this.standing = standing;
    }

    /** Takes over what was decided about the server that had its id. */
    void succeed(Server replaced) {
        drained = !replaced.isInService();
        withheldReason = replaced.withheldReason;
    }

    boolean takesConnections() {
        return isInService() && standing.role() != Standing.Role.SUPERSEDED;
    }

    void remove() {
        removed = true;
    }

    @Nullable
    RelayError lastFailure() {
        return lastFailure;
    }

    boolean isBackingOff(long now) {
        return lastFailure != null && now - retryAtNanos < 0;
    }

    void onConnected() {
        lastFailure = null;
        backoffNanos = 0;
    }

    void onConnectFailed(RelayError failure, long now) {
        // Attempts that were started together count as one.
        if (!isBackingOff(now)) {
            backoffNanos = Math.min(LONGEST_BACKOFF, Math.max(FIRST_BACKOFF, backoffNanos * 2));
            retryAtNanos = now + backoffNanos;
        }
        lastFailure = failure;
    }
}
