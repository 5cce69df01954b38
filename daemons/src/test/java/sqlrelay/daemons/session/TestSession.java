package sqlrelay.daemons.session;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import sqlrelay.client.ListKind;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.pool.Credentials;

/** Drives a relay's neutral session from a test's thread, as a front end would from its event loop. */
public final class TestSession implements AutoCloseable, Client.Control {
    private final EventLoop loop;
    private final Client client;
    private final Session session;

    public TestSession(RunningRelay relay) {
        this(relay, null);
    }

    public TestSession(RunningRelay relay, Credentials databaseLogin) {
        loop = relay.relay().transport().loops().next();
        client = new Client(new Client.Identity(RunningRelay.USER, "test", "local", databaseLogin), loop, this);
        session = await(
                CompletableFuture.supplyAsync(() -> relay.instance().backend().openSession(client), loop));
    }

    /** Everything that one request gave. */
    public static final class Answer implements ResultSink {
        public final List<List<Column>> columns = new ArrayList<>();
        public final List<Row> rows = new ArrayList<>();
        public final List<Completion> completions = new ArrayList<>();
        public final List<RelayError> notices = new ArrayList<>();
        public final AtomicLong rowCount = new AtomicLong();
        public final CompletableFuture<Answer> end = new CompletableFuture<>();

        /** Pauses after this many rows, and keeps none of the later ones. */
        public volatile long pauseAt = Long.MAX_VALUE;

        @Override
        public void onColumns(List<Column> described) {
            columns.add(described);
        }

        @Override
        public boolean onRow(Row row) {
            if (rowCount.get() < pauseAt) {
                rows.add(ArrayRow.copyOf(row));
            }
            return rowCount.incrementAndGet() != pauseAt;
        }

        @Override
        public void onComplete(Completion completion) {
            completions.add(completion);
        }

        @Override
        public void onNotice(String severity, RelayError notice) {
            notices.add(notice);
        }

        @Override
        public void onEnd(RelayError failure) {
            if (failure == null) {
                end.complete(this);
            } else {
                end.completeExceptionally(failure);
            }
        }

        public List<String> row(int index) {
            return IntStream.range(0, rows.get(index).size())
                    .mapToObj(rows.get(index)::text)
                    .toList();
        }

        public List<String> column(int index) {
            return rows.stream().map(row -> row.text(index)).toList();
        }

        public Completion completion() {
            return completions.get(completions.size() - 1);
        }

        public Answer await() {
            return TestSession.await(end);
        }
    }

    public Client client() {
        return client;
    }

    public Answer start(Request request, long pauseAt) {
        Answer answer = new Answer();
        answer.pauseAt = pauseAt;
        loop.execute(() -> session.execute(request, answer));
        return answer;
    }

    public Answer start(String sql) {
        return start(Request.of(sql), Long.MAX_VALUE);
    }

    public Answer run(Request request) {
        return start(request, Long.MAX_VALUE).await();
    }

    public Answer run(String sql, Value... inputs) {
        return run(Request.of(sql, List.of(inputs)));
    }

    public String text(String sql, Value... inputs) {
        return run(sql, inputs).rows.get(0).text(0);
    }

    public RelayError failure(String sql, Value... inputs) {
        return failureOf(() -> run(sql, inputs));
    }

    public static RelayError failureOf(Runnable call) {
        try {
            call.run();
        } catch (RelayError error) {
            return error;
        }
        throw new AssertionError("the call succeeded");
    }

    public Answer list(ListKind kind, String object) {
        Answer answer = new Answer();
        loop.execute(() -> session.list(new Listing(kind, null, null, object, null, List.of()), answer));
        return answer.await();
    }

    /** Makes a call on the event loop and waits for its future. */
    public <T> T call(Function<Session, CompletableFuture<T>> call) {
        return await(
                CompletableFuture.supplyAsync(() -> call.apply(session), loop).thenCompose(future -> future));
    }

    public Description describe(String sql) {
        return call(target -> target.describe(sql, List.of()));
    }

    public String get(SessionProperty property) {
        return call(target -> target.get(property));
    }

    public TransactionStatus status() {
        return call(target -> CompletableFuture.completedFuture(target.transactionStatus()));
    }

    public void resume() {
        loop.execute(session::resume);
    }

    @Override
    public void cancel() {
        loop.execute(session::cancel);
    }

    @Override
    public void disconnect(RelayError reason) {
        throw reason;
    }

    @Override
    public void close() {
        await(CompletableFuture.runAsync(session::close, loop));
    }

    private static <T> T await(CompletableFuture<T> future) {
        try {
            return future.get(30, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw RelayError.from(e);
        } catch (InterruptedException | TimeoutException e) {
            throw new AssertionError("the session did not answer", e);
        }
    }
}
