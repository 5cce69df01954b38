package sqlrelay.daemons.backend.postgres.state;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.Mode;
import sqlrelay.daemons.backend.postgres.connection.Profile;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.pgwire.RawText;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Client.Activity;
import sqlrelay.daemons.session.StatementObserver;

/** What a server process would remember of one client, kept in the relay so that it can follow the client around. */
public final class SessionState {
    private final Client client;
    private final int processId;
    private final StatementObserver observer;
    private final PgFramer input = new PgFramer();
    private final ClientOutput output;
    private final Inbox inbox;
    private final ClientStatements statements = new ClientStatements();
    private final Map<Long, Long> sequenceValues = new HashMap<>();
    private @Nullable Long lastSequenceValue;
    private Profile startup = Profile.DEFAULT;
    private Mode mode = Mode.DEFAULT;
    private Mode readOnlyMode = new Mode(Profile.DEFAULT, true);
    private Map<String, String> reported = Map.of();
    private @Nullable ParseContext context;
    private byte status = PgProtocol.IDLE;

    // The request under way.
    private boolean busy;
    private long sinceNanos;
    private @Nullable String fingerprint;
    private boolean failed;

    public SessionState(Client client, int processId, StatementObserver observer, ClientOutput output, Inbox inbox) {
        this.client = client;
        this.processId = processId;
        this.observer = observer;
        this.output = output;
        this.inbox = inbox;
    }

    public Client client() {
        return client;
    }

    /** The process id that the client was told at login. */
    public int processId() {
        return processId;
    }

    /** The client's bytes that have not been dealt with. */
    public PgFramer input() {
        return input;
    }

    public ClientOutput output() {
        return output;
    }

    public Inbox inbox() {
        return inbox;
    }

    public ClientStatements statements() {
        return statements;
    }

    /** The client's {@code currval} of each sequence, by object id. */
    public Map<Long, Long> sequenceValues() {
        return sequenceValues;
    }

    public @Nullable Long lastSequenceValue() {
        return lastSequenceValue;
    }

    public void setLastSequenceValue(@Nullable Long value) {
        lastSequenceValue = value;
    }

    /** The settings that the client logged in with, to which RESET returns. */
    public Profile startup() {
        return startup;
    }

    public void start(Profile settings) {
        startup = settings;
        setProfile(settings);
    }

    public Profile profile() {
        return mode.profile();
    }

    public Mode mode() {
        return mode;
    }

    public Mode readOnlyMode() {
        return readOnlyMode;
    }

    public void setProfile(Profile profile) {
        if (!profile.equals(profile())) {
            mode = new Mode(profile, false);
            readOnlyMode = new Mode(profile, true);
            context = null;
        }
    }

    /** The ParameterStatus values that the client has been told. */
    public Map<String, String> reported() {
        return reported;
    }

    public void setReported(Map<String, String> values) {
        reported = values;
        context = null;
    }

    public ParseContext context() {
        if (context == null) {
            context = ParseContext.of(profile(), reported);
        }
        return context;
    }

    public boolean isBusy() {
        return busy;
    }

    public long busySinceNanos() {
        return sinceNanos;
    }

    public void beginRequest() {
        if (!busy) {
            busy = true;
            sinceNanos = System.nanoTime();
            client.setActivity(Activity.ACTIVE, sinceNanos);
        }
    }

    public void setWaiting(boolean waiting) {
        client.setActivity(waiting ? Activity.WAITING : busy ? Activity.ACTIVE : Activity.IDLE, System.nanoTime());
    }

    public void noteStatement(String statementFingerprint) {
        fingerprint = statementFingerprint;
        client.setStatement(statementFingerprint);
    }

    public void noteFailure() {
        failed = true;
    }

    public boolean hasFailed() {
        return failed;
    }

    /** Fails the request with an error of the relay's own. */
    public void sendError(RelayError error) {
        failed = true;
        PgErrors.write(output.out(), PgErrors.ERROR, error);
    }

    /** Ends the request as the server would: notifications, changed parameters, ReadyForQuery. */
    public void sendReady(byte newStatus, Map<String, String> serverReported) {
        status = newStatus;
        boolean idle = newStatus == PgProtocol.IDLE;
        if (idle && !inbox.isEmpty()) {
            inbox.deliver(output.out());
        }
        if (serverReported != reported) {
            report(serverReported);
        }
        PgWriter.ready(output.out(), newStatus);
        long now = System.nanoTime();
        if (fingerprint != null) {
            observer.onStatement(client, fingerprint, now - sinceNanos, failed, idle);
        }
        client.setActivity(idle ? Activity.IDLE : Activity.IDLE_IN_TRANSACTION, now);
        sinceNanos = now;
        fingerprint = null;
        busy = false;
        failed = false;
    }

    public void deliverNotificationsIfIdle() {
        if (!inbox.isEmpty() && !busy && status == PgProtocol.IDLE && output.isWritable()) {
            inbox.deliver(output.out());
        }
    }

    private void report(Map<String, String> current) {
        for (Map.Entry<String, String> parameter : current.entrySet()) {
            if (!parameter.getValue().equals(reported.get(parameter.getKey()))) {
                PgWriter.parameterStatus(output.out(), parameter.getKey(), parameter.getValue());
                context = null;
                if (parameter.getKey().equals(Profile.APPLICATION_NAME)) {
                    client.setLabel(RawText.decode(parameter.getValue()));
                }
            }
        }
        reported = current;
    }
}
