package sqlrelay.daemons.backend.postgres.connection;

import io.netty.buffer.ByteBuf;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.DuplexChannel;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.pool.Demand;
import sqlrelay.daemons.pool.PooledConnection;

/**
 * A logged-in connection to PostgreSQL, and what the relay knows of its state.
 *
 * <p>It has one owner at a time and lives on that owner's event loop, so neither needs a lock. The owner writes messages
 * to {@link #out} and says who takes each answer.
 */
public final class PgConnection implements PooledConnection {
    private static final Logger LOG = LoggerFactory.getLogger(PgConnection.class);
    private static final long RECANCEL_MILLIS = 50;
    private static final long CLOSE_PATIENCE_SECONDS = 30;

    /** Whoever holds the connection. */
    public interface Owner {
        /** Answers have been dispatched, or there is room to write again. */
        void onProgress();

        /** A notification, or a notice that answers nothing. */
        default void onUnasked(byte type, ByteBuf message) {}

        /** The connection is gone. Answers still expected will not come. */
        void onLost(RelayError reason);
    }

    private final Channel channel;
    private final BackendKey key;
    private final PgFramer input = new PgFramer();
    private final ReplyQueue replies = new ReplyQueue();
    private final ServerStatements statements = new ServerStatements();
    private final ServerSequences sequences = new ServerSequences();
    private Map<String, String> reported;
    private @Nullable Mode mode = Mode.DEFAULT;
    private @Nullable Owner owner;
    private @Nullable ByteBuf out;
    private @Nullable RelayError lastWords;
    private int cancelsUnderWay;
    private boolean reading = true;
    private volatile boolean usable = true;

    PgConnection(Channel channel, BackendKey key, Map<String, String> reported) {
        this.channel = channel;
        this.key = key;
        this.reported = Map.copyOf(reported);
        channel.config().setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(4 << 10, 16 << 10, 256 << 10));
        channel.pipeline().addLast(new Inbound());
    }

    /** Brings a connection that has no owner to this loop, and tells there whether it is still open. */
    public void moveTo(EventLoop loop, Consumer<Boolean> arrived) {
        if (channel.eventLoop() == loop) {
            arrived.accept(isOpen());
        } else {
            channel.deregister()
                    .addListener(left -> loop.register(channel)
                            .addListener(registered -> loop.execute(() -> arrived.accept(isOpen()))));
        }
    }

    /** Call this on the connection's loop. */
    public void own(Owner newOwner) {
        owner = newOwner;
    }

    /** Call this before giving the lease back. */
    public void disown() {
        owner = null;
        setReading(true);
    }

    public int processId() {
        return key.processId();
    }

    public ReplyQueue replies() {
        return replies;
    }

    public ServerStatements statements() {
        return statements;
    }

    public ServerSequences sequences() {
        return sequences;
    }

    /** The latest ParameterStatus values. A change makes a new map. */
    public Map<String, String> reported() {
        return reported;
    }

    /** The mode that it is in, or will be once it has answered; null if that is not known. */
    public @Nullable Mode mode() {
        return mode;
    }

    public void setMode(@Nullable Mode mode) {
        this.mode = mode;
    }

    /** Where messages wait for {@link #flush}. */
    public ByteBuf out() {
        if (out == null) {
            out = channel.alloc().directBuffer(512);
        }
        return out;
    }

    /** Notes that a message of this type is written next, and returns where to write it. */
    public ByteBuf send(byte type, Reply reply) {
        replies.expect(type, reply);
        if (type == PgProtocol.QUERY) {
            statements.setUnnamed(null);
        }
        return out();
    }

    public void query(String sql, Reply reply) {
        PgWriter.text(send(PgProtocol.QUERY, reply), PgProtocol.QUERY, sql);
    }

    public void sync(Reply reply) {
        PgWriter.empty(send(PgProtocol.SYNC, reply), PgProtocol.SYNC);
    }

    /** Switches an idle connection. The callback gets null, or the error that left the mode as it was. */
    public void switchTo(Mode wanted, Consumer<@Nullable RelayError> done) {
        mode = wanted;
        query(wanted.profile().switchSql(wanted.readOnly()), new Answer(answer -> {
            if (answer.error() != null) {
                mode = null;
            }
            done.accept(answer.error());
        }));
    }

    /** Closes the statements that are no longer wanted. */
    public void closeRetiredStatements() {
        for (String name : statements.takeNamesToClose()) {
            PgWriter.close(send(PgProtocol.CLOSE, Reply.IGNORED), PgProtocol.STATEMENT, name);
        }
    }

    public void flush() {
        ByteBuf pending = out;
        if (pending != null) {
            out = null;
            channel.writeAndFlush(pending, channel.voidPromise());
        }
    }

    public boolean isWritable() {
        return channel.isWritable();
    }

    public void setReading(boolean wanted) {
        if (reading != wanted) {
            reading = wanted;
            channel.config().setAutoRead(wanted);
        }
    }

    /** Whether the last bytes passed to a reply ended inside a row. */
    public boolean isMidRow() {
        return input.isInPieces();
    }

    /** Cancels what the server is running. Send nothing more while {@link #isCancelling}, or that may be hit instead. */
    public void cancel() {
        cancelsUnderWay++;
        key.cancel(channel.eventLoop())
                .whenCompleteAsync(
                        (ignored, failure) -> {
                            cancelsUnderWay--;
                            if (failure != null) {
                                usable = false; // The request may still arrive, at any time.
                            }
                            tellOwner();
                        },
                        channel.eventLoop());
    }

    public boolean isCancelling() {
        return cancelsUnderWay > 0;
    }

    @Override
    public boolean isOpen() {
        return usable && channel.isActive();
    }

    @Override
    public int fit(Demand demand) {
        int fit = channel.eventLoop() == demand.loop() ? 4 : 0;
        if (mode != null && demand.preference() instanceof Mode wanted) {
            fit += (mode.profile().equals(wanted.profile()) ? 2 : 0) + (mode.readOnly() == wanted.readOnly() ? 1 : 0);
        }
        return fit;
    }

    /** The future completes when the server hangs up, so a process that is still at work keeps its place in the pool. */
    @Override
    public CompletableFuture<Void> close() {
        usable = false;
        CompletableFuture<Void> closed = new CompletableFuture<>();
        channel.closeFuture().addListener(done -> closed.complete(null));
        channel.eventLoop().execute(this::hangUp);
        return closed;
    }

    private void hangUp() {
        disown();
        dropOutput();
        if (!channel.isActive()) {
            channel.close();
            return;
        }
        if (replies.isEmpty()) {
            PgWriter.empty(out(), PgProtocol.TERMINATE);
        }
        ByteBuf last = out();
        out = null;
        channel.writeAndFlush(last).addListener(sent -> ((DuplexChannel) channel).shutdownOutput());
        EventLoop loop = channel.eventLoop();
        var giveUp = loop.schedule(() -> channel.close(), CLOSE_PATIENCE_SECONDS, TimeUnit.SECONDS);
        var cancels = loop.scheduleWithFixedDelay(
                () -> {
                    if (!replies.isEmpty() && !isCancelling()) {
                        cancel();
                    }
                },
                RECANCEL_MILLIS,
                RECANCEL_MILLIS,
                TimeUnit.MILLISECONDS);
        channel.closeFuture().addListener(done -> {
            giveUp.cancel(false);
            cancels.cancel(false);
        });
    }

    private void dropOutput() {
        if (out != null) {
            out.release();
            out = null;
        }
    }

    private void tellOwner() {
        if (owner != null) {
            owner.onProgress();
        }
    }

    private RelayError lossReason() {
        return lastWords != null
                ? lastWords
                : new RelayError(
                        ErrorKind.CONNECTION_LOST,
                        "the connection to the database server was lost",
                        "A statement that was under way may or may not have taken effect.",
                        "Connect again.");
    }

    private void readMessages() {
        ByteBuf bytes = input.bytes();
        while (bytes.isReadable() && lastWords == null) {
            Reply head = replies.head();
            if (input.isInPieces()) {
                ByteBuf piece = input.nextPiece();
                if (head != null) {
                    head.onRows(piece);
                }
            } else if (!input.hasHeader()) {
                return;
            } else if (head != null && isRow(input.type()) && head.streamsRows()) {
                input.beginPieces(rowRunLength(bytes));
            } else if (input.hasMessage()) {
                onMessage(input.type(), bytes);
                input.skip();
            } else {
                return;
            }
        }
    }

    /** The length of the unbroken run of rows that starts here; its last row may not have arrived in full. */
    private int rowRunLength(ByteBuf bytes) {
        int start = bytes.readerIndex();
        long next = (long) start + input.size();
        int lastHeader = bytes.writerIndex() - PgProtocol.HEADER;
        while (next <= lastHeader && isRow(bytes.getByte((int) next))) {
            next += 1 + bytes.getUnsignedInt((int) next + 1);
        }
        return Math.toIntExact(next - start);
    }

    private static boolean isRow(byte type) {
        return type == PgProtocol.DATA_ROW || type == PgProtocol.COPY_DATA;
    }

    private void onMessage(byte type, ByteBuf message) {
        if (type == PgProtocol.PARAMETER_STATUS) {
            PgReader reader = new PgReader(message);
            Map<String, String> changed = new HashMap<>(reported);
            changed.put(reader.string(), reader.string());
            reported = Map.copyOf(changed);
        } else if (type == PgProtocol.ERROR && (replies.isEmpty() || PgErrors.isFatal(message))) {
            RelayError error = PgErrors.read(message);
            lastWords = new RelayError(ErrorKind.CONNECTION_LOST, error.getMessage(), error.detail(), error.hint())
                    .withCodes(error.sqlState(), 0);
            usable = false;
            channel.close();
        } else if (type == PgProtocol.NOTIFICATION || (type == PgProtocol.NOTICE && replies.isEmpty())) {
            if (owner != null) {
                owner.onUnasked(type, message);
            }
        } else {
            replies.dispatch(type, message);
        }
    }

    private final class Inbound extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            input.add((ByteBuf) bytes);
            readMessages();
            input.trim();
            tellOwner();
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext context) {
            if (channel.isWritable()) {
                tellOwner();
            }
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            Owner last = owner;
            owner = null;
            if (last != null) {
                last.onLost(lossReason());
            }
            input.release();
            dropOutput();
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
            if (!(failure instanceof IOException)) {
                LOG.error("closing the connection to server process {}", processId(), failure);
            }
            usable = false;
            context.close();
        }
    }
}
