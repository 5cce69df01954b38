package sqlrelay.daemons.sharing.session;

import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.pool.Borrower;
import sqlrelay.daemons.pool.Demand;
import sqlrelay.daemons.pool.Lease;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.pool.Ticket;
import sqlrelay.daemons.session.Link;
import sqlrelay.daemons.sharing.ClientState;
import sqlrelay.daemons.sharing.NativeConnection;
import sqlrelay.daemons.sharing.batch.BatchedRead;
import sqlrelay.daemons.sharing.batch.Batcher;
import sqlrelay.daemons.sharing.watch.ServerMonitor;
import sqlrelay.daemons.topology.Placement;
import sqlrelay.daemons.topology.Topology;

/**
 * One client's session, spread over whichever connections serve it.
 *
 * <pre>
 * STARTING -> IDLE -> READING  (a proven read, with the batcher)   -> IDLE
 *                  -> PAUSED   (by its {@link Placement})          -> IDLE
 *                  -> WAITING  -> ATTACHED (a connection of its own) -> IDLE
 * </pre>
 *
 * Every event ends in {@link #advance}, which does all that can be done and then writes once in each direction.
 */
public abstract class SharedSession<C extends NativeConnection, M extends ServerMonitor<?>> implements Link {
    private static final Logger LOG = LoggerFactory.getLogger(SharedSession.class);

    private final SessionHost<C, M> host;
    private final Peer peer;
    private final EventLoop loop;
    private final ClientState state;
    private final Demand demand;
    private final Events events = new Events();
    private @Nullable Batcher<C, M> batcher;
    private @Nullable Batcher<C, M> replicaBatcher;
    private @Nullable Placement placement;
    private @Nullable BatchedRead<C> read;
    private @Nullable Ticket<C> ticket;
    private @Nullable Attachment<C> attachment;
    private @Nullable CompletableFuture<Boolean> renewal;
    private boolean started;
    private boolean connectionArriving;
    private boolean cancelOnArrival;
    private boolean declined;
    private boolean lastWasCacheable;
    private boolean advancing;
    private boolean advanceAgain;
    private boolean reading = true;
    private boolean closed;

    /** What became of the client's input while it holds no connection. */
    protected enum Next {
        WAIT,
        GO_ON,
        ASK_SERVER,
        HANG_UP
    }

    protected SharedSession(SessionHost<C, M> host, ClientState state, Peer peer) {
        this.host = host;
        this.peer = peer;
        this.state = state;
        this.loop = state.client().loop();
        Server fixed = host.fixedServer();
        this.demand = fixed == null ? new Demand(loop, state.login()) : Demand.on(fixed, loop, state.login());
        demand.setParty(state.client().origin());
        placement(); // What the primary has by now is all that the first read must see.
    }

    /** Sets the login's profile, and tells whether the server is known to accept it. It may throw a refusal. */
    protected abstract boolean logInAlone();

    /** A last chance to set the login's profile, now that a server has answered. */
    protected void beforeLoginTrial() {}

    /** This connection has just taken the login's profile. */
    protected abstract void onLoginAccepted(C connection);

    /** Tells the peer that the session has started. */
    protected abstract void greet();

    /** Deals with the next input if that needs no server. */
    protected abstract Next answerAlone();

    /** The next request as a read for a batch, if it is one. */
    protected abstract @Nullable BatchedRead<C> asRead(Batcher<C, M> batcher);

    /** Whether even its proven reads must stay off replicas. */
    protected boolean needsThePrimary() {
        return false;
    }

    /** A last chance to answer the next request without waiting for a connection. */
    protected boolean answerWhilePoolIsFull(M monitor) {
        return false;
    }

    /** Fails the next request, which no server has seen. */
    protected abstract void refuseNext(RelayError reason);

    /** Those of what the next request runs or prepares, as far as its text shows them. */
    protected abstract Facts factsOfNext();

    protected abstract Attachment<C> attach(Attachment.Holder holder, Lease<C> lease, Batcher<C, M> batcher);

    /** Whether there is room for more of the client's input. */
    protected abstract boolean wantsInput();

    /** The client's next message ends the session, and all before it are answered. */
    protected void onGoodbye() {
        hangUp();
    }

    protected final Sharing sharing() {
        return host.sharing();
    }

    protected final void startSoon() {
        loop.execute(() -> {
            try {
                if (!closed && logInAlone()) {
                    onStarted();
                } else if (!closed) {
                    acquire();
                }
            } catch (RelayError refusal) {
                fail(refusal);
            }
        });
    }

    @Override
    public final void receive(ByteBuf bytes) {
        if (closed) {
            bytes.release();
        } else {
            state.addInput(bytes);
            advance();
        }
    }

    @Override
    public final void onPeerWritable() {
        if (read != null) {
            read.onClientWritable();
        }
        advance();
    }

    /** All that is left of a session without a connection is in its state. */
    @Override
    public final CompletableFuture<Boolean> renew(boolean seemsClean) {
        if (closed || attachment == null || !attachment.isAsking()) {
            return CompletableFuture.completedFuture(renewNow());
        }
        renewal = new CompletableFuture<>();
        return renewal;
    }

    private boolean renewNow() {
        return started && !closed && attachment == null && read == null && state.renew();
    }

    private void answerRenewal() {
        if (renewal != null && (closed || attachment == null || !attachment.isAsking())) {
            renewal.completeAsync(this::renewNow, loop);
            renewal = null;
        }
    }

    @Override
    public final void cancel() {
        if (closed || !started) {
            return;
        }
        if (read != null) {
            read.cancel(RelayError.cancelled());
        } else if (attachment != null) {
            attachment.cancel();
        } else if (ticket != null || isPaused()) {
            leaveQueue();
            turnAway(RelayError.cancelled());
        } else {
            cancelOnArrival = connectionArriving;
        }
        advance();
    }

    @Override
    public final void close() {
        if (closed) {
            return;
        }
        closed = true;
        leaveQueue();
        if (read != null) {
            read.withdraw();
            endRead();
        }
        if (attachment != null) {
            attachment.abandon();
        }
        state.output().close();
        answerRenewal();
        if (!advancing) {
            state.release();
        }
    }

    private void onStarted() {
        if (!closed) {
            started = true;
            greet();
            advance();
        }
    }

    protected final void advance() {
        if (advancing || closed) {
            advanceAgain = true;
            return;
        }
        advancing = true;
        try {
            do {
                advanceAgain = false;
                while (started && !closed && step()) {
                    // Each step changes what the next one finds.
                }
                finishRound();
            } while (advanceAgain && !closed);
        } catch (RelayError refusal) {
            fail(refusal);
        } catch (RuntimeException | OutOfMemoryError fault) {
            LOG.error(
                    "client {} is disconnected after an internal error",
                    state.client().id(),
                    fault);
            fail(RelayError.from(fault));
        } finally {
            advancing = false;
            if (closed) {
                state.release();
            }
        }
    }

    private void finishRound() {
        if (closed) {
            return;
        }
        if (attachment != null) {
            attachment.flush();
            notePrimaryAnswer();
        }
        state.endRound();
        answerRenewal();
        if (read == null || !read.hasBeenSent()) {
            state.output().flush();
        }
        if (attachment != null && !closed) {
            attachment.paceReading();
        }
        boolean wanted = wantsInput();
        if (reading != wanted && !closed) {
            reading = wanted;
            peer.setReading(wanted);
        }
    }

    private boolean step() {
        if (attachment != null) {
            return attachment.step();
        }
        if (read != null || ticket != null || connectionArriving || isPaused()) {
            return false;
        }
        return switch (answerAlone()) {
            case WAIT -> false;
            case GO_ON -> true;
            case ASK_SERVER -> {
                state.beginRequest();
                yield offerToBatcher() || acquire();
            }
            case HANG_UP -> {
                onGoodbye();
                yield false;
            }
        };
    }

    private boolean offerToBatcher() {
        Sharing sharing = host.sharing();
        boolean batching = sharing.fastPath() && !sharing.wholeSessions() && !declined;
        declined = false;
        if (!batching) {
            return false;
        }
        Placement placing = placement();
        Server replica = placing == null || needsThePrimary() ? null : placing.choose(state.busySinceNanos());
        return (placing == null || replica == null) ? submit(readAtHome()) : offerOnReplicasTurn(placing, replica);
    }

    /**
     * Only the primary can fill the cache, and each server's reads are judged by its own catalog. So the server that
     * took the last read is asked first, and the other only if this one is of the other kind.
     */
    private boolean offerOnReplicasTurn(Placement placing, Server replica) {
        BatchedRead<C> offered = lastWasCacheable ? readAtHome() : null;
        if (offered != null && offered.isCacheable()) {
            return submit(offered);
        }
        replicaBatcher = batcherFor(replica, replicaBatcher);
        offered = asRead(replicaBatcher);
        lastWasCacheable = offered != null && offered.isCacheable();
        if (lastWasCacheable) {
            return submit(readAtHome());
        }
        if (offered == null || placing.awaitReplica()) {
            return offered != null;
        }
        if (submit(offered)) {
            placing.onSent();
        }
        return read != null;
    }

    private @Nullable BatchedRead<C> readAtHome() {
        Server home = host.pool().homeOf(demand);
        return home == null ? null : asRead(batcherFor(home));
    }

    private boolean submit(@Nullable BatchedRead<C> offered) {
        read = offered != null && offered.submit(events) ? offered : null;
        return read != null;
    }

    /** Null while there is one server; a reload may bring the second at any time. */
    private @Nullable Placement placement() {
        Topology topology = placement == null ? host.topology() : null;
        if (topology != null) {
            placement = topology.placementFor(state.client(), this::advance);
        }
        return placement;
    }

    private boolean isPaused() {
        return placement != null && placement.isPaused();
    }

    private void notePrimaryAnswer() {
        Placement placing = placement();
        if (placing != null) {
            placing.onPrimaryAnswer();
        }
    }

    /** The read, if any, has ended without an answer. */
    private void endRead() {
        read = null;
        if (placement != null) {
            placement.onUnanswered();
        }
    }

    private Batcher<C, M> batcherFor(Server server) {
        batcher = batcherFor(server, batcher);
        return batcher;
    }

    private Batcher<C, M> batcherFor(Server server, @Nullable Batcher<C, M> last) {
        return last != null && last.server() == server && !last.monitor().isClosed()
                ? last
                : host.batcher(loop, server, demand.login());
    }

    private boolean acquire() {
        demand.prefer(state.mode());
        Lease<C> lease = host.pool().tryAcquire(demand);
        Server home = lease == null ? host.pool().homeOf(demand) : null;
        if (lease != null) {
            events.onLease(lease);
        } else if (!started
                || home == null
                || !answerWhilePoolIsFull(batcherFor(home).monitor())) {
            state.setWaiting(true);
            ticket = host.pool().acquire(demand, events);
        }
        return true;
    }

    private void onConnectionHere(Lease<C> lease, boolean open) {
        connectionArriving = false;
        boolean cancelled = cancelOnArrival;
        cancelOnArrival = false;
        if (closed || !open) {
            lease.release();
            if (cancelled && !closed) {
                turnAway(RelayError.cancelled());
            } else if (!started && !closed) {
                acquire();
            }
        } else if (started) {
            attachment = attach(events, lease, batcherFor(lease.server()));
            attachment.begin();
            if (cancelled) {
                attachment.cancel(); // It can spare a BEGIN or SET, which to turn away would end the session.
            }
        } else {
            beforeLoginTrial();
            new LoginTrial<>(
                            lease,
                            connection -> {
                                onLoginAccepted(connection);
                                onStarted();
                            },
                            this::fail)
                    .run(state.mode());
        }
        advance();
    }

    private void turnAway(RelayError reason) {
        if (peer.sendsAhead() && factsOfNext().takenForGranted()) {
            fail(reason);
        } else {
            refuseNext(reason);
        }
    }

    private void leaveQueue() {
        if (placement != null) {
            placement.endPause();
        }
        if (ticket != null) {
            ticket.withdraw();
            ticket = null;
            state.setWaiting(false);
        }
    }

    protected final void fail(RelayError reason) {
        endWith(() -> peer.onFailed(reason));
    }

    /** Sends what is pending, closes the session, and then tells the peer why. */
    protected final void endWith(Runnable tellPeer) {
        if (!closed) {
            if (attachment != null) {
                notePrimaryAnswer();
            }
            state.output().flush();
            close();
            tellPeer.run();
        }
    }

    private void hangUp() {
        endWith(peer::onClosed);
    }

    private final class Events implements Borrower<C>, BatchedRead.Asker, Attachment.Holder {
        @Override
        public void onLease(Lease<C> lease) {
            if (ticket != null) {
                ticket = null;
                state.setWaiting(false);
            }
            connectionArriving = true;
            lease.connection().moveTo(loop, open -> onConnectionHere(lease, open));
        }

        @Override
        public void onRefused(RelayError reason) {
            if (read != null
                    && (reason.kind() == ErrorKind.DATABASE_DOWN || reason.kind() == ErrorKind.LOGIN_REFUSED)) {
                onDeclined(); // The session's own demand decides whether to wait, or to go elsewhere.
                return;
            }
            endRead();
            ticket = null;
            if (started && reason.kind() != ErrorKind.SHUTTING_DOWN && reason.kind() != ErrorKind.LOGIN_REFUSED) {
                turnAway(reason);
                advance();
            } else {
                fail(reason);
            }
        }

        @Override
        public void onAnswered() {
            read = null;
            if (placement != null) {
                placement.onAnswered();
            }
            advance();
        }

        @Override
        public void onDeclined() {
            read = null;
            declined = placement == null || !placement.onDeclined();
            advance();
        }

        @Override
        public void advance() {
            SharedSession.this.advance();
        }

        @Override
        public void onReleased() {
            attachment = null;
            Placement placing = placement();
            if (placing != null) {
                placing.onReleased();
            }
        }

        @Override
        public void onTerminate() {
            onGoodbye();
        }

        @Override
        public void onBroken(RelayError reason, boolean midRow) {
            BatchedRead<C> lost = read;
            Placement placing = placement();
            endRead();
            if (attachment != null) {
                attachment = null;
                notePrimaryAnswer();
            }
            if (lost != null && !lost.hasDelivered() && placing != null) {
                placing.retry(lost.batcher().monitor(), reason, () -> fail(reason));
            } else if (midRow) {
                hangUp(); // An error here would be read as part of the row.
            } else {
                fail(reason);
            }
        }
    }
}
