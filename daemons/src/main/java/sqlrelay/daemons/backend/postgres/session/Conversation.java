package sqlrelay.daemons.backend.postgres.session;

import java.util.Set;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.connection.Reply;
import sqlrelay.daemons.backend.postgres.connection.ReplyQueue;
import sqlrelay.daemons.backend.postgres.monitor.PgMonitor;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.sharing.batch.Batcher;
import sqlrelay.daemons.sharing.session.Traces;

/** Takes a client's messages one by one while it holds a connection, by the protocol's rules for errors and COPY. */
final class Conversation {
    /** The object ids of the large-object functions, which drivers call by number and which leave no session state. */
    private static final Set<Integer> LARGE_OBJECT_FUNCTIONS =
            Set.of(715, 952, 953, 954, 955, 956, 957, 958, 964, 1004, 3170, 3171, 3172);

    private final Wire wire;
    private final SessionState session;
    private final PgConnection connection;
    private final ReplyQueue replies;
    private final PgFramer input;
    private final Traces traces;
    private final Sequences sequences;
    private final Preflight preflight;
    private final Flow flow;
    private final ExtendedMessages extended;
    private final Queries queries;
    private boolean cancelNext;
    private boolean sparing;

    Conversation(
            Wire wire,
            Traces traces,
            Sequences sequences,
            Batcher<PgConnection, PgMonitor> batcher,
            boolean fast,
            Runnable onReady) {
        this.wire = wire;
        this.session = wire.session;
        this.connection = wire.connection;
        this.replies = connection.replies();
        this.input = session.input();
        this.traces = traces;
        this.sequences = sequences;
        this.preflight = new Preflight(wire, batcher.monitor(), traces, sequences);
        this.flow = new Flow(wire, traces, onReady);
        this.extended = new ExtendedMessages(wire, preflight, sequences, flow);
        this.queries = new Queries(wire, preflight, sequences, traces, flow, batcher, fast);
    }

    boolean movePiece() {
        return connection.isWritable() && flow.movePiece();
    }

    /**
     * Deals with the next message, or returns false if it has to wait.
     *
     * @param givesWay whether the connection is to be given back as soon as the transaction ends
     */
    boolean step(boolean givesWay) {
        byte type = input.type();
        if (!connection.isWritable() || flow.isHeldForCopy()) {
            return false;
        }
        if (replies.isCopyingIn()) {
            return copy(type);
        }
        if (type == PgProtocol.COPY_DATA || type == PgProtocol.COPY_DONE || type == PgProtocol.COPY_FAIL) {
            return flow.drop(); // Left over from a COPY that failed.
        }
        if (replies.isSkipping()) {
            return skip(type);
        }
        if (type == PgProtocol.FLUSH) {
            PgWriter.empty(connection.out(), PgProtocol.FLUSH);
            return flow.drop();
        }
        if (flow.isBetweenRequests() && !beginRequest(givesWay)) {
            return false;
        }
        session.beginRequest();
        if (cancelNext && type != PgProtocol.SYNC && !isSpared(type)) {
            cancelNext = false;
            wire.refuse(RelayError.cancelled());
            queries.onBeginSent();
            return false;
        }
        if (type == PgProtocol.QUERY) {
            boolean sent = queries.query();
            if (!sent) {
                queries.onBeginSent();
            }
            // A cancel that has spared this one goes on to what was sent with it.
            cancelNext &= !sent || input.hasHeader();
            return sent && afterRequest();
        }
        queries.onBeginSent();
        return switch (type) {
            case PgProtocol.PARSE -> extended.parse();
            case PgProtocol.BIND -> extended.bind();
            case PgProtocol.DESCRIBE -> extended.describe();
            case PgProtocol.EXECUTE -> extended.execute();
            case PgProtocol.CLOSE -> extended.close();
            case PgProtocol.FUNCTION_CALL -> callFunction();
            default -> endRequest() && afterRequest();
        };
    }

    boolean isBeginUnsent() {
        return queries.isBeginUnsent();
    }

    /** The client has kept its transaction waiting, so the server gets the BEGIN alone. */
    void sendBegin() {
        if (queries.isBeginUnsent()) {
            queries.onBeginSent();
            connection.sync(Reply.IGNORED);
        }
    }

    boolean hasJustCommitted() {
        return flow.hasJustCommitted();
    }

    void cancel() {
        if (!session.isBusy()) {
            return;
        }
        if (!replies.isEmpty() && (flow.hasUnanswered() || replies.isUnsynced())) {
            connection.cancel();
        }
        // What runs may be only the relay's own, and end before the cancel arrives.
        cancelNext = !flow.hasUnanswered() && input.hasHeader();
        sparing = false;
    }

    /** Takes the client's names and passing copies off the connection. */
    void onTransactionEnded() {
        flow.onTransactionEnded();
        extended.onTransactionEnded();
        preflight.names().withdrawAll();
    }

    /** Whether the next message is part of a lone BEGIN or SET: see {@link Facts#isSparedByCancel}. */
    private boolean isSpared(byte type) {
        if (type != PgProtocol.DESCRIBE && type != PgProtocol.EXECUTE) {
            sparing = preflight.factsOf(session.nextSql()).isSparedByCancel();
        }
        return sparing;
    }

    private boolean beginRequest(boolean givesWay) {
        // A listener's own notification must not overtake the answers to its earlier requests.
        boolean listens = !session.inbox().channels().isEmpty();
        if (flow.hasUnanswered() && (listens || !traces.isPlain() || (givesWay && flow.willBeIdle()))) {
            return wire.drain();
        }
        if (traces.has(Effect.LISTENS) && !flow.hasCommitted()) {
            session.inbox().dropUnlessListening();
        }
        if (!replies.isUnsynced()) {
            connection.statements().enterEpoch(preflight.knowledge().epoch());
            connection.closeRetiredStatements();
        }
        return true;
    }

    /** Sequence values are read in the same write as the transaction's end, which saves a round trip. */
    private boolean afterRequest() {
        if (flow.willBeIdle()
                && sequences.hasUnread()
                && traces.isPlain()
                && !input.hasHeader()
                && !replies.isUnsynced()) {
            sequences.readAfterTransaction();
        }
        return true;
    }

    private boolean endRequest() {
        flow.pass(flow.toClient);
        cancelNext &= sparing && input.hasHeader();
        flow.onRequestSent();
        return true;
    }

    private boolean callFunction() {
        int start = input.bytes().readerIndex() + PgProtocol.HEADER;
        if (input.size() < PgProtocol.HEADER + 4
                || !LARGE_OBJECT_FUNCTIONS.contains(new PgReader(input.bytes(), start, start + 4).int32())) {
            traces.noteUnreadable("it called a function by number");
        }
        return endRequest();
    }

    private boolean skip(byte type) {
        flow.onSkippingToSync();
        cancelNext = false;
        boolean answered = wire.takeFailedAhead();
        if (type == PgProtocol.SYNC) {
            return endRequest();
        }
        if (answered && (type == PgProtocol.QUERY || type == PgProtocol.FUNCTION_CALL)) {
            connection.sync(flow.toClient);
            flow.onRequestSent();
        }
        return flow.drop();
    }

    /** The server would ignore a Sync here, or not if the COPY has just failed; dropping it settles which. */
    private boolean copy(byte type) {
        switch (type) {
            case PgProtocol.COPY_DATA -> flow.passCopyData();
            case PgProtocol.COPY_DONE, PgProtocol.COPY_FAIL -> {
                flow.passCopyData();
                flow.onCopyEnded();
            }
            case PgProtocol.SYNC, PgProtocol.FLUSH -> flow.drop();
            default ->
                throw new RelayError(
                        ErrorKind.PROTOCOL_VIOLATION,
                        "unexpected message type 0x%02X during COPY from stdin".formatted(type));
        }
        return true;
    }
}
