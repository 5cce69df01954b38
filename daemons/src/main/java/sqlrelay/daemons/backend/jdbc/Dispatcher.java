package sqlrelay.daemons.backend.jdbc;

import io.netty.channel.EventLoop;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.jdbc.engine.Results;
import sqlrelay.daemons.database.DriverTargets;
import sqlrelay.daemons.pool.Borrower;
import sqlrelay.daemons.pool.Demand;
import sqlrelay.daemons.pool.Lease;
import sqlrelay.daemons.pool.Pool;
import sqlrelay.daemons.pool.Ticket;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Client.Activity;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.TransactionStatus;

/** On a client's event loop, takes each of its operations through the pool to a worker thread and back, or cancels it. */
final class Dispatcher implements Borrower<JdbcConnection> {
    /** A cancel can reach the server just before its statement does, so it is repeated. */
    private static final long CANCEL_REPEAT_MILLIS = 50;

    private static final ResultSink NO_RESULTS = ResultSink.dropping(failure -> {});

    private enum State {
        IDLE,
        /** For a connection, or for a paused pool to resume. */
        WAITING,
        /** A worker thread has the operation and the tenancy. */
        WORKING,
        DELIVERING
    }

    private final Client client;
    private final EventLoop loop;
    private final Tenancy tenancy;
    private final Pool<JdbcConnection> pool;
    private final Demand demand;
    private final Executor workers;

    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private State state = State.IDLE;
    private TransactionStatus status = TransactionStatus.IDLE;
    private @Nullable Operation<?> current;
    private @Nullable Ticket<JdbcConnection> ticket;
    private @Nullable Future<?> timer;
    private @Nullable RelayError lost;
    private boolean closed;
    private Runnable afterTransaction = () -> {};

    Dispatcher(Client client, Tenancy tenancy, Pool<JdbcConnection> pool, Executor workers) {
        this.client = client;
        this.loop = client.loop();
        this.tenancy = tenancy;
        this.pool = pool;
        this.workers = workers;
        demand = new Demand(loop, client.identity().databaseLogin());
    }

    TransactionStatus status() {
        return status;
    }

    /** For an operation with nothing to do, which fails only if the connection was lost. */
    CompletableFuture<Void> skip() {
        return answer(lost);
    }

    /** A future that needs no connection. It is completed later, like any other. */
    <T> CompletableFuture<T> answer(@Nullable RelayError failure) {
        CompletableFuture<T> future = new CompletableFuture<>();
        loop.execute(() -> {
            if (!closed) {
                complete(future, null, failure);
            }
        });
        return future;
    }

    private static <T> void complete(CompletableFuture<T> future, @Nullable T value, @Nullable RelayError failure) {
        if (failure == null) {
            future.complete(value);
        } else {
            future.completeExceptionally(failure);
        }
    }

    interface Action {
        void run(Results results) throws SQLException;
    }

    static Operation.Work<Void> action(Action action) {
        return results -> {
            action.run(results);
            return null;
        };
    }

    CompletableFuture<Void> perform(Action action) {
        return submit(action(action));
    }

    <T> CompletableFuture<T> submit(Operation.Work<T> work) {
        CompletableFuture<T> future = new CompletableFuture<>();
        start(new Operation<>(
                work, new Delivery(client, NO_RESULTS), (value, failure) -> complete(future, value, failure)));
        return future;
    }

    void start(Operation<?> operation) {
        if (closed) {
            return;
        }
        if (state != State.IDLE) {
            throw new IllegalStateException("the session's last operation has not ended");
        }
        current = operation;
        if (lost == null) {
            acquire(operation);
        } else {
            refuse(lost);
        }
    }

    private void acquire(Operation<?> operation) {
        state = State.WAITING;
        Lease<JdbcConnection> held = tenancy.lease();
        Lease<JdbcConnection> free = held == null ? pool.tryAcquire(demand) : null;
        if (free != null) {
            onLease(free);
        } else if (held != null && held.unpark(() -> loop.execute(() -> onPoolResumed(operation)))) {
            work(operation, held);
        } else {
            client.setActivity(Activity.WAITING, System.nanoTime());
            ticket = held == null ? pool.acquire(demand, this) : null;
        }
    }

    private void onPoolResumed(Operation<?> operation) {
        if (current == operation && state == State.WAITING && !closed) {
            acquire(operation);
        }
    }

    @Override
    public void onLease(Lease<JdbcConnection> lease) {
        ticket = null;
        tenancy.attach(lease);
        work(Objects.requireNonNull(current), lease);
    }

    @Override
    public void onRefused(RelayError reason) {
        ticket = null;
        refuse(reason);
    }

    private void work(Operation<?> operation, Lease<JdbcConnection> lease) {
        state = State.WORKING;
        client.setActivity(Activity.ACTIVE, System.nanoTime());
        Duration limit = DriverTargets.duration(lease.server().config().connectString(), "querytimeout");
        if (!limit.isZero()) {
            startTimer(operation, limit);
        }
        workers.execute(() -> {
            boolean usable = tenancy.checkConnection();
            if (usable) {
                operation.perform(tenancy);
            }
            loop.execute(() -> onWorkerDone(operation, usable));
        });
    }

    private void startTimer(Operation<?> operation, Duration limit) {
        Runnable onTimeout = () -> {
            if (operation.delivery().isPaused()) {
                startTimer(operation, limit); // The time is the client's, not the database's.
            } else {
                cancel(new RelayError(
                        ErrorKind.CANCELLED,
                        "the statement ran for longer than querytimeout, " + limit.toSeconds() + " s"));
            }
        };
        timer = loop.schedule(onTimeout, limit.toNanos(), TimeUnit.NANOSECONDS);
    }

    private void onWorkerDone(Operation<?> operation, boolean ran) {
        stopTimer();
        state = State.DELIVERING;
        RelayError cancellation = operation.delivery().cancellation();
        if (closed) {
            endTenancy();
        } else if (ran) {
            deliver(operation);
        } else if (cancellation != null) {
            refuse(cancellation);
        } else {
            acquire(operation);
        }
    }

    /** Ends the current operation without running it. */
    private void refuse(RelayError reason) {
        Operation<?> operation = Objects.requireNonNull(current);
        state = State.DELIVERING;
        operation.fail(reason);
        loop.execute(() -> deliver(operation));
    }

    private void deliver(Operation<?> operation) {
        operation.delivery().finish(() -> {
            RelayError failure = operation.failure();
            if (failure != null && failure.kind() == ErrorKind.CONNECTION_LOST) {
                lost = failure;
            }
            state = State.IDLE;
            current = null;
            if (lost == null) {
                status = tenancy.inTransaction() ? TransactionStatus.OPEN : TransactionStatus.IDLE;
            }
            client.setPinReason(tenancy.pinReason());
            client.setActivity(
                    tenancy.inTransaction() ? Activity.IDLE_IN_TRANSACTION : Activity.IDLE, System.nanoTime());
            if (!tenancy.inTransaction()) {
                afterTransaction.run();
            }
            operation.report();
        });
    }

    void resume() {
        if (current != null) {
            current.delivery().resume();
        }
    }

    void cancel() {
        if (!closed) {
            cancel(RelayError.cancelled());
        }
    }

    private void cancel(RelayError reason) {
        Operation<?> operation = current;
        if (operation == null || operation.delivery().cancellation() != null) {
            return;
        }
        switch (state) {
            case WAITING -> {
                if (ticket != null) {
                    ticket.withdraw();
                    ticket = null;
                }
                refuse(reason);
            }
            case WORKING -> {
                stopTimer();
                operation.delivery().cancel(reason);
                interrupt(operation);
            }
            case IDLE, DELIVERING -> {}
        }
    }

    private void interrupt(Operation<?> operation) {
        if (current == operation && state == State.WORKING) {
            CompletableFuture.runAsync(operation::interrupt, workers)
                    .thenRun(() ->
                            loop.schedule(() -> interrupt(operation), CANCEL_REPEAT_MILLIS, TimeUnit.MILLISECONDS));
        }
    }

    private void stopTimer() {
        if (timer != null) {
            timer.cancel(false);
            timer = null;
        }
    }

    void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (current != null) {
            current.delivery().abandon();
        }
        cancel(new RelayError(ErrorKind.CANCELLED, "the client has left"));
        if (state != State.WORKING) {
            endTenancy();
        }
    }

    /** The task runs whenever nothing that was sent can be committed any more; for the last time, on any thread. */
    void afterEachTransaction(Runnable task) {
        afterTransaction = task;
        ended.thenRun(task);
    }

    /** Completes once it is closed, and its last statement and transaction are over. */
    CompletableFuture<Void> ended() {
        return ended;
    }

    private void endTenancy() {
        if (tenancy.lease() == null) {
            ended.complete(null);
        } else {
            CompletableFuture.runAsync(tenancy::end, workers).whenComplete((done, failure) -> ended.complete(null));
        }
    }
}
