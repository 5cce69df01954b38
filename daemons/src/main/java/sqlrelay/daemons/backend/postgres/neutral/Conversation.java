package sqlrelay.daemons.backend.postgres.neutral;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.TransactionStatus;

/** The client's side of PostgreSQL's protocol: one request at a time, whose replies go to its {@link Exchange}. */
final class Conversation implements LinkChannel.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Conversation.class);

    /** A result up to this size can wait while the names of its types are looked up on the same connection. */
    private static final int MAX_WAITING_BYTES = 4 << 20;

    private final EventLoop loop;
    private final LinkChannel channel;
    private final ColumnReader columnReader = new ColumnReader();
    private PgFramer input = new PgFramer();
    private PgRow row = new PgRow(List.of());
    private @Nullable Exchange exchange;
    private @Nullable RelayError failure;
    private @Nullable RelayError broken;
    private @Nullable Runnable whenWritable;
    private TransactionStatus status = TransactionStatus.IDLE;
    private int scannedBytes;
    private boolean paused;
    private boolean busy;
    private boolean closed;

    Conversation(PgLink.Source source, Client client) {
        this.loop = client.loop();
        this.channel = new LinkChannel(source, client, this);
    }

    /** Takes over the request, whose messages must draw exactly one ReadyForQuery. */
    void start(ByteBuf request, Exchange replies) {
        exchange = replies;
        failure = null;
        write(request);
        if (broken != null) {
            loop.execute(this::read);
        }
    }

    /** Takes over more bytes of the running request. */
    void write(ByteBuf bytes) {
        if (closed || broken != null) {
            bytes.release();
            return;
        }
        boolean wasBusy = busy;
        busy = true;
        try {
            channel.write(bytes);
        } finally {
            busy = wasBusy;
        }
    }

    /** Runs the task, later, when what was written has been taken or the link has broken. */
    void whenWritable(Runnable task) {
        whenWritable = task;
        loop.execute(this::onWritable);
    }

    /** Runs a task later, unless the session is closed by then. */
    void later(Runnable task) {
        loop.execute(() -> {
            if (!closed) {
                task.run();
            }
        });
    }

    TransactionStatus status() {
        return status;
    }

    void resume() {
        later(() -> {
            if (paused) {
                paused = false;
                read();
                if (!paused) {
                    channel.askForBytes();
                }
            }
        });
    }

    void cancel() {
        Exchange target = exchange;
        later(() -> {
            if (target != null && target == exchange && !(target instanceof TypeLookup)) {
                channel.cancel();
            }
        });
    }

    void close() {
        closed = true;
        channel.close();
        // Later, because a row that is being delivered may point into these bytes.
        loop.execute(() -> {
            input.release();
            if (exchange instanceof TypeLookup lookup) {
                lookup.waiting.release();
            }
            exchange = null;
        });
    }

    @Override
    public void onBytes(ByteBuf bytes) {
        if (closed) {
            bytes.release();
        } else {
            input.add(bytes);
            readSoon();
        }
    }

    @Override
    public boolean wantsBytes() {
        return !paused && !closed;
    }

    @Override
    public void onWritable() {
        Runnable task = whenWritable;
        if (task != null && !closed && (broken != null || channel.takesInput())) {
            whenWritable = null;
            task.run();
        }
    }

    @Override
    public void onBroken(RelayError reason, boolean hadStarted) {
        if (hadStarted) {
            broken = ServerErrors.asLost(reason);
            loop.execute(this::read);
            loop.execute(this::onWritable);
        } else {
            failure = reason;
            later(this::end);
        }
    }

    private void readSoon() {
        if (busy) {
            loop.execute(this::read);
        } else {
            read();
        }
    }

    private void read() {
        busy = true;
        try {
            boolean progress = true;
            while (progress && !paused && !closed && input.hasMessage()) {
                progress = readMessage();
            }
            input.trim();
            if (broken != null && !paused && !closed) {
                failure = broken;
                status = TransactionStatus.IDLE;
                end();
            }
        } catch (RuntimeException unexpected) {
            input.release();
            paused = false;
            channel.close();
            if (broken == null) {
                onBroken(RelayError.from(unexpected), true);
            }
            LOG.error("a session is closed after an internal error", unexpected);
        } finally {
            busy = false;
        }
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
            channel.close();
            onBroken(error, true);
        } else if (failure == null) {
            failure = error;
        }
    }

    private boolean readColumns(Exchange replies) {
        List<Column> columns = columnReader.read(input.bytes());
        if (columnReader.hasUnnamedTypes() && broken == null) {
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
