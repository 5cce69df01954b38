package sqlrelay.daemons.backend.postgres.state;

import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Link;
import sqlrelay.daemons.session.StatementObserver;
import sqlrelay.daemons.sharing.ClientOutput;
import sqlrelay.daemons.sharing.ClientState;
import sqlrelay.daemons.sharing.Profile;

/** What a server process would remember of one client, kept in the relay so that it can follow the client around. */
public final class SessionState extends ClientState {
    private final int processId;
    private final PgFramer input = new PgFramer();
    private final Inbox inbox;
    private final ClientStatements statements = new ClientStatements();
    private final Map<Long, Long> sequenceValues = new HashMap<>();
    private long lastSequence;
    private long drawsElsewhere;

    /** The last sequence and its value at a time when a router's other member may have drawn a later one. */
    private long overtakenSequence;

    private @Nullable Long overtakenValue;
    private Profile startup = Profile.DEFAULT;
    private Map<String, String> reported = Map.of();
    private @Nullable ParseContext context;
    private byte status = PgProtocol.IDLE;

    public SessionState(Client client, int processId, StatementObserver observer, Link.Peer peer) {
        super(client, observer, new ClientOutput(peer));
        this.processId = processId;
        this.inbox = new Inbox(client.loop());
    }

    @Override
    public void addInput(ByteBuf bytes) {
        input.add(bytes);
    }

    @Override
    public void endRound() {
        input.trim();
        if (!inbox.isEmpty() && !isBusy() && status == PgProtocol.IDLE && output().isWritable()) {
            inbox.deliver(output().out());
        }
    }

    @Override
    public boolean renew() {
        sequenceValues.clear();
        lastSequence = 0;
        return profile().equals(startup)
                && inbox.channels().isEmpty()
                && inbox.isEmpty()
                && statements.named().isEmpty();
    }

    @Override
    public void release() {
        inbox.settle(Set.of());
        input.release();
    }

    @Override
    public void setProfile(Profile profile) {
        super.setProfile(profile);
        context = null;
    }

    /** Gives the client the server's whole message at the buffer's reader index. */
    public void forward(ByteBuf message) {
        PgWriter.copy(output().out(), message);
    }

    /** The process id that the client was told at login. */
    public int processId() {
        return processId;
    }

    /** The client's bytes that have not been dealt with. */
    public PgFramer input() {
        return input;
    }

    /** The SQL that the next message runs or prepares, or empty. */
    public String nextSql() {
        if (!input.hasMessage()) {
            return "";
        }
        PgReader reader = new PgReader(input.bytes());
        return switch (input.type()) {
            case PgProtocol.QUERY -> reader.string();
            case PgProtocol.PARSE -> ClientStatement.ofParse(reader).sql();
            case PgProtocol.BIND -> {
                reader.string(); // The portal.
                ClientStatement bound = statements.find(ClientStatements.significant(reader.string()));
                yield bound == null ? "" : bound.sql();
            }
            default -> "";
        };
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

    /** Its {@code lastval}, which follows a later {@code setval} of the sequence that was last drawn from. */
    public @Nullable Long lastSequenceValue() {
        return sequenceValues.get(lastSequence);
    }

    public void setLastSequence(long id) {
        lastSequence = id;
    }

    public boolean hasNewDrawsElsewhere() {
        return client().drawsElsewhere() != drawsElsewhere;
    }

    public void noteDrawsElsewhere() {
        drawsElsewhere = client().drawsElsewhere();
        overtakenSequence = lastSequence;
        overtakenValue = lastSequenceValue();
    }

    /** Whether nothing is known to have been drawn here since {@link #noteDrawsElsewhere}. */
    public boolean isLastValueOvertaken() {
        return drawsElsewhere != 0
                && lastSequence == overtakenSequence
                && Objects.equals(lastSequenceValue(), overtakenValue);
    }

    /** The settings that the client logged in with, to which RESET returns. */
    public Profile startup() {
        return startup;
    }

    public void start(Profile settings) {
        startup = settings;
        setProfile(settings);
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

    /** Fails the request with an error of the relay's own. */
    public void sendError(RelayError error) {
        noteFailure();
        PgErrors.write(output().out(), PgErrors.ERROR, error);
    }

    /** Ends the request as the server would: notifications, changed parameters, ReadyForQuery. */
    public void sendReady(byte newStatus, Map<String, String> serverReported) {
        status = newStatus;
        boolean idle = newStatus == PgProtocol.IDLE;
        if (idle && !inbox.isEmpty()) {
            inbox.deliver(output().out());
        }
        if (serverReported != reported) {
            report(serverReported);
        }
        PgWriter.ready(output().out(), newStatus);
        endRequest(!idle);
    }

    private void report(Map<String, String> current) {
        for (Map.Entry<String, String> parameter : current.entrySet()) {
            if (!parameter.getValue().equals(reported.get(parameter.getKey()))) {
                PgWriter.parameterStatus(output().out(), parameter.getKey(), parameter.getValue());
                context = null;
                if (parameter.getKey().equals(Profile.APPLICATION_NAME)) {
                    client().setLabel(Utf8View.toText(parameter.getValue()));
                }
            }
        }
        reported = current;
    }
}
