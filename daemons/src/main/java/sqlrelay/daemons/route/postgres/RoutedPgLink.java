package sqlrelay.daemons.route.postgres;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.route.Destination;
import sqlrelay.daemons.route.Leg;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.RouteErrors;
import sqlrelay.daemons.route.RouteHost;
import sqlrelay.daemons.route.RoutedLink;
import sqlrelay.daemons.route.StraightReads;
import sqlrelay.daemons.route.Upload;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Spool;
import sqlrelay.daemons.session.TransactionStatus;
import sqlrelay.daemons.sharing.ClientOutput;
import sqlrelay.daemons.sharing.Profile;

/** A PostgreSQL client over several PostgreSQL members. It takes one statement at a time, in order. */
public final class RoutedPgLink extends RoutedLink implements PgLink {
    private static final int MOST_HELD_NOTIFICATIONS = 1 << 20;

    /** For what a message holds beside its SQL. */
    private static final int MARGIN = 1 << 19;

    final int processId;
    final Map<String, String> startup;
    final Names names;
    final ClientOutput output;
    final ResultTypes resultTypes = new ResultTypes();

    @Nullable
    Upload upload;

    private final PgLink.Peer peer;
    private final PgFramer input;
    private final Requests requests;
    private final Map<String, String> reported = new HashMap<>();
    private final Map<String, String> unreported = new LinkedHashMap<>();
    private Lookahead lookahead = new Lookahead(0);
    private @Nullable ByteBuf notifications;
    private @Nullable Spool spool;

    /** The first member to have had a notice about the end of the transaction. Those that hold copies would repeat it. */
    private @Nullable PgLeg speaker;

    private @Nullable StraightReads straightReads;

    /** Whether nothing has happened since a ReadyForQuery that said "idle". */
    private boolean isAtRest = true;

    private boolean owesReady;
    private boolean skipsToSync;
    private boolean isUndoing;

    private RoutedPgLink(
            RouteHost host,
            Client client,
            int processId,
            Map<String, String> startup,
            PgLink.Peer peer,
            PgFramer input) {
        super(host, client, LexicalRules.POSTGRESQL, peer, input);
        this.processId = processId;
        this.startup = startup;
        this.peer = peer;
        this.input = input;
        this.output = output();
        this.names = new Names(conversation);
        this.requests = new Requests(this, conversation, names);
    }

    public static PgLink.Source source(RouteHost host) {
        return (client, processId, startup, peer) -> {
            RoutedPgLink link = new RoutedPgLink(host, client, processId, startup, peer, new PgFramer());
            link.startSoon();
            return link;
        };
    }

    @Override
    public Leg newLeg(Destination destination) {
        return new PgLeg(this, destination);
    }

    @Override
    public void onIdle() {
        speaker = null;

        upload = null;
        proceed();
    }

    @Override
    protected void greet(Leg home, int longestSql) {
        lookahead = new Lookahead(longestSql + MARGIN);
        straightReads = conversation.policy() instanceof StraightReads policy ? policy : null;
        reported.putAll(((PgLeg) home).greeting());
        peer.onStarted(Map.copyOf(reported));
    }

    @Override
    protected void release() {
        names.closePortals();
        if (spool != null) {
            spool.close();
        }
    }

    @Override
    protected boolean needsInput() {
        return (upload != null && upload.isFlowing()) ? upload.takesInput() : !isUndoing && super.needsInput();
    }

    @Override
    protected boolean step() {
        if (input.isInPieces() || (upload != null && upload.isFlowing())) {
            return takeData();
        }
        if (conversation.isBusy() || isUndoing || !output.isWritable()) {
            return false;
        }
        if (requests.hasMore()) {
            return guarded(null);
        }
        if (owesReady) {
            endGroup();
            return true;
        }
        if (input.hasHeader() && isPassedOver(input.type())) {
            input.beginPieces(input.size());
            return true;
        }
        if (!lookahead.scan(input.bytes())) {
            return false;
        }
        if (isAtRest && straightReads != null && Passage.offer(straightReads, this, conversation, input, lookahead)) {
            return true;
        }
        isAtRest = false;
        guarded(input.bytes());
        input.bytes().readerIndex(lookahead.end);
        return true;
    }

    boolean isAtRest() {
        return isAtRest;
    }

    /** A {@link Passage} has ended, and has left the ReadyForQuery to this unless its answer was whole. */
    void onPassed(boolean isWhole) {
        owesReady = !isWhole;
        proceed();
    }

    /** The statement has failed, and with it the rest of its Query or all up to the next Sync. */
    void skipRest() {
        requests.abandon();
        skipsToSync = !owesReady;
    }

    /** An empty buffer for the statement that is being forwarded: if it can be, the one in which that came. */
    ByteBuf newRequest() {
        ByteBuf spent = input.takeSpent();
        return spent == null ? Transport.ALLOCATOR.ioBuffer() : spent;
    }

    Remainder newRemainder() {
        if (spool == null) {
            spool = new Spool(conversation.client().loop(), Spool.DEFAULT_LIMIT_BYTES);
        }
        return new Remainder(spool, () -> conversation.client().loop().execute(this::onPeerWritable));
    }

    void onParameter(String name, String value) {
        isAtRest = false;
        unreported.put(name, value);
        if (name.equals(Profile.APPLICATION_NAME)) {
            conversation.client().setLabel(Utf8View.toText(value));
        }
    }

    void onNotice(PgLeg leg, ByteBuf message) {
        speaker = speaker == null ? leg : speaker;
        if (speaker == leg || !conversation.policy().membersAreCopies()) {
            if (conversation.turn() instanceof PgTurn turn) {
                turn.beforeNotice();
            }
            PgWriter.copy(output.out(), message);
        }
    }

    /** Before version 18, a pipeline is a transaction but not a block. */
    boolean isPipelineABlock() {
        return !reported.getOrDefault("server_version", "").matches("(\\d|1[0-7])(\\D.*)?");
    }

    boolean takesNotifications() {
        return output.isWritable()
                && (notifications == null || notifications.readableBytes() < MOST_HELD_NOTIFICATIONS);
    }

    /** The server, too, keeps them until the transaction has ended. */
    void onNotification(ByteBuf message) {
        if (notifications == null
                && !conversation.isBusy()
                && conversation.transactionStatus() == TransactionStatus.IDLE) {
            PgWriter.copy(output.out(), message);
        } else {
            isAtRest = false;
            notifications = notifications == null ? Unpooled.buffer() : notifications;
            PgWriter.copy(notifications, message);
        }
    }

    private boolean isPassedOver(byte type) {
        return switch (type) {
            case PgProtocol.FLUSH, PgProtocol.COPY_DATA, PgProtocol.COPY_DONE, PgProtocol.COPY_FAIL -> true;
            case PgProtocol.SYNC, PgProtocol.TERMINATE -> false;
            default -> skipsToSync;
        };
    }

    /** Takes the next messages, or for null goes on with the last, and reports their error. */
    private boolean guarded(@Nullable ByteBuf messages) {
        try {
            if (messages == null) {
                return requests.advance();
            }
            dispatch(messages);
        } catch (RelayError error) {
            if (error.kind() == ErrorKind.PROTOCOL_VIOLATION) {
                throw error;
            }
            PgErrors.write(output.out(), PgErrors.ERROR, error);
            conversation.onError();
            skipRest();
        }
        return true;
    }

    private void dispatch(ByteBuf messages) {
        byte type = input.type();
        switch (type) {
            case PgProtocol.QUERY -> {
                owesReady = true;
                requests.onQuery(new PgReader(messages));
            }
            case PgProtocol.PARSE, PgProtocol.BIND, PgProtocol.EXECUTE -> requests.onExtended(messages, lookahead);
            case PgProtocol.DESCRIBE -> requests.onDescribe(new PgReader(messages));
            case PgProtocol.CLOSE -> requests.onClose(new PgReader(messages));
            case PgProtocol.SYNC -> owesReady = true;
            case PgProtocol.FUNCTION_CALL -> {
                owesReady = true;
                requests.onFunctionCall(messages);
            }
            case PgProtocol.TERMINATE -> {
                output.flush();
                hangUp();
            }
            default ->
                throw new RelayError(ErrorKind.PROTOCOL_VIOLATION, "invalid frontend message type " + (type & 0xff));
        }
    }

    private void endGroup() {
        if (conversation.isInGroup()) {
            conversation.endGroup().whenComplete((done, failure) -> {
                if (failure != null) {
                    PgErrors.write(output.out(), PgErrors.ERROR, RelayError.from(failure));
                }
                proceed();
            });
            return;
        }
        CompletableFuture<Void> undone = conversation.undoFailed();
        if (undone == null && !unreported.isEmpty()) {
            undone = conversation.settleSettings();
        }
        if (undone != null) {
            isUndoing = true;
            undone.thenRun(() -> {
                isUndoing = false;
                proceed();
            });
            return;
        }
        owesReady = false;
        skipsToSync = false;
        speaker = null;
        TransactionStatus status = conversation.transactionStatus();
        if (status == TransactionStatus.IDLE) {
            names.closePortals();
            if (notifications != null) {
                output.append(notifications);
                notifications = null;
                conversation.onClientWritable();
            }
        }
        if (!unreported.isEmpty()) {
            List.copyOf(unreported.keySet()).forEach(this::report);
            unreported.clear();
        }
        isAtRest = status == TransactionStatus.IDLE;
        PgWriter.ready(output.out(), PgLeg.code(status));
    }

    /** When a transaction ends, each member reports what it is left with, and the last to speak need not be right. */
    private void report(String name) {
        String setting = name.equals("is_superuser") ? "role" : name.toLowerCase(Locale.ROOT);
        if (conversation.holderOf(setting) instanceof PgLeg holder
                && holder.greeting().get(name) != null) {
            onParameter(name, holder.greeting().get(name));
        }
        String value = requireNonNull(unreported.get(name));
        if (!value.equals(reported.put(name, value))) {
            PgWriter.parameterStatus(output.out(), name, value);
        }
    }

    /** Passes on the data of a COPY, or drops a message that is passed over. */
    private boolean takeData() {
        Upload target = upload != null && upload.isFlowing() ? upload : null;
        if (target != null && !target.takesInput()) {
            return false;
        }
        if (input.isInPieces()) {
            ByteBuf piece = input.nextPiece();
            if (target != null && piece.isReadable()) {
                target.onData(piece);
            }
            return !input.isInPieces();
        }
        if (target == null || !input.hasHeader()) {
            return false;
        }
        if (input.type() == PgProtocol.COPY_DATA) {
            gatherData(target);
            return true;
        }
        if (input.size() > MARGIN) {
            throw new RelayError(ErrorKind.PROTOCOL_VIOLATION, "invalid message length");
        }
        if (!input.hasMessage()) {
            return false;
        }
        switch (input.type()) {
            case PgProtocol.COPY_DONE -> target.onEnd();
            case PgProtocol.COPY_FAIL -> {
                String why = Utf8View.toText(new PgReader(input.bytes()).string());
                target.fail(Outcome.failure(RouteErrors.of("57014", PgLeg.COPY_FAILED + why), TransactionStatus.IDLE));
            }
            case PgProtocol.SYNC, PgProtocol.FLUSH -> {}
            default -> throw new RelayError(ErrorKind.PROTOCOL_VIOLATION, "unexpected message during COPY from stdin");
        }
        input.skip();
        return true;
    }

    /** Drivers may send a message for each row, which would cost each member a write. */
    private void gatherData(Upload target) {
        if (!input.hasMessage()) {
            int size = input.size();
            input.bytes().skipBytes(PgProtocol.HEADER);
            input.beginPieces(size - PgProtocol.HEADER);
            return;
        }
        ByteBuf data = Unpooled.buffer();
        while (input.hasMessage() && input.type() == PgProtocol.COPY_DATA) {
            data.writeBytes(
                    input.bytes(), input.bytes().readerIndex() + PgProtocol.HEADER, input.size() - PgProtocol.HEADER);
            input.skip();
        }
        target.onData(data);
    }
}
