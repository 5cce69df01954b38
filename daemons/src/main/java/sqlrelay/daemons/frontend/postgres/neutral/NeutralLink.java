package sqlrelay.daemons.frontend.postgres.neutral;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.Dbase;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Settings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.Databases;
import sqlrelay.daemons.frontend.Turns;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;

/** A PostgreSQL server's side of the conversation, over a neutral session. It takes one message at a time, in order. */
public final class NeutralLink implements PgLink {
    private static final Logger LOG = LoggerFactory.getLogger(NeutralLink.class);
    private static final CompletableFuture<Void> DONE = completedFuture(null);
    private static final int READ_AHEAD_BYTES = 128 * 1024;

    /** PostgreSQL's own limit on the messages that hold only names. */
    private static final int MAX_SMALL_BYTES = 10_000;

    private final InstanceConfig config;
    private final Client client;
    private final EventLoop loop;
    private final Peer peer;
    private final PgFramer input = new PgFramer();
    private final Replies replies;
    private final Turns turns;
    private final Transactions transactions;
    private final Queries queries;
    private CompletableFuture<Void> work = DONE;
    private boolean busy;
    private boolean skipsUntilSync;
    private boolean closed;

    private NeutralLink(
            InstanceConfig config,
            Supplier<Session> sessions,
            Client client,
            int processId,
            Map<String, String> startup,
            Peer peer) {
        this.config = config;
        this.client = client;
        this.loop = client.loop();
        this.peer = peer;
        Database database = Databases.of(config);
        replies = new Replies(peer);
        SessionSettings settings = new SessionSettings(client, database, replies);
        Map<String, String> reported = settings.start(startup);
        turns = new Turns(sessions, loop, database.rules(), (severity, notice) -> {
            replies.notice(severity, notice);
            replies.flush();
        });
        Portals portals = new Portals(turns);
        transactions = new Transactions(turns, portals, replies);
        Map<String, String> constants = Map.of(
                "current_database",
                config.id(),
                "pg_backend_pid",
                Integer.toString(processId),
                "pg_advisory_unlock_all",
                "");
        Commands commands = new Commands(database, turns, transactions, portals, settings, constants);
        queries =
                new Queries(database, config.dbase() == Dbase.ROUTER, turns, commands, portals, transactions, replies);
        later(() -> peer.onStarted(reported));
    }

    /** Links to the sessions that this function opens. Opening one throws if the client can't be served. */
    public static Source over(Function<Client, Session> sessions, InstanceConfig config) {
        return (client, processId, startup, peer) ->
                new NeutralLink(config, () -> sessions.apply(client), client, processId, startup, peer);
    }

    @Override
    public void receive(ByteBuf bytes) {
        if (closed) {
            bytes.release();
            return;
        }
        input.add(bytes);
        proceed();
    }

    @Override
    public void onPeerWritable() {
        turns.onProgress();
        proceed();
    }

    @Override
    public void cancel() {
        if (!work.isDone()) {
            turns.cancel();
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            turns.close();
            // Later, because a write that finds the socket dead closes the link from within its own work.
            loop.execute(() -> {
                input.release();
                replies.release();
            });
        }
    }

    private void proceed() {
        try {
            while (!busy && !closed && replies.hasRoom() && isReady()) {
                busy = true;
                work = take();
                if (work.isDone() && !work.isCompletedExceptionally()) {
                    busy = false;
                } else {
                    work.whenComplete(this::onTaken);
                }
            }
            if (!closed) {
                input.trim();
                peer.setReading(input.bytes().readableBytes() < READ_AHEAD_BYTES || (!busy && peer.isWritable()));
                if (!busy) {
                    replies.flush();
                }
            }
        } catch (RelayError fatal) {
            fail(fatal);
        }
    }

    private void onTaken(@Nullable Void done, @Nullable Throwable failure) {
        later(() -> {
            if (failure == null) {
                busy = false;
                proceed();
            } else {
                fail(RelayError.from(failure));
            }
        });
    }

    /**
     * Whether the next message is here, with as much of the one behind it as decides what to do. Waiting for that is
     * safe: a client gets no reply until it sends Sync or Flush.
     */
    private boolean isReady() {
        if (!input.hasHeader()) {
            return false;
        }
        int size = input.size();
        checkSize(input.type(), size);
        int beyond = input.bytes().readableBytes() - size;
        return switch (input.type()) {
            case PgProtocol.PARSE, PgProtocol.EXECUTE -> beyond > 0;
            case PgProtocol.DESCRIBE -> beyond > 0 && (nextType() != PgProtocol.EXECUTE || hasNextExecute(beyond));
            default -> beyond >= 0;
        };
    }

    private boolean hasNextExecute(int available) {
        if (available < PgProtocol.HEADER) {
            return false;
        }
        long size = 1 + input.bytes().getUnsignedInt(nextIndex() + 1);
        checkSize(PgProtocol.EXECUTE, size);
        return available >= size;
    }

    private void checkSize(byte type, long size) {
        long limit =
                switch (type) {
                    case PgProtocol.QUERY, PgProtocol.PARSE -> config.get(Settings.MAX_QUERY_SIZE);
                    case PgProtocol.BIND, PgProtocol.COPY_DATA, PgProtocol.FUNCTION_CALL ->
                        config.get(Settings.MAX_LOB_BIND_VALUE_SIZE);
                    case PgProtocol.DESCRIBE,
                            PgProtocol.EXECUTE,
                            PgProtocol.CLOSE,
                            PgProtocol.SYNC,
                            PgProtocol.FLUSH,
                            PgProtocol.TERMINATE,
                            PgProtocol.COPY_DONE,
                            PgProtocol.COPY_FAIL -> 0;
                    default -> throw Errors.violation("invalid frontend message type " + (type & 0xff));
                };
        if (size > limit + MAX_SMALL_BYTES) {
            throw limit == 0
                    ? Errors.violation("invalid message length")
                    : new RelayError(
                            ErrorKind.LIMIT_EXCEEDED,
                            "a message of %d bytes is over the limit of %d".formatted(size, limit),
                            "",
                            "Send less at once, or raise maxquerysize or maxlobbindvaluesize.");
        }
    }

    /** Consumes a message and does its work, reporting errors. The future fails only if the session can't go on. */
    private CompletableFuture<Void> take() {
        byte type = input.type();
        if (type == PgProtocol.TERMINATE) {
            replies.flush();
            close();
            peer.onClosed();
            return DONE;
        }
        if (skipsUntilSync && type != PgProtocol.SYNC) {
            input.skip();
            return DONE;
        }
        if (type == PgProtocol.EXECUTE) {
            client.setActivity(Client.Activity.ACTIVE, System.nanoTime());
        }
        boolean endsWithReady = type == PgProtocol.SYNC || type == PgProtocol.QUERY || type == PgProtocol.FUNCTION_CALL;
        CompletableFuture<Void> dispatched = DONE.thenCompose(now -> dispatch(type));
        if (type != PgProtocol.EXECUTE) {
            input.skip();
        }
        if (!endsWithReady) {
            return dispatched.exceptionallyCompose(failure -> {
                skipsUntilSync = true;
                return report(failure);
            });
        }
        return dispatched
                .thenCompose(done -> transactions.onSync())
                .exceptionallyCompose(this::report)
                .thenRun(() -> {
                    skipsUntilSync = false;
                    turns.clearCancel();
                    // The session does not see the statements that the relay answers, nor the reading of a portal.
                    client.setActivity(
                            transactions.isOpen() ? Client.Activity.IDLE_IN_TRANSACTION : Client.Activity.IDLE,
                            System.nanoTime());
                    PgWriter.ready(replies.out(), transactions.status());
                    replies.flush();
                });
    }

    private CompletableFuture<Void> dispatch(byte type) {
        PgReader message = new PgReader(input.bytes());
        return switch (type) {
            case PgProtocol.QUERY -> queries.onQuery(message);
            case PgProtocol.PARSE -> queries.onParse(message, nextType());
            case PgProtocol.BIND -> queries.onBind(message, input.bytes());
            case PgProtocol.DESCRIBE ->
                queries.onDescribe(
                        message,
                        nextType() == PgProtocol.EXECUTE
                                ? Utf8View.toText(new PgReader(input.bytes(), nextIndex()).string())
                                : null);
            case PgProtocol.EXECUTE -> {
                byte next = nextType();
                input.skip(); // First, so that a look ahead starts behind it.
                yield queries.onExecute(message, next, input);
            }
            case PgProtocol.CLOSE -> queries.onClose(message);
            case PgProtocol.FUNCTION_CALL ->
                throw Errors.unsupported("function calls and large objects need PostgreSQL", "");
            case PgProtocol.FLUSH -> DONE.thenRun(replies::flush);
            default -> DONE;
        };
    }

    private CompletableFuture<Void> report(Throwable failure) {
        RelayError error = RelayError.from(failure);
        if (error.kind() == ErrorKind.CONNECTION_LOST || error.kind() == ErrorKind.INTERNAL) {
            throw error;
        }
        PgErrors.write(replies.out(), PgErrors.ERROR, error);
        turns.clearCancel();
        return transactions.onError();
    }

    private void fail(RelayError reason) {
        if (reason.kind() == ErrorKind.INTERNAL) {
            LOG.error("a session is closed after an internal error", reason);
        }
        replies.flush();
        close();
        peer.onFailed(reason);
    }

    private int nextIndex() {
        return input.bytes().readerIndex() + input.size();
    }

    private byte nextType() {
        return input.bytes().getByte(nextIndex());
    }

    private void later(Runnable task) {
        loop.execute(() -> {
            if (!closed) {
                task.run();
            }
        });
    }
}
