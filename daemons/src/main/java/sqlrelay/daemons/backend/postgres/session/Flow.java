package sqlrelay.daemons.backend.postgres.session;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.connection.Reply;
import sqlrelay.daemons.backend.postgres.state.ClientStatement;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.sharing.session.Traces;

/**
 * Moves a client's messages to its connection and the answers back, and keeps count of its requests. A request is all
 * the messages up to a Sync, Query or FunctionCall.
 */
final class Flow {
    private final SessionState session;
    private final PgConnection connection;
    private final PgFramer input;
    private final Traces traces;
    private final Runnable onReady;
    private final List<ClientStatement> parsedInRequest = new ArrayList<>(0);
    private int unanswered;
    private boolean inRequest;
    private boolean settingsKnown = true;
    private boolean willBeIdle = true;
    private boolean committed;
    private boolean committedInRequest;
    private boolean mayCopy;
    private boolean passingPieces;

    /** Gives the client the answer as it is. */
    final Reply toClient = new Reply() {
        @Override
        public void onMessage(byte type, ByteBuf message) {
            if (type == PgProtocol.READY) {
                onAnswered();
                return;
            }
            if (type == PgProtocol.ERROR) {
                session.noteFailure();
            } else if (type == PgProtocol.COMMAND_COMPLETE && !traces.isPlain()) {
                committedInRequest |= new PgReader(message).string().equals("COMMIT");
                committed |= committedInRequest;
            }
            session.forward(message);
        }

        @Override
        public boolean streamsRows() {
            return true;
        }

        @Override
        public void onRows(ByteBuf rows) {
            session.output().append(rows);
        }
    };

    Flow(Wire wire, Traces traces, Runnable onReady) {
        this.session = wire.session;
        this.connection = wire.connection;
        this.input = session.input();
        this.traces = traces;
        this.onReady = onReady;
    }

    /** Sends the next message as it is. */
    boolean pass(Reply reply) {
        connection.send(input.type(), reply);
        return passRest(input.size());
    }

    /** Sends this many bytes of the input, streaming those that have yet to arrive. */
    boolean passRest(int count) {
        inRequest = true;
        return stream(count, true);
    }

    void passCopyData() {
        stream(input.size(), true);
    }

    /** The next message has been dealt with in some other way. */
    boolean consume() {
        inRequest = true;
        input.skip();
        return true;
    }

    boolean drop() {
        return stream(input.size(), false);
    }

    /** Goes on with a message that is being streamed or dropped. */
    boolean movePiece() {
        input.movePiece(passingPieces ? connection.out() : null);
        return !input.isInPieces();
    }

    void onParse(ClientStatement statement) {
        if (parsedInRequest.size() > 64) {
            parsedInRequest.removeIf(parsed -> parsed.state() != ClientStatement.State.PENDING
                    || parsed.name().isEmpty());
        }
        parsedInRequest.add(statement);
    }

    boolean isOfThisRequest(ClientStatement statement) {
        return parsedInRequest.lastIndexOf(statement) >= 0;
    }

    /** A statement is being sent to run. */
    void onRun(Facts facts) {
        Facts.Verb verb = facts.verb();
        boolean data = verb == Facts.Verb.DATA || verb == Facts.Verb.EMPTY;
        willBeIdle = verb == Facts.Verb.END || (data && willBeIdle);
        settingsKnown &= data || verb == Facts.Verb.BEGIN;
    }

    /** The message that ends a request has been sent. */
    void onRequestSent() {
        unanswered++;
        inRequest = false;
        parsedInRequest.clear();
    }

    /** The server may answer the message just sent by asking for COPY data, and would then take a Sync differently. */
    void holdForCopy() {
        mayCopy = true;
        if (connection.replies().isUnsynced()) {
            PgWriter.empty(connection.out(), PgProtocol.FLUSH);
        }
    }

    /** After the end of the data, the server needs to be asked for its answer. */
    void onCopyEnded() {
        connection.replies().onCopyEnded();
        holdForCopy();
    }

    boolean isHeldForCopy() {
        mayCopy &= !connection.replies().isEmpty();
        return mayCopy && !connection.replies().isCopyingIn();
    }

    /** Whether the session's settings, as the relay knows them, are those under which the server reads the next text. */
    boolean areSettingsKnown() {
        return settingsKnown && traces.isPlain();
    }

    /** Whether the transaction will be over once all that was sent is answered, unless something fails. */
    boolean willBeIdle() {
        return willBeIdle;
    }

    /** Whether work that leaves state has been committed since the connection was last between transactions. */
    boolean hasCommitted() {
        return committed;
    }

    /** The same, since the request that is being answered began. */
    boolean hasJustCommitted() {
        return committedInRequest;
    }

    void onTransactionEnded() {
        committed = false;
    }

    boolean isBetweenRequests() {
        return !inRequest;
    }

    boolean hasUnanswered() {
        return unanswered > 0;
    }

    /** The server has dropped Queries that followed a failed extended message. */
    void onSkippingToSync() {
        unanswered = 0;
        inRequest = true;
    }

    private boolean stream(int count, boolean passing) {
        passingPieces = passing;
        input.beginPieces(count);
        movePiece();
        return true;
    }

    private void onAnswered() {
        unanswered = connection.replies().isEmpty() ? 0 : Math.max(0, unanswered - 1);
        if (unanswered == 0 && !inRequest) {
            willBeIdle = connection.replies().status() == PgProtocol.IDLE;
            settingsKnown = true;
        }
        onReady.run();
        committedInRequest = false;
        if (unanswered > 0 || inRequest) {
            session.beginRequest(); // The next one is already on its way.
        }
    }
}
