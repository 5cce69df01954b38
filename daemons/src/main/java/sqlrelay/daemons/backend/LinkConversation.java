package sqlrelay.daemons.backend;

import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.net.Framer;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Link;

/** The client's side of a link, for a neutral session: one request at a time, with pauses, cancels and failures. */
public abstract class LinkConversation implements LinkChannel.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(LinkConversation.class);

    /** Set it to stop reading until {@link #resume}. */
    protected boolean paused;

    private final EventLoop loop;
    private final LinkChannel channel;
    private @Nullable RelayError broken;
    private @Nullable Runnable whenWritable;
    private boolean busy;
    private boolean closed;

    protected LinkConversation(Client client, Function<LinkChannel.Listener, LinkChannel> channels) {
        this.loop = client.loop();
        this.channel = channels.apply(this);
    }

    /** The same error, of another kind. */
    public static RelayError as(ErrorKind kind, RelayError error) {
        return new RelayError(kind, error.getMessage(), error.detail(), error.hint())
                .withCodes(error.sqlState(), error.number());
    }

    protected abstract Framer input();

    /** What stands for the running request, or null if there is none that a cancel should reach. */
    protected abstract @Nullable Object cancellable();

    /** Acts on the input, while it {@link #wantsBytes}. */
    protected abstract void readReplies();

    /** Ends the running request, if there is one. The transaction status stays, as {@code Session} promises. */
    protected abstract void fail(RelayError reason);

    /** The session is closed, and nothing is being delivered. */
    protected void onReleased() {}

    /** Takes over a request's first bytes. */
    protected final void begin(ByteBuf request) {
        write(request);
        if (broken != null) {
            loop.execute(this::read);
        }
    }

    /** Null while there is none. */
    protected final @Nullable Link link() {
        return channel.link();
    }

    /** Null until the link has started. */
    public final @Nullable LexicalRules rulesOfLink() {
        Link link = link();
        return link == null || !channel.hasStarted() ? null : link.reading().rules();
    }

    protected final boolean isBroken() {
        return broken != null;
    }

    /** The server has said that the session is over. */
    protected final void breakOff(RelayError reason) {
        channel.close();
        onBroken(reason, true);
    }

    /** A future that fails in a later task, as a session's must. */
    public final <T> CompletableFuture<T> failLater(RelayError error) {
        CompletableFuture<T> future = new CompletableFuture<>();
        later(() -> future.completeExceptionally(error));
        return future;
    }

    /** Takes over more bytes of the running request. */
    public void write(ByteBuf bytes) {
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
    public void whenWritable(Runnable task) {
        whenWritable = task;
        loop.execute(this::onWritable);
    }

    /** Runs a task later, unless the session is closed by then. */
    public void later(Runnable task) {
        loop.execute(() -> {
            if (!closed) {
                task.run();
            }
        });
    }

    public void resume() {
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

    public CompletableFuture<Boolean> renew(boolean seemsClean) {
        Link link = link();
        return link == null ? CompletableFuture.completedFuture(seemsClean) : link.renew(seemsClean);
    }

    public void cancel() {
        Object target = cancellable();
        later(() -> {
            if (target != null && target.equals(cancellable())) {
                channel.cancel();
            }
        });
    }

    public void close() {
        closed = true;
        channel.close();
        // Later, because a row that is being delivered may point into these bytes.
        loop.execute(() -> {
            input().release();
            onReleased();
        });
    }

    @Override
    public void onBytes(ByteBuf bytes) {
        if (closed) {
            bytes.release();
        } else {
            input().add(bytes);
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
            broken = as(ErrorKind.CONNECTION_LOST, reason);
            loop.execute(this::read);
            loop.execute(this::onWritable);
        } else {
            later(() -> fail(reason));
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
            if (wantsBytes()) {
                readReplies();
            }
            if (broken != null && !paused && !closed) {
                fail(broken);
            }
        } catch (RuntimeException unexpected) {
            input().release();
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
}
