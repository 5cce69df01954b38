package sqlrelay.daemons.sharing.watch;

import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.sharing.NativeConnection;
import sqlrelay.daemons.sharing.QueryResult;
import sqlrelay.daemons.sharing.RowStream;

/** A server's one connection outside the pool. It connects when asked to run something. Confined to the event loop on which its connector connects. */
public final class MaintenanceConnection {
    private static final String NO_DATABASE = "3D000";

    private record Query(String sql, @Nullable RowStream stream, CompletableFuture<List<String[]>> rows) {}

    private final Supplier<CompletableFuture<? extends NativeConnection>> connector;
    private final String setUp;
    private final Consumer<ByteBuf> onUnasked;
    private final Consumer<RelayError> onLost;
    private final Deque<Query> unanswered = new ArrayDeque<>();
    private @Nullable NativeConnection connection;
    private boolean connecting;
    private boolean closed;
    private boolean silent;
    private long silentSinceNanos;
    private long timesHeard;

    public MaintenanceConnection(
            Supplier<CompletableFuture<? extends NativeConnection>> connector,
            String setUp,
            Consumer<ByteBuf> onUnasked,
            Consumer<RelayError> onLost) {
        this.connector = connector;
        this.setUp = setUp;
        this.onUnasked = onUnasked;
        this.onLost = onLost;
    }

    /** Runs one simple query, after those asked for earlier. Values are raw text. */
    public CompletableFuture<List<String[]>> run(String sql) {
        return run(sql, null);
    }

    CompletableFuture<Void> stream(String sql, Consumer<String[]> taker) {
        RowStream stream = new RowStream(taker);
        return run(sql, stream).thenCompose(answered -> stream.whenTaken());
    }

    private CompletableFuture<List<String[]>> run(String sql, @Nullable RowStream stream) {
        if (closed) {
            return CompletableFuture.failedFuture(outOfService());
        }
        Query query = new Query(sql, stream, new CompletableFuture<>());
        unanswered.add(query);
        if (!silent) {
            silent = true;
            restartSilence();
        }
        if (connection != null) {
            send(connection, query);
        } else if (!connecting) {
            connecting = true;
            connector.get().whenComplete(this::onConnected);
        }
        return query.rows();
    }

    public CompletableFuture<Void> close() {
        closed = true;
        NativeConnection last = connection;
        if (last != null) {
            last.disown();
        }
        fail(outOfService());
        return last == null ? CompletableFuture.completedFuture(null) : last.close();
    }

    /** For how long it has wanted something of the server and heard nothing, over any number of attempts to connect. */
    long silentNanos() {
        return silent ? System.nanoTime() - silentSinceNanos : 0;
    }

    long timesHeard() {
        return timesHeard;
    }

    void restartSilence() {
        silentSinceNanos = System.nanoTime();
    }

    /** Fails what is under way. The next query connects again. */
    void disconnect(RelayError reason) {
        if (connection != null) {
            connection.disown();
            connection.abort(reason);
        }
        fail(reason);
    }

    private void onHeard() {
        timesHeard++;
        silent = !unanswered.isEmpty();
        restartSilence();
    }

    private void onConnected(NativeConnection opened, @Nullable Throwable failure) {
        connecting = false;
        if (failure != null) {
            RelayError error = RelayError.from(failure);
            fail(error);
            if (Pulse.isSignOfLife(error)) {
                onHeard();
            }
        } else if (closed) {
            opened.close();
        } else {
            connection = opened;
            opened.own(new Events());
            opened.ask(setUp, answer -> {});
            unanswered.forEach(query -> send(opened, query));
        }
    }

    private void send(NativeConnection target, Query query) {
        Consumer<QueryResult> done = answer -> {
            unanswered.remove(query);
            RelayError error = answer.error();
            if (error == null) {
                query.rows().complete(answer.rows());
            } else {
                if (target == connection && isSpoilt(target, error)) {
                    target.disown();
                    target.close();
                    fail(error);
                }
                query.rows().completeExceptionally(error);
            }
        };
        RowStream stream = query.stream();
        if (stream == null) {
            target.ask(query.sql(), done);
        } else {
            target.stream(query.sql(), stream, done);
        }
        target.flush();
    }

    /** Later queries would all fail in an aborted transaction, or on MySQL once the connection's database was dropped. */
    private static boolean isSpoilt(NativeConnection target, RelayError error) {
        return target.isInTransaction() || error.sqlState().equals(NO_DATABASE);
    }

    private void fail(RelayError reason) {
        connection = null;
        List<Query> failed = List.copyOf(unanswered);
        unanswered.clear();
        onLost.accept(reason);
        failed.forEach(query -> query.rows().completeExceptionally(reason));
    }

    private static RelayError outOfService() {
        return new RelayError(
                ErrorKind.CONNECTION_LOST, "the database server was taken out of service", "", "Connect again.");
    }

    private final class Events implements NativeConnection.Owner {
        @Override
        public void onProgress() {
            onHeard();
        }

        @Override
        public void onUnasked(ByteBuf message) {
            onUnasked.accept(message);
        }

        @Override
        public void onLost(RelayError reason) {
            fail(reason);
        }
    }
}
