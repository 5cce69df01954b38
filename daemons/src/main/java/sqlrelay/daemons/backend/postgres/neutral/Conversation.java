package sqlrelay.daemons.backend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.LinkConversation;
import sqlrelay.daemons.net.Framer;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.TransactionStatus;

/** The client's side of PostgreSQL's protocol: one request at a time, whose replies go to its {@link Exchange}. */
final class Conversation extends LinkConversation {
    /** A result up to this size can wait while its names are looked up on the same connection. */
    private static final int MAX_WAITING_BYTES = 4 << 20;

    /** The last RowDescription and what was made of it, since a client tends to repeat its statement. */
    private record Described(ByteBuf message, List<Column> columns, PgRow row) {
        boolean isAt(ByteBuf bytes, int length) {
            return length == message.readableBytes()
                    && ByteBufUtil.equals(message, 0, bytes, bytes.readerIndex(), length);
        }
    }

    private final PgLink.Source source;
    private final Client client;
    private final CatalogNames names;
    private PgFramer input = new PgFramer();
    private PgRow row = new PgRow(List.of());
    private @Nullable Described described;
    private @Nullable Exchange exchange;
    private @Nullable RelayError failure;
    private TransactionStatus status = TransactionStatus.IDLE;
    private int scannedBytes;
    private boolean hasAsked;

    Conversation(PgLink.Source source, Client client, CatalogNames names) {
        super(client, listener -> new PgChannel(source, client, listener));
        this.source = source;
        this.client = client;
        this.names = names;
    }

    /** Takes over the request, whose messages must draw exactly one ReadyForQuery. */
    void start(ByteBuf request, Exchange replies) {
        exchange = replies;
        failure = null;
        begin(request);
    }

    TransactionStatus status() {
        return status;
    }

    @Override
    protected Framer input() {
        return input;
    }

    @Override
    protected @Nullable Object cancellable() {
        return exchange instanceof NameLookup ? null : exchange;
    }

    @Override
    protected void readReplies() {
        boolean progress = true;
        while (progress && wantsBytes() && input.hasMessage()) {
            progress = readMessage();
        }
        input.trim();
    }

    @Override
    protected void fail(RelayError reason) {
        failure = reason;
        end();
    }

    @Override
    protected void onReleased() {
        if (exchange instanceof NameLookup lookup) {
            lookup.waiting.release();
        }
        exchange = null;
    }

    private boolean readMessage() {
        ByteBuf bytes = input.bytes();
        byte type = input.type();
        Exchange replies = exchange;
        if (type == PgProtocol.DATA_ROW && replies != null) {
            paused = !replies.onRow(row.over(bytes));
        } else if (type == PgProtocol.READY) {
            status = statusAt(bytes.readerIndex());
            input.skip();
            end();
            return true;
        } else if (type == PgProtocol.ROW_DESCRIPTION && replies != null) {
            return readColumns(replies);
        } else {
            if (type == PgProtocol.ERROR) {
                onError(bytes);
            }
            paused = replies != null && !replies.onMessage(type, bytes);
        }
        input.skip();
        return true;
    }

    private void onError(ByteBuf message) {
        RelayError error = ServerErrors.read(message);
        if (PgErrors.isFatal(message)) {
            breakOff(error);
        } else if (failure == null) {
            failure = error;
        }
    }

    private boolean readColumns(Exchange replies) {
        ByteBuf bytes = input.bytes();
        int length = 1 + bytes.getInt(bytes.readerIndex() + 1);
        Described last = described;
        if (last != null && last.isAt(bytes, length)) {
            input.skip();
            row = last.row;
            replies.onColumns(last.columns);
            return true;
        }
        List<Column> columns = ColumnReader.read(bytes, names);
        boolean isSelfContained = !names.isLacking() && !hasAsked;
        if (!(replies instanceof NameLookup || replies instanceof SideLookup)) {
            if (names.isLacking() && !hasAsked && !isBroken()) {
                return askForNames(replies);
            }
            hasAsked = false;
            names.onDescribed();
        }
        row = new PgRow(columns);
        described = isSelfContained
                ? new Described(
                        Unpooled.wrappedBuffer(ByteBufUtil.getBytes(bytes, bytes.readerIndex(), length)), columns, row)
                : null;
        input.skip();
        replies.onColumns(columns);
        return true;
    }

    /** Leaves the RowDescription to be read again, and tells whether reading can go on now. */
    private boolean askForNames(Exchange replies) {
        int stop = findStop();
        if (stop < 0 && scannedBytes < MAX_WAITING_BYTES) {
            return false;
        }
        scannedBytes = 0;
        hasAsked = true;
        ByteBuf bytes = input.bytes();
        if (stop >= 0 && bytes.getByte(stop) == PgProtocol.READY && statusAt(stop) != TransactionStatus.FAILED) {
            ByteBuf waiting = bytes.readBytes(stop + PgProtocol.HEADER + 1 - bytes.readerIndex());
            start(Requests.query(names.question()), new NameLookup(replies, waiting));
        } else {
            paused = true;
            new SideLookup(source, client, names, this::resume).start();
        }
        return true;
    }

    /** The index of the unread message after which the server waits for us, or -1 if it has not arrived. */
    private int findStop() {
        ByteBuf bytes = input.bytes();
        while (scannedBytes + PgProtocol.HEADER < bytes.readableBytes()) {
            int at = bytes.readerIndex() + scannedBytes;
            if (bytes.getByte(at) == PgProtocol.READY || bytes.getByte(at) == PgProtocol.COPY_IN) {
                return at;
            }
            scannedBytes += 1 + bytes.getInt(at + 1);
        }
        return -1;
    }

    private TransactionStatus statusAt(int ready) {
        return switch (new PgReader(input.bytes(), ready).int8()) {
            case PgProtocol.IN_TRANSACTION -> TransactionStatus.OPEN;
            case PgProtocol.IN_FAILED_TRANSACTION -> TransactionStatus.FAILED;
            default -> TransactionStatus.IDLE;
        };
    }

    private void end() {
        Exchange ended = exchange;
        exchange = null;
        if (ended != null) {
            ended.onEnd(failure);
        }
    }

    /** Learns the names that a result lacks, then puts that result back to be read. */
    private final class NameLookup implements Exchange {
        private final Exchange interrupted;
        private final ByteBuf waiting;

        NameLookup(Exchange interrupted, ByteBuf waiting) {
            this.interrupted = interrupted;
            this.waiting = waiting;
        }

        @Override
        public boolean onRow(Row answer) {
            names.learn(answer);
            return true;
        }

        @Override
        public void onEnd(@Nullable RelayError problem) {
            if (problem != null
                    && (status == TransactionStatus.FAILED || problem.kind() == ErrorKind.CONNECTION_LOST)) {
                waiting.release();
                hasAsked = false;
                names.onDescribed();
                interrupted.onEnd(problem);
                return;
            }
            ByteBuf rest = input.bytes();
            input = new PgFramer();
            input.add(waiting);
            input.add(rest);
            exchange = interrupted;
            failure = null;
        }
    }
}
