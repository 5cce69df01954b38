package sqlrelay.daemons.session;

import io.netty.channel.EventLoop;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pool.Credentials;

/** A logged-in client: who it is, and what its session is doing. Its event loop writes; any thread may read. */
public final class Client {
    private static final AtomicLong IDS = new AtomicLong();

    public enum Activity {
        IDLE,
        WAITING,
        ACTIVE,
        IDLE_IN_TRANSACTION
    }

    /**
     * Who logged in, how and from where.
     *
     * @param databaseLogin the database user to run as, or null for the connect string's
     */
    public record Identity(
            String user,
            String protocol,
            String address,
            @Nullable Credentials databaseLogin) {
        /** For the relay's own queries. */
        public static final Identity RELAY = new Identity("sqlrelay", "internal", "", null);
    }

    /** What an operator can do to a client. Its front end implements this, and is called on its event loop. */
    public interface Control {
        /** For a client that is the relay itself, which nobody cancels or disconnects. */
        Control NONE = new Control() {
            @Override
            public void cancel() {}

            @Override
            public void disconnect(RelayError reason) {}
        };

        void cancel();

        /** Tells the client why, if its protocol can, and closes its socket and session. */
        void disconnect(RelayError reason);
    }

    /** Told, on the client's event loop, of each statement that may change its session, as it is sent to run. */
    public interface Witness {
        /** For how long a statement changes the settings that it names. */
        enum Scope {
            TRANSACTION,
            EITHER,
            SESSION
        }

        /** The names are those that a back end keeps; {@code orOthers} means that any other may change too. */
        void onSettings(String sql, Set<String> names, boolean orOthers, Scope scope);

        /** On PostgreSQL, the statement may draw from a sequence, if only in a trigger or function. */
        void onMayDraw();

        /** On PostgreSQL, it surely draws from none. */
        void onCannotDraw();

        /** On MySQL, the statement has ended and left this as it was. */
        void onKept(Recall recall);

        /** See {@link Client#holds}. */
        boolean holds(String sql, Recall recall);

        /** See {@link Client#drawsElsewhere}. */
        long drawsElsewhere();
    }

    private final long id = IDS.incrementAndGet();
    private final Instant connectedAt = Instant.now();
    private final Identity identity;
    private final EventLoop loop;
    private final Control control;
    private Client origin = this;
    private boolean readOnly;
    private boolean lastIdIsOnMysql;
    private volatile String label = "";
    private volatile String timeZone = "";
    private volatile Activity activity = Activity.IDLE;
    private volatile long activitySinceNanos = System.nanoTime();
    private long idleInTransactionNanos;
    private @Nullable Witness witness;
    private volatile String statement = "";
    private volatile String pinReason = "";

    public Client(Identity identity, EventLoop loop, Control control) {
        this.identity = identity;
        this.loop = loop;
        this.control = control;
    }

    public long id() {
        return id;
    }

    public Instant connectedAt() {
        return connectedAt;
    }

    public Identity identity() {
        return identity;
    }

    /** Whether it is the relay itself, which must see the database as it is: past the cache and the firewall. */
    @SuppressWarnings("ReferenceEquality") // No login can give this object.
    public boolean isRelay() {
        return identity == Identity.RELAY;
    }

    public EventLoop loop() {
        return loop;
    }

    /** The router's client that it stands for on a member, or else itself. */
    public Client origin() {
        return origin;
    }

    public void setOrigin(Client origin) {
        this.origin = origin;
    }

    /** Any thread may call it. Until the future completes, it may hit a statement that has yet to be sent. */
    public CompletableFuture<Void> cancel() {
        return onLoop(control::cancel);
    }

    /** Only for a task of the client's event loop, which has just seen the statement that it means. */
    public void cancelAtOnce() {
        control.cancel();
    }

    /** Any thread may call it. Once the future completes, the client starts nothing more. */
    public CompletableFuture<Void> disconnect(RelayError reason) {
        return onLoop(() -> control.disconnect(reason));
    }

    private CompletableFuture<Void> onLoop(Runnable task) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        loop.execute(() -> {
            try {
                task.run();
            } finally {
                done.complete(null);
            }
        });
        return done;
    }

    /** Whether back ends are to have their servers refuse its writes. Only for the client's event loop. */
    public boolean isReadOnly() {
        return readOnly;
    }

    /** It counts for the links and sessions that are opened afterwards. */
    public void makeReadOnly() {
        readOnly = true;
    }

    /** The application name or client info that the client gave. */
    public String label() {
        return label;
    }

    public void setLabel(String label) {
        this.label = label;
    }

    public void setWitness(Witness witness) {
        this.witness = witness;
    }

    public boolean hasWitness() {
        return witness != null;
    }

    public void noteSettings(String sql, Set<String> names, boolean orOthers, Witness.Scope scope) {
        if (witness != null && (orOthers || !names.isEmpty())) {
            witness.onSettings(sql, names, orOthers, scope);
        }
    }

    public void noteCannotDraw() {
        if (witness != null) {
            witness.onCannotDraw();
        }
    }

    public void noteMayDraw() {
        if (witness != null) {
            witness.onMayDraw();
        }
    }

    public void noteKept(Recall recall) {
        if (witness != null) {
            witness.onKept(recall);
        }
    }

    /** Whether this session remembers what the statement asks about. Behind a router, another member may. */
    public boolean holds(String sql, Recall recall) {
        return witness == null || witness.holds(sql, recall);
    }

    /**
     * Grows before a statement that may draw from a sequence, if the last such statement ran on another server. For MySQL,
     * whose id moves with the client, it counts the draws on other kinds of database.
     */
    public long drawsElsewhere() {
        return witness == null ? 0 : witness.drawsElsewhere();
    }

    /** Whether a router has a MySQL member to ask for LAST_INSERT_ID(), which a front end can only guess from keys. */
    public boolean isLastIdOnMysql() {
        return lastIdIsOnMysql;
    }

    public void setLastIdOnMysql(boolean isThere) {
        lastIdIsOnMysql = isThere;
    }

    /** The zone that its front end has told it that it is in, where its session does not know; or empty. */
    public String timeZone() {
        return timeZone;
    }

    public void setTimeZone(String timeZone) {
        this.timeZone = timeZone;
    }

    public Activity activity() {
        return activity;
    }

    public long activitySinceNanos() {
        return activitySinceNanos;
    }

    /** The back end reports each change, with the {@link System#nanoTime} that it has at hand. */
    public void setActivity(Activity activity, long nowNanos) {
        if (this.activity == Activity.IDLE_IN_TRANSACTION) {
            idleInTransactionNanos += nowNanos - activitySinceNanos;
        }
        this.activity = activity;
        this.activitySinceNanos = nowNanos;
    }

    /** The time spent idle in a transaction since the last call. Only for the client's event loop. */
    public long takeIdleInTransactionNanos() {
        long nanos = idleInTransactionNanos;
        idleInTransactionNanos = 0;
        return nanos;
    }

    /** The fingerprint of the running or last statement. It holds no literal values. */
    public String statement() {
        return statement;
    }

    public void setStatement(String fingerprint) {
        this.statement = fingerprint;
    }

    /** Why the client keeps a server connection between transactions, or empty if it doesn't. */
    public String pinReason() {
        return pinReason;
    }

    public void setPinReason(String pinReason) {
        this.pinReason = pinReason;
    }
}
