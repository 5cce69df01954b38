package sqlrelay.daemons.sharing;

import io.netty.buffer.ByteBuf;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.DuplexChannel;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pool.Demand;
import sqlrelay.daemons.pool.PooledConnection;

/**
 * A logged-in connection whose protocol the relay speaks itself.
 *
 * <p>It has one owner at a time and lives on that owner's event loop, so neither needs a lock. The owner writes messages
 * to {@link #out} and says who takes each answer.
 */
public abstract class NativeConnection implements PooledConnection {
    private static final Logger LOG = LoggerFactory.getLogger(NativeConnection.class);
    private static final long RECANCEL_MILLIS = 50;
    private static final long HEAD_START_NANOS = TimeUnit.MILLISECONDS.toNanos(15);
    private static final long CLOSE_PATIENCE_SECONDS = 30;

    /** Whoever holds the connection. */
    public interface Owner {
        /** Answers have been dispatched, or there is room to write again. */
        void onProgress();

        /** A message that answers nothing, at the buffer's reader index. */
        default void onUnasked(ByteBuf message) {}

        /** The connection is gone. Answers still expected will not come. */
        void onLost(RelayError reason);
    }

    private final Channel channel;
    private @Nullable Mode mode = Mode.DEFAULT;
    private @Nullable Owner owner;
    private @Nullable ByteBuf out;
    private volatile @Nullable RelayError lastWords;
    private long sentNanos = System.nanoTime();
    private @Nullable Future<?> cancelDue;
    private int cancelsUnderWay;
    private boolean reading = true;
    private volatile boolean usable = true;

    protected NativeConnection(Channel channel) {
        this.channel = channel;
        channel.config().setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(4 << 10, 16 << 10, 256 << 10));
        channel.pipeline().addLast(new Inbound());
    }

    public abstract long processId();

    public abstract boolean isExpectingAnswers();

    /** As of the last answer. */
    public abstract boolean isInTransaction();

    /** Whether the last bytes passed on ended inside a row. */
    public abstract boolean isMidRow();

    public abstract KeptStatements<?> statements();

    /** Has the server close the statements that are no longer wanted. */
    public abstract void closeRetiredStatements();

    /** Writes a query of the relay's own. Its text has one char for each byte. */
    public abstract void ask(String sql, Consumer<QueryResult> done);

    /** The same for an answer that may be large, whose rows go to the stream before the callback is called. */
    public void stream(String sql, RowStream rows, Consumer<QueryResult> done) {
        ask(sql, answer -> {
            rows.add(answer.rows()::forEach);
            done.accept(answer);
        });
    }

    /** Writes what ends the transaction and starts no other. The callback gets any error. */
    public void rollBack(Consumer<@Nullable RelayError> done) {
        ask("ROLLBACK", answer -> done.accept(answer.error()));
    }

    /** Writes what returns a connection that is outside a transaction to how it began. The callback gets any error. */
    public abstract void reset(Consumer<@Nullable RelayError> done);

    /** Writes what takes an idle connection to this mode. The callback gets any error. */
    protected abstract void writeSwitch(@Nullable Mode current, Mode wanted, Consumer<@Nullable RelayError> done);

    /** Takes over more of the server's bytes, and dispatches the answers in them. */
    protected abstract void read(ByteBuf bytes);

    protected abstract void releaseInput();

    protected abstract void writeGoodbye();

    /** The future completes when the server has been told, so that later work is safe from it. */
    protected abstract CompletableFuture<Void> requestCancel(EventLoop loop);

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

    /** Switches an idle connection. The callback gets null, or the error that left the mode unknown. */
    public void switchTo(Mode wanted, Consumer<@Nullable RelayError> done) {
        Mode current = mode;
        mode = wanted;
        writeSwitch(current, wanted, failure -> {
            if (failure != null) {
                mode = null;
            }
            done.accept(failure);
        });
    }

    public void flush() {
        ByteBuf pending = takeOutput();
        if (pending != null) {
            sentNanos = System.nanoTime();
            channel.writeAndFlush(pending, channel.voidPromise());
        }
    }

    protected final @Nullable ByteBuf takeOutput() {
        ByteBuf pending = out;
        out = null;
        return pending;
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

    /** Reads nothing more from the server until this work has ended. */
    public void readAfter(CompletableFuture<?> work) {
        setReading(false);
        work.whenCompleteAsync((done, failure) -> setReading(true), channel.eventLoop());
    }

    /**
     * Cancels what the server is running. Send nothing more while {@link #isCancelling}, or that may be hit instead.
     *
     * <p>A server ignores a cancel that overtakes its statement, and the relay may have sent that long after the client
     * did. So the statement gets a head start.
     */
    public void cancel() {
        long early = sentNanos + HEAD_START_NANOS - System.nanoTime();
        if (early <= 0) {
            cancelNow();
        } else if (cancelDue == null) {
            cancelDue = channel.eventLoop().schedule(this::cancelNow, early, TimeUnit.NANOSECONDS);
        }
    }

    private void cancelNow() {
        dropDueCancel();
        cancelsUnderWay++;
        requestCancel(channel.eventLoop())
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
        return cancelsUnderWay > 0 || cancelDue != null;
    }

    private void dropDueCancel() {
        if (cancelDue != null) {
            cancelDue.cancel(false);
            cancelDue = null;
        }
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
        whenClosed(() -> closed.complete(null));
        channel.eventLoop().execute(this::hangUp);
        return closed;
    }

    /** After {@link #close}, this is when the server has hung up in its turn, and so has ended its work. */
    public void whenClosed(Runnable task) {
        channel.closeFuture().addListener(done -> task.run());
    }

    /** A reset, so that nothing more is sent to a server that wakes up later. Any thread may call it. */
    @Override
    public void abort(RelayError reason) {
        usable = false;
        if (lastWords == null) {
            lastWords = reason;
        }
        try {
            channel.config().setOption(ChannelOption.SO_LINGER, 0);
        } catch (ChannelException closedAlready) {
            return;
        }
        channel.eventLoop().execute(channel::close);
    }

    /** Aborts it unless the returned timer is cancelled in good time. Call this on the connection's loop. */
    public Future<?> abortIfStuck() {
        return channel.eventLoop()
                .schedule(
                        () -> abort(new RelayError(ErrorKind.CONNECTION_LOST, "the server process stopped answering")),
                        CLOSE_PATIENCE_SECONDS,
                        TimeUnit.SECONDS);
    }

    protected final void passUnasked(ByteBuf message) {
        if (owner != null) {
            owner.onUnasked(message);
        }
    }

    /** The server has sent an error after which it closes the connection. */
    protected final void onFatal(RelayError error) {
        lastWords = new RelayError(ErrorKind.CONNECTION_LOST, error.getMessage(), error.detail(), error.hint())
                .withCodes(error.sqlState(), error.number());
        usable = false;
        channel.close();
    }

    protected final boolean hasHadFatal() {
        return lastWords != null;
    }

    private void hangUp() {
        disown();
        dropOutput();
        if (!channel.isActive()) {
            channel.close();
            return;
        }
        if (!isExpectingAnswers()) {
            writeGoodbye();
        }
        ByteBuf last = out();
        out = null;
        channel.writeAndFlush(last).addListener(sent -> ((DuplexChannel) channel).shutdownOutput());
        EventLoop loop = channel.eventLoop();
        var giveUp = loop.schedule(() -> channel.close(), CLOSE_PATIENCE_SECONDS, TimeUnit.SECONDS);
        var cancels = loop.scheduleWithFixedDelay(
                () -> {
                    if (isExpectingAnswers() && !isCancelling()) {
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

    private final class Inbound extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            read((ByteBuf) bytes);
            if (cancelDue != null && !isExpectingAnswers()) {
                dropDueCancel();
            }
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
            releaseInput();
            dropOutput();
            dropDueCancel();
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
