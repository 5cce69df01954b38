package sqlrelay.daemons.backend.postgres.neutral;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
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

    /** A result up to this size can wait while the names of its types are looked up on the same connection. */
    private static final int MAX_WAITING_BYTES = 4 << 20;

    private final ColumnReader columnReader = new ColumnReader();
    private PgFramer input = new PgFramer();
    private PgRow row = new PgRow(List.of());
    private @Nullable Exchange exchange;
    private @Nullable RelayError failure;
    private TransactionStatus status = TransactionStatus.IDLE;
    private int scannedBytes;

    Conversation(PgLink.Source source, Client client) {
        super(client, listener -> new PgChannel(source, client, listener));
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
        return exchange instanceof TypeLookup ? null : exchange;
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
        status = TransactionStatus.IDLE;
        end();
    }

    @Override
    protected void onReleased() {
        if (exchange instanceof TypeLookup lookup) {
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
        List<Column> columns = columnReader.read(input.bytes());
        if (columnReader.hasUnnamedTypes() && !isBroken()) {
            int ready = findReady();
            if (ready < 0 && scannedBytes < MAX_WAITING_BYTES) {
                return false;
            }
            scannedBytes = 0;
            if (ready >= 0 && statusAt(ready) != TransactionStatus.FAILED) {
                ByteBuf waiting = input.bytes()
                        .readBytes(ready + PgProtocol.HEADER + 1 - input.bytes().readerIndex());
                start(Requests.query(columnReader.askForNames()), new TypeLookup(replies, waiting));
                return true;
            }
        }
        input.skip();
        row = new PgRow(columns);
        replies.onColumns(columns);
        return true;
    }

    /** The index of the ReadyForQuery that ends the unread replies, or -1 if it has not arrived. */
    private int findReady() {
        ByteBuf bytes = input.bytes();
        while (scannedBytes + PgProtocol.HEADER < bytes.readableBytes()) {
            int at = bytes.readerIndex() + scannedBytes;
            if (bytes.getByte(at) == PgProtocol.READY) {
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
    private final class TypeLookup implements Exchange {
        private final Exchange interrupted;
        private final ByteBuf waiting;

        TypeLookup(Exchange interrupted, ByteBuf waiting) {
            this.interrupted = interrupted;
            this.waiting = waiting;
        }

        @Override
        public boolean onRow(Row type) {
            columnReader.learn(requireNonNull(type.text(0)), requireNonNull(type.text(1)));
            return true;
        }

        @Override
        public void onEnd(@Nullable RelayError problem) {
            if (problem != null
                    && (status == TransactionStatus.FAILED || problem.kind() == ErrorKind.CONNECTION_LOST)) {
                waiting.release();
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
