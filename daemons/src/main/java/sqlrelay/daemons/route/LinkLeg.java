package sqlrelay.daemons.route;

import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.net.Framer;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Link;
import sqlrelay.daemons.session.Session;

/** A member that is reached by a link. Requests are pipelined, and a queue says who takes each answer. */
public abstract class LinkLeg<E extends LinkLeg.Exchange> extends Leg {
    private static final Logger LOG = LoggerFactory.getLogger(LinkLeg.class);

    /** Takes the answer to one request. */
    public interface Exchange {
        /** False holds the member's output back. What has already come is still given. */
        boolean wantsMore();

        /** The answer is over, or will never come for this reason. */
        void onEnd(@Nullable RelayError lost);
    }

    private final Queue<E> exchanges = new ArrayDeque<>(2);
    private final RoutedLink owner;
    private @Nullable Connection connection;
    private @Nullable Tap tap;
    private @Nullable Session session;

    protected LinkLeg(RoutedLink owner, Destination destination) {
        super(owner.conversation, destination);
        this.owner = owner;
    }

    /** A connection whose link has been opened. */
    protected abstract Connection openLink(Client member);

    /** A neutral session whose link is a tap on this leg. */
    protected abstract Session openSession();

    /** Deals with the next of the member's output, or returns false if too little of it is here. */
    protected abstract boolean readNext();

    /** What was prepared on the member has gone with its connection. */
    protected abstract void onDisconnected();

    /** Takes over a buffer if it is the whole answer to the first request, and is best dealt with as one. */
    protected boolean takeWhole(ByteBuf bytes) {
        return false;
    }

    /** Whether the member may send what it was not asked for. */
    protected boolean wantsUnasked() {
        return true;
    }

    @Override
    public final Session session() {
        if (session == null) {
            session = openSession();
        }
        return session;
    }

    /** Sends a request now, and takes over its bytes. */
    public final void ask(ByteBuf request, E exchange) {
        if (connection == null) {
            request.release();
            exchange.onEnd(RouteErrors.lost(destination(), "it is closed"));
        } else {
            exchanges.add(exchange);
            connection.write(request);
        }
    }

    /** Takes over bytes that draw no answer of their own. */
    public final void write(ByteBuf bytes) {
        if (connection == null) {
            bytes.release();
        } else {
            connection.write(bytes);
        }
    }

    @Override
    public final void expectSeveral() {
        if (connection != null) {
            connection.expectsMore = true;
        }
    }

    public final boolean takesInput() {
        return connection == null || (connection.takesInput && connection.deferred.isEmpty());
    }

    @Override
    public final void onClientWritable() {
        Connection current = connection;
        if (current != null && current.isHeldBack) {
            current.isHeldBack = false;
            current.soon(Link::onPeerWritable);
        }
    }

    protected final boolean isTapped() {
        return tap != null && !tap.isClosed();
    }

    /** Gives the leg its tap, whose peer is then told in a later task that it has started. */
    protected final void attach(Tap opened, Runnable tellStarted) {
        tap = opened;
        loop.execute(() -> {
            if (!opened.isClosed()) {
                tellStarted.run();
            }
        });
    }

    protected final @Nullable E head() {
        return exchanges.peek();
    }

    protected final void endExchange() {
        E ended = exchanges.poll();
        if (ended != null) {
            ended.onEnd(null);
        }
    }

    @Override
    protected final void connect(Client member) {
        connection = openLink(member);
    }

    @Override
    protected final void disconnect(RelayError reason) {
        Connection closing = connection;
        Tap broken = tap;
        List<E> unanswered = List.copyOf(exchanges);
        connection = null;
        session = null;
        tap = null;
        exchanges.clear();
        if (closing != null) {
            closing.close();
        }
        onDisconnected();
        if (broken != null) {
            broken.fail(reason);
        }
        unanswered.forEach(exchange -> exchange.onEnd(reason));
    }

    @Override
    protected final boolean isBusy() {
        return !exchanges.isEmpty();
    }

    @Override
    protected final void interrupt() {
        E target = head();
        if (connection != null) {
            connection.soon(link -> {
                if (head() == target) {
                    link.cancel();
                }
            });
        }
    }

    @Override
    protected final Link.@Nullable Reading reading() {
        return connection == null || connection.link == null ? null : connection.link.reading();
    }

    @Override
    protected final CompletableFuture<Boolean> renew() {
        return connection == null || connection.link == null
                ? CompletableFuture.completedFuture(false)
                : connection.link.renew(true);
    }

    /** The member's output has been dealt with for now, or it takes input again. */
    private void onRoundEnd() {
        if (tap != null) {
            tap.endRound();
        }
        owner.onMemberRound();
    }

    /** The peer of one link, which is never called from within one of its own calls. */
    protected abstract class Connection implements Link.Peer {
        private final Framer input;
        private final Queue<ByteBuf> deferred = new ArrayDeque<>(2);
        private @Nullable Link link;
        private boolean isInside;
        private boolean takesInput = true;
        private boolean isHeldBack;
        private boolean expectsMore;

        protected Connection(Framer input) {
            this.input = input;
        }

        /** A leg waits for the answer to its BEGIN and to its settings. */
        @Override
        public final boolean sendsAhead() {
            return false;
        }

        public final void attach(Link opened) {
            link = opened;
        }

        @Override
        public final void send(ByteBuf bytes) {
            if (connection != this) {
                bytes.release();
                return;
            }
            if (isInside) {
                input.add(bytes);
            } else {
                inside(() -> read(bytes));
            }
        }

        @Override
        public final boolean isWritable() {
            E head = head();
            boolean wanted = connection != this || (head == null ? wantsUnasked() : head.wantsMore());
            isHeldBack |= !wanted;
            return wanted;
        }

        @Override
        public final void setReading(boolean reading) {
            if (reading && !takesInput) {
                loop.execute(LinkLeg.this::onRoundEnd);
            }
            takesInput = reading;
        }

        @Override
        public final void onFailed(RelayError reason) {
            if (connection == this) {
                inside(() -> onLost(reason));
            }
        }

        @Override
        public final void onClosed() {
            onFailed(new RelayError(ErrorKind.CONNECTION_LOST, "the database closed the connection"));
        }

        protected final boolean isCurrent() {
            return connection == this;
        }

        /** Deals with a call from the link. */
        protected final void inside(Runnable work) {
            boolean wasInside = isInside;
            isInside = true;
            try {
                work.run();
                onRoundEnd();
            } catch (RuntimeException fault) {
                LOG.error("a routed client is disconnected after an internal error", fault);
                conversation.fail(RelayError.from(fault));
            } finally {
                isInside = wasInside;
            }
        }

        private void read(ByteBuf bytes) {
            if (!input.bytes().isReadable() && !input.isInPieces() && Framer.isOwned(bytes) && takeWhole(bytes)) {
                endExchange();
            } else {
                input.add(bytes);
            }
            while (connection == this && readNext()) {
                // Each message may change who takes the next.
            }
            input.trim();
            if (connection == this && isHeldBack && isWritable()) {
                onClientWritable(); // It was held back for an answer that has now ended.
            }
        }

        private void write(ByteBuf bytes) {
            if (isInside || expectsMore || !deferred.isEmpty()) {
                expectsMore = false;
                deferred.add(bytes);
                if (deferred.size() == 1) {
                    soon(this::writeDeferred);
                }
            } else if (link != null) {
                link.receive(bytes);
            }
        }

        private void writeDeferred(Link target) {
            ByteBuf all = deferred.remove();
            while (!deferred.isEmpty()) {
                ByteBuf more = deferred.remove();
                all.writeBytes(more);
                more.release();
            }
            target.receive(all);
            onRoundEnd();
        }

        private void soon(Consumer<Link> call) {
            loop.execute(() -> {
                if (connection == this && link != null) {
                    call.accept(link);
                }
            });
        }

        private void close() {
            deferred.forEach(ByteBuf::release);
            deferred.clear();
            Link closing = link;
            // Later, because a message that is being dealt with lies in these bytes.
            loop.execute(input::release);
            if (closing != null && isInside) {
                loop.execute(closing::close);
            } else if (closing != null) {
                closing.close();
            }
        }
    }
}
