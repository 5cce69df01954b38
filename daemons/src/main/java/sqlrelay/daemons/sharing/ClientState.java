package sqlrelay.daemons.sharing;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Client.Activity;
import sqlrelay.daemons.session.StatementObserver;

/** What the relay keeps of one client whose session moves between connections. Each protocol adds what is its own. */
public abstract class ClientState {
    private final Client client;
    private final StatementObserver observer;
    private final ClientOutput output;
    private Mode mode = Mode.DEFAULT;
    private Mode readOnlyMode = new Mode(Profile.DEFAULT, true);

    // The request under way.
    private boolean busy;
    private long sinceNanos;
    private @Nullable String fingerprint;
    private boolean failed;

    protected ClientState(Client client, StatementObserver observer, ClientOutput output) {
        this.client = client;
        this.observer = observer;
        this.output = output;
    }

    /** Takes over more of the client's bytes. */
    public abstract void addInput(ByteBuf bytes);

    /** Lets go of the input that has been dealt with, and may write what the client gets unasked. */
    public abstract void endRound();

    /** Forgets what statements have left here, or returns false if that is more than counts, keys and warnings. */
    public abstract boolean renew();

    /** The session is over. */
    public abstract void release();

    public final Client client() {
        return client;
    }

    /** Whose connections serve it; null for the connect string's. */
    public @Nullable Credentials login() {
        return client.identity().databaseLogin();
    }

    public final ClientOutput output() {
        return output;
    }

    public final Profile profile() {
        return mode.profile();
    }

    public final Mode mode() {
        return mode;
    }

    public final Mode readOnlyMode() {
        return readOnlyMode;
    }

    public void setProfile(Profile profile) {
        mode = new Mode(profile, false);
        readOnlyMode = new Mode(profile, true);
    }

    public final boolean isBusy() {
        return busy;
    }

    public final long busySinceNanos() {
        return sinceNanos;
    }

    public final void beginRequest() {
        if (!busy) {
            busy = true;
            sinceNanos = System.nanoTime();
            client.setActivity(Activity.ACTIVE, sinceNanos);
        }
    }

    public final void setWaiting(boolean waiting) {
        client.setActivity(waiting ? Activity.WAITING : busy ? Activity.ACTIVE : Activity.IDLE, System.nanoTime());
    }

    public final void noteStatement(String statementFingerprint) {
        fingerprint = statementFingerprint;
        client.setStatement(statementFingerprint);
    }

    public final void noteFailure() {
        failed = true;
    }

    public final boolean hasFailed() {
        return failed;
    }

    /** The client has had the last of its answer. */
    public final void endRequest(boolean inTransaction) {
        long now = System.nanoTime();
        if (fingerprint != null) {
            observer.onStatement(client, fingerprint, now - sinceNanos, failed, !inTransaction);
        }
        client.setActivity(inTransaction ? Activity.IDLE_IN_TRANSACTION : Activity.IDLE, now);
        sinceNanos = now;
        fingerprint = null;
        busy = false;
        failed = false;
    }
}
