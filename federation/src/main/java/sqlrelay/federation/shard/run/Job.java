package sqlrelay.federation.shard.run;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.commit.SessionQueries;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Route;
import sqlrelay.daemons.route.Statement;
import sqlrelay.daemons.session.Link;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.federation.shard.cluster.Cluster;
import sqlrelay.federation.shard.cluster.Transaction;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Sql;
import sqlrelay.federation.shard.sql.Tokens;

/**
 * A statement that takes several steps. They are written in order on a worker thread, which hands each to the client's
 * event loop and waits for it there. A step that fails throws, once all that it started has ended.
 */
public final class Job {
    /** How the statement is to be ended, on the event loop. */
    interface Ending extends Consumer<Statement> {}

    /** A shard's own error, which the client is to get with all its fields. */
    private static final class Failed extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final transient Outcome outcome;

        Failed(Outcome outcome) {
            super(outcome.error());
            this.outcome = outcome;
        }
    }

    private static final ResultSink DROPPED = ResultSink.dropping(failure -> {});

    final Cluster cluster;
    final Transaction transaction;
    final Statement statement;
    final SessionObjects objects;
    final Link.Reading reading;
    final String sql;
    final Printing printing = new Printing(this);

    /** The shards that have ended a {@link #run} or {@link #pull} since this was cleared. On the event loop. */
    final Set<Integer> answered = new HashSet<>();

    private final EventLoop loop;
    private final int parameterCount;
    private final List<RowFile> files = new ArrayList<>();
    private final CompletableFuture<RelayError> stop = new CompletableFuture<>();
    private final CompletableFuture<Void> departure = new CompletableFuture<>();

    private boolean isOver;
    private boolean isForwarded;
    private boolean hasGathered;

    public Job(Cluster cluster, Route route, Transaction transaction, SessionObjects objects, Statement statement) {
        this.cluster = cluster;
        this.transaction = transaction;
        this.objects = objects;
        this.statement = statement;
        loop = route.client().loop();
        reading = route.reading();
        sql = statement.sql();
        parameterCount = statement.parameterCount();
    }

    public void start() {
        cluster.workers().execute(() -> {
            Ending ending = work();
            loop.execute(() -> {
                isOver = true;
                cluster.count(isForwarded ? Cluster.Count.KEYED : Cluster.Count.SPANNING);
                if (hasGathered) {
                    cluster.count(Cluster.Count.GATHERED);
                }
                ending.accept(statement);
            });
        });
    }

    /** Makes the next step fail with this reason. On the event loop. */
    public void stop(RelayError reason) {
        stop.complete(reason);
    }

    /** The client has left, so what is waited for may never end. */
    public void abandon() {
        departure.complete(null);
        stop(left());
    }

    /** Also cancels what runs on the shards, unless the job is over. On the event loop. */
    void cancel(RelayError reason) {
        if (!isOver) {
            stop(reason);
            cluster.all().forEach(shard -> transaction.member(shard).cancel());
        }
    }

    EventLoop loop() {
        return loop;
    }

    /** Completes on the event loop. */
    CompletableFuture<RelayError> stopped() {
        return stop;
    }

    /** Completes on the event loop. */
    CompletableFuture<Void> departed() {
        return departure;
    }

    /** A whole statement keeps its comments, and so stays the client's own text. */
    String textOf(Span text) {
        return text.equals(text.tokens().whole()) ? text.tokens().sql() : text.text();
    }

    boolean hasParameters() {
        return parameterCount > 0;
    }

    void noteGathering() {
        hasGathered = true;
    }

    Span tokens(String text) {
        return Tokens.of(text, reading.rules());
    }

    /** One that lasts as long as the job. */
    RowFile newFile() {
        RowFile file = new RowFile();
        files.add(file);
        return file;
    }

    <T> T await(Supplier<CompletableFuture<T>> step) {
        return waitFor(CompletableFuture.supplyAsync(
                        () -> {
                            if (stop.isDone()) {
                                throw stop.join();
                            }
                            return step.get();
                        },
                        loop)
                .thenCompose(Function.identity()));
    }

    /** Also after a cancel. */
    <T> T waitFor(CompletableFuture<T> future) {
        try {
            CompletableFuture.anyOf(future, departure).get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Failed failed ? failed : RelayError.from(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RelayError(ErrorKind.SHUTTING_DOWN, "the relay is stopping");
        }
        if (departure.isDone()) {
            throw left();
        }
        return future.join();
    }

    private static RelayError left() {
        return new RelayError(ErrorKind.CANCELLED, "the client has left");
    }

    <T> T onLoop(Supplier<T> step) {
        return await(() -> CompletableFuture.completedFuture(step.get()));
    }

    void doOnLoop(Runnable step) {
        await(() -> {
            step.run();
            return Steps.done();
        });
    }

    /** Readies these shards for a step. */
    void enter(List<Integer> shards) {
        await(() -> transaction.enterWithSnapshots(shards));
    }

    /** Readies the first shard for a question that reads no rows of the client's tables. */
    void consult() {
        await(() -> transaction.consult(0));
    }

    /** Readies these shards for a step that writes these tables. */
    void enterToWrite(List<Integer> shards, Set<Long> tables) {
        await(() -> transaction.enterToWrite(shards, tables));
    }

    /** Ends the statement with one shard's answer to this SQL. */
    Ending leaveTo(int shard, String text, boolean mayWrite, Set<Long> tables) {
        if (mayWrite) {
            enterToWrite(List.of(shard), tables);
        } else {
            enter(List.of(shard));
        }
        if (text.equals(sql)) {
            isForwarded = true;
            return ended -> ended.forward(transaction.member(shard));
        }
        Outcome outcome = run(shard, text, Statement.Rows.SHOW);
        return ended -> ended.finish(outcome);
    }

    Outcome runOnFirst() {
        enter(List.of(0));
        return run(0, sql, Statement.Rows.SHOW);
    }

    /** Whether a shard, in a transaction, takes this query on its own. */
    boolean isValid(int shard, String query) {
        Bound bound = bind("EXPLAIN (COSTS OFF) " + query);
        query(shard, "SAVEPOINT sqlrelay_try");
        Outcome outcome = await(() -> statement.read(transaction.member(shard), bound.sql, bound.parameters, DROPPED));
        query(shard, "ROLLBACK TO sqlrelay_try; RELEASE sqlrelay_try");
        return !outcome.failed();
    }

    /** The relay's own SQL, with few rows. */
    List<String[]> query(int shard, String text) {
        Outcome outcome = await(() -> transaction.member(shard).query(text));
        return checked(outcome, false).rows().stream()
                .map(SessionQueries::rawTexts)
                .toList();
    }

    Outcome run(int shard, String text, Statement.Rows rows) {
        return run(List.of(shard), any -> text, rows).get(0);
    }

    /** Runs SQL with the client's values on these shards at once. If one fails, the others are cancelled. */
    List<Outcome> run(List<Integer> shards, Function<Integer, String> texts, Statement.Rows rows) {
        List<Bound> bound =
                shards.stream().map(shard -> bind(texts.apply(shard))).toList();
        List<Outcome> failures = new ArrayList<>();
        List<Outcome> outcomes = await(() -> {
            List<CompletableFuture<Outcome>> runs = new ArrayList<>();
            for (int index = 0; index < shards.size(); index++) {
                int shard = shards.get(index);
                runs.add(noting(
                        shard,
                        statement.run(
                                transaction.member(shard), bound.get(index).sql, bound.get(index).parameters, rows)));
            }
            return Steps.all(
                            runs,
                            run -> run.thenAccept(outcome -> {
                                if (outcome.failed() && failures.add(outcome) && failures.size() == 1) {
                                    cancelUnfinished(shards, runs);
                                }
                            }))
                    .thenApply(
                            ended -> runs.stream().map(CompletableFuture::join).toList());
        });
        failures.forEach(failure -> checked(failure, bound.get(0).parameters == null));
        return outcomes;
    }

    /** Runs SQL with the client's values, and hands its rows, as text, to this thread. */
    Outcome pull(int shard, String text, Feed.Taker taker) {
        Bound bound = bind(text);
        Feed feed = new Feed(this, taker);
        Member member = transaction.member(shard);
        CompletableFuture<Outcome> outcome =
                onLoop(() -> noting(shard, statement.read(member, bound.sql, bound.parameters, feed)));
        feed.drain(outcome, () -> member.session().resume(), member::cancel);
        return checked(waitFor(outcome), bound.parameters == null);
    }

    /** Has the first shard check a statement, as the client wrote it, that is going to be taken apart. */
    void check(Span text) {
        String lead = "EXPLAIN (COSTS OFF) ";
        consult();
        Bound bound = bind(lead + text.text());
        Outcome outcome = await(() -> statement.read(transaction.member(0), bound.sql, bound.parameters, DROPPED));
        RelayError error = outcome.error();
        if (error != null) {
            throw error.withPosition(
                    text.tokens().sql().equals(sql)
                            ? (error.position() == 0 ? 0 : error.position() - lead.length() + text.start())
                            : 0);
        }
    }

    private CompletableFuture<Outcome> noting(int shard, CompletableFuture<Outcome> run) {
        return run.whenComplete((outcome, failure) -> answered.add(shard));
    }

    private void cancelUnfinished(List<Integer> shards, List<CompletableFuture<Outcome>> runs) {
        for (int index = 0; index < shards.size(); index++) {
            if (!runs.get(index).isDone()) {
                transaction.member(shards.get(index)).cancel();
            }
        }
    }

    /** @param parameters null if it is the client's own statement */
    record Bound(String sql, @Nullable List<Integer> parameters) {}

    Bound bind(String text) {
        if (text.equals(sql)) {
            return new Bound(sql, null);
        }
        List<Integer> used = new ArrayList<>();
        return new Bound(Sql.renumbered(text, reading.rules(), parameterCount, used), used);
    }

    /** A position in SQL that the client did not write would mislead. */
    static Outcome checked(Outcome outcome, boolean isClientsText) {
        RelayError error = outcome.error();
        if (error != null) {
            throw isClientsText || error.position() == 0 ? new Failed(outcome) : error.withPosition(0);
        }
        return outcome;
    }

    private Ending work() {
        try {
            return new Dispatcher(this).run(tokens(sql));
        } catch (Failed failed) {
            RelayError reason = stop.getNow(null);
            return reason == null || reason.kind() == ErrorKind.CANCELLED
                    ? ended -> ended.finish(failed.outcome)
                    : ended -> ended.fail(reason);
        } catch (RuntimeException | StackOverflowError | OutOfMemoryError | AssertionError failure) {
            RelayError reason = stop.getNow(RelayError.from(failure));
            if (reason.kind() == ErrorKind.INTERNAL) {
                LoggerFactory.getLogger(Job.class).error("a statement on shards failed", failure);
            }
            return ended -> ended.fail(reason);
        } finally {
            files.forEach(RowFile::close);
        }
    }
}
