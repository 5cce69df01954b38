package sqlrelay.daemons.backend.postgres.session;

import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.fast.Batcher;
import sqlrelay.daemons.backend.postgres.fast.FastRead;
import sqlrelay.daemons.backend.postgres.state.ClientOutput;
import sqlrelay.daemons.backend.postgres.state.Inbox;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pool.Borrower;
import sqlrelay.daemons.pool.Demand;
import sqlrelay.daemons.pool.Lease;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.pool.Ticket;
import sqlrelay.daemons.session.Client;

/**
 * One client's PostgreSQL session, spread over whichever connections serve it.
 *
 * <pre>
 * STARTING -> IDLE -> READING  (a proven read, with the batcher)   -> IDLE
 *                  -> WAITING  -> ATTACHED (a connection of its own) -> IDLE
 * </pre>
 *
 * Every event ends in {@link #advance}, which does all that can be done and then writes once in each direction.
 */
public final class PgSession implements PgLink {
    private static final Logger LOG = LoggerFactory.getLogger(PgSession.class);

    /** The client's socket is not read while this much of its input is waiting for its turn. */
    private static final int MOST_WAITING_INPUT = 128 << 10;

    private final SessionHost host;
    private final Peer peer;
    private final EventLoop loop;
    private final SessionState state;
    private final PgFramer input;
    private final Demand demand;
    private final Unattached unattached;
    private final Events events = new Events();
    private @Nullable Batcher batcher;
    private @Nullable FastRead read;
    private @Nullable Ticket<PgConnection> ticket;
    private @Nullable Attachment attachment;
    private boolean started;
    private boolean connectionArriving;
    private boolean cancelOnArrival;
    private boolean declined;
    private boolean advancing;
    private boolean advanceAgain;
    private boolean reading = true;
    private boolean closed;

    public PgSession(SessionHost host, Client client, int processId, Map<String, String> startup, Peer peer) {
        this.host = host;
        this.peer = peer;
        this.loop = client.loop();
        Inbox inbox = new Inbox(loop, this::advance, this::fail);
        this.state = new SessionState(client, processId, host.observer(), new ClientOutput(peer), inbox);
        this.input = state.input();
        this.demand = new Demand(loop, client.identity().databaseLogin());
        this.unattached = new Unattached(state);
        loop.execute(() -> start(startup));
    }

    static RelayError cancelled() {
        return new RelayError(ErrorKind.CANCELLED, "canceling statement due to user request");
    }

    @Override
    public void receive(ByteBuf bytes) {
        if (closed) {
            bytes.release();
        } else {
            input.add(bytes);
            advance();
        }
    }

    @Override
    public void onPeerWritable() {
        if (read != null) {
            read.onClientWritable();
        }
        advance();
    }

    @Override
    public void cancel() {
        if (closed || !started) {
            return;
        }
        if (read != null) {
            read.cancel(cancelled());
        } else if (attachment != null) {
            attachment.cancel();
        } else if (ticket != null) {
            leaveQueue();
            unattached.refuse(cancelled());
        } else {
            cancelOnArrival = connectionArriving;
        }
        advance();
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        leaveQueue();
        if (read != null) {
            read.withdraw();
        }
        if (attachment != null) {
            attachment.abandon();
        }
        state.inbox().settle(Set.of());
        state.output().close();
        if (!advancing) {
            input.release();
        }
    }

    private void start(Map<String, String> startup) {
        try {
            state.start(Logins.settingsOf(startup));
        } catch (RelayError refusal) {
            fail(refusal);
            return;
        }
        Map<String, String> report = host.logins().reportFor(demand.login(), state.startup());
        if (report != null) {
            onStarted(report);
        } else if (!closed) {
            acquire();
        }
    }

    private void onStarted(Map<String, String> report) {
        if (!closed) {
            started = true;
            state.setReported(report);
            peer.onStarted(report);
            advance();
        }
    }

    private void advance() {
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
                input.release();
            }
        }
    }

    private void finishRound() {
        if (closed) {
            return;
        }
        if (attachment != null) {
            attachment.flush();
        }
        input.trim();
        state.deliverNotificationsIfIdle();
        if (read == null || !read.hasBeenSent()) {
            state.output().flush();
        }
        if (attachment != null && !closed) {
            attachment.paceReading();
        }
        boolean wanted = input.bytes().readableBytes() < MOST_WAITING_INPUT
                || (input.hasHeader() && !host.sharing().limits().isReady(input));
        if (reading != wanted && !closed) {
            reading = wanted;
            peer.setReading(wanted);
        }
    }

    private boolean step() {
        MessageLimits limits = host.sharing().limits();
        if (attachment != null) {
            return attachment.step(limits);
        }
        if (read != null || ticket != null || connectionArriving) {
            return false;
        }
        if (input.isInPieces()) {
            input.movePiece(null);
            return !input.isInPieces();
        }
        if (!limits.isReady(input) || !state.output().isWritable()) {
            return false;
        }
        if (input.type() == PgProtocol.TERMINATE) {
            events.onTerminate();
            return false;
        }
        if (unattached.answer()) {
            return true;
        }
        state.beginRequest();
        return offerToBatcher() || acquire();
    }

    private boolean offerToBatcher() {
        Sharing sharing = host.sharing();
        Server server = sharing.fastPath() && !sharing.wholeSessions() && !declined
                ? host.pool().homeOf(demand)
                : null;
        declined = false;
        read = server == null ? null : batcherFor(server).offer(state, events);
        return read != null;
    }

    private Batcher batcherFor(Server server) {
        if (batcher == null || batcher.server() != server || batcher.monitor().isClosed()) {
            batcher = host.batcher(loop, server, demand.login());
        }
        return batcher;
    }

    private boolean acquire() {
        demand.prefer(state.mode());
        Lease<PgConnection> lease = host.pool().tryAcquire(demand);
        Server home = lease == null ? host.pool().homeOf(demand) : null;
        if (lease != null) {
            events.onLease(lease);
        } else if (!started
                || home == null
                || !unattached.answerKnownParse(batcherFor(home).knownStatements())) {
            state.setWaiting(true);
            ticket = host.pool().acquire(demand, events);
        }
        return true;
    }

    private void onConnectionHere(Lease<PgConnection> lease, boolean open) {
        connectionArriving = false;
        if (closed || !open || cancelOnArrival) {
            lease.release();
            if (cancelOnArrival && !closed) {
                cancelOnArrival = false;
                unattached.refuse(cancelled());
            } else if (!started && !closed) {
                acquire();
            }
        } else if (started) {
            attachment = new Attachment(events, state, lease, batcherFor(lease.server()), host.sharing());
            attachment.begin();
        } else {
            new LoginTrial(
                            lease,
                            report -> {
                                host.logins().remember(demand.login(), state.startup(), report);
                                onStarted(report);
                            },
                            this::fail)
                    .run(state.mode());
        }
        advance();
    }

    private void leaveQueue() {
        if (ticket != null) {
            ticket.withdraw();
            ticket = null;
            state.setWaiting(false);
        }
    }

    private void fail(RelayError reason) {
        if (!closed) {
            state.output().flush();
            close();
            peer.onFailed(reason);
        }
    }

    private void hangUp() {
        if (!closed) {
            state.output().flush();
            close();
            peer.onClosed();
        }
    }

    private final class Events implements Borrower<PgConnection>, FastRead.Asker, Attachment.Holder {
        @Override
        public void onLease(Lease<PgConnection> lease) {
            if (ticket != null) {
                ticket = null;
                state.setWaiting(false);
            }
            connectionArriving = true;
            lease.connection().moveTo(loop, open -> onConnectionHere(lease, open));
        }

        @Override
        public void onRefused(RelayError reason) {
            read = null;
            ticket = null;
            if (started && reason.kind() != ErrorKind.SHUTTING_DOWN && reason.kind() != ErrorKind.LOGIN_REFUSED) {
                unattached.refuse(reason);
                advance();
            } else {
                fail(reason);
            }
        }

        @Override
        public void onAnswered() {
            read = null;
            advance();
        }

        @Override
        public void onDeclined() {
            read = null;
            declined = true;
            advance();
        }

        @Override
        public void advance() {
            PgSession.this.advance();
        }

        @Override
        public void onReleased() {
            attachment = null;
        }

        @Override
        public void onTerminate() {
            hangUp();
        }

        @Override
        public void onBroken(RelayError reason, boolean midRow) {
            read = null;
            attachment = null;
            if (midRow) {
                hangUp(); // An error here would be read as part of the row.
            } else {
                fail(reason);
            }
        }
    }
}
