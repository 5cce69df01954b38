package sqlrelay.daemons.backend.jdbc;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Fingerprint;
import sqlrelay.daemons.backend.jdbc.engine.Metadata;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.session.Batch;
import sqlrelay.daemons.session.Batches;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.session.StatementObserver;
import sqlrelay.daemons.session.TransactionStatus;

/** The neutral session over JDBC: it makes blocking operations of its calls, and counts the statements. */
final class JdbcSession implements Session {
    /** As many of a batch's requests go to a worker thread at once. */
    private static final int BATCH_REQUESTS = 512;

    private final Client client;
    private final Tenancy tenancy;
    private final Database database;
    private final Dispatcher dispatcher;
    private final StatementObserver observer;

    // The latest statement.
    private @Nullable String fingerprinted;
    private String fingerprint = "";
    private long statementStartNanos;

    JdbcSession(Client client, Tenancy tenancy, Database database, Dispatcher dispatcher, StatementObserver observer) {
        this.client = client;
        this.tenancy = tenancy;
        this.database = database;
        this.dispatcher = dispatcher;
        this.observer = observer;
    }

    Dispatcher dispatcher() {
        return dispatcher;
    }

    @Override
    public void execute(Request request, ResultSink sink) {
        beginStatement(request, System.nanoTime());
        startStatements(results -> tenancy.execute(request, results), new Delivery(client, sink), sink);
    }

    @Override
    public void executeBatch(Batch batch) {
        List<Request> requests = new ArrayList<>();
        for (Request next = batch.current();
                next != null && requests.size() < BATCH_REQUESTS;
                next = batch.ahead(requests.size())) {
            requests.add(next);
        }
        Delivery delivery = new Delivery(client, batch);
        beginStatement(batch.current(), System.nanoTime());
        startStatements(results -> runBatch(requests, batch, delivery), delivery, batch);
    }

    /** On the worker thread. It soon stops taking requests, so that {@code querytimeout} holds for each. */
    private void runBatch(List<Request> requests, Batch batch, Delivery delivery) throws SQLException {
        long start = System.nanoTime();
        tenancy.execute(requests.get(0), delivery);
        for (Request request : requests.subList(1, requests.size())) {
            long now = System.nanoTime();
            if (now - start >= Batches.PATIENCE_NANOS) {
                return;
            }
            delivery.interpose(() -> {
                observer.onStatement(client, fingerprint, now - statementStartNanos, false, false);
                beginStatement(request, now);
                batch.onNext();
            });
            tenancy.execute(request, delivery);
        }
    }

    private void beginStatement(Request request, long nowNanos) {
        if (!request.sql().equals(fingerprinted)) {
            fingerprint = Fingerprint.of(request.sql(), database.rules());
            fingerprinted = SqlText.isWorthKeeping(request.sql()) ? request.sql() : null;
        }
        statementStartNanos = nowNanos;
        client.setStatement(fingerprint);
    }

    private void startStatements(Dispatcher.Action statements, Delivery delivery, ResultSink sink) {
        dispatcher.start(new Operation<>(Dispatcher.action(statements), delivery, (none, failure) -> {
            observer.onStatement(
                    client,
                    fingerprint,
                    System.nanoTime() - statementStartNanos,
                    failure != null,
                    transactionStatus() == TransactionStatus.IDLE);
            sink.onEnd(failure);
        }));
    }

    @Override
    public void list(Listing listing, ResultSink sink) {
        dispatcher.start(new Operation<>(
                Dispatcher.action(results -> Metadata.list(tenancy.engine(), listing, results)),
                new Delivery(client, sink),
                (none, failure) -> sink.onEnd(failure)));
    }

    @Override
    public CompletableFuture<Description> describe(String sql, List<ValueType> parameterTypes) {
        return dispatcher.submit(results -> tenancy.describe(sql, parameterTypes));
    }

    @Override
    public CompletableFuture<BulkLoad> load(String quotedTable, List<String> quotedColumns) {
        return dispatcher.submit(results -> new JdbcLoad(dispatcher, tenancy.load(quotedTable, quotedColumns)));
    }

    @Override
    public CompletableFuture<Void> begin() {
        return control("begin", transactionStatus() == TransactionStatus.IDLE);
    }

    @Override
    public CompletableFuture<Void> commit() {
        return control("commit", transactionStatus() != TransactionStatus.IDLE);
    }

    @Override
    public CompletableFuture<Void> rollback() {
        return control("rollback", transactionStatus() != TransactionStatus.IDLE);
    }

    private CompletableFuture<Void> control(String sql, boolean isNeeded) {
        return isNeeded ? dispatcher.perform(results -> tenancy.execute(Request.of(sql), results)) : dispatcher.skip();
    }

    @Override
    public CompletableFuture<String> get(SessionProperty property) {
        return dispatcher.submit(results -> Metadata.get(tenancy.engine(), property, tenancy.client()));
    }

    @Override
    public CompletableFuture<Void> set(SessionProperty property, String value) {
        return dispatcher.perform(results -> Metadata.set(tenancy.engine(), property, value, tenancy.client()));
    }

    @Override
    public TransactionStatus transactionStatus() {
        return dispatcher.status();
    }

    @Override
    public void resume() {
        dispatcher.resume();
    }

    @Override
    public void cancel() {
        dispatcher.cancel();
    }

    @Override
    public void close() {
        dispatcher.close();
    }
}
