package sqlrelay.federation.run;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;
import sqlrelay.federation.Running;
import sqlrelay.federation.value.Errors;

/** One statement's work, which runs on worker threads and reaches the client and its sessions through its event loop. */
public final class Job implements Running {
    private final Servers servers;
    private final ResultSink sink;
    private final Executor workers;
    private final Map<List<Integer>, Channel> channels = new ConcurrentHashMap<>();
    private final Set<Runnable> releases = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<RelayError> stopped = new CompletableFuture<>();
    private volatile boolean isAbandoned;

    private final Object sending = new Object();
    private CompletableFuture<Void> lastSent = CompletableFuture.completedFuture(null);
    private @Nullable List<Column> unsentColumns;

    /** Only for the loop: passes on the rest of the rows that the client paused in. */
    private Runnable afterPause = () -> {};

    private boolean isPaused;

    public Job(Servers servers, ResultSink sink, Executor workers) {
        this.servers = servers;
        this.sink = sink;
        this.workers = workers;
    }

    public Servers servers() {
        return servers;
    }

    public Channel channel(int source, int server) {
        return channels.computeIfAbsent(
                List.of(source, server), any -> new Channel(this, () -> servers.session(source, server)));
    }

    /** Does the work on this thread, and then ends the client's answer. */
    public void run(Supplier<Completion> work) {
        Completion completion = null;
        try {
            completion = work.get();
            send(List.of());
            RelayError.await(lastSent);
        } catch (StackOverflowError tooDeep) {
            stop(Errors.tooComplex("it is nested too deeply"));
        } catch (RuntimeException | AssertionError | LinkageError | OutOfMemoryError failure) {
            stop(RelayError.from(failure));
        }
        Completion done = completion;
        loop().execute(() -> whenFlowing(() -> {
            if (done != null && !isStopped()) {
                sink.onComplete(done);
            }
            sink.onEnd(stopped.getNow(null));
        }));
    }

    /** The columns go out with the first rows, so that an early error comes instead of them. Null is for no result. */
    public void announce(@Nullable List<Column> columns) {
        synchronized (sending) {
            unsentColumns = columns;
        }
    }

    /** Hands rows to the client, once it has taken those before. */
    public void send(List<Row> rows) {
        synchronized (sending) {
            RelayError.await(lastSent);
            List<Column> columns = unsentColumns;
            unsentColumns = null;
            lastSent = start(() -> {
                CompletableFuture<Void> taken = new CompletableFuture<>();
                if (columns != null) {
                    sink.onColumns(columns);
                }
                pass(rows.iterator(), taken);
                return taken;
            });
        }
    }

    private void pass(Iterator<Row> rows, CompletableFuture<Void> taken) {
        while (rows.hasNext() && !isPaused && !isStopped()) {
            isPaused = !sink.onRow(rows.next());
        }
        if (rows.hasNext() && !isStopped()) {
            afterPause = () -> pass(rows, taken);
        } else {
            taken.complete(null);
        }
    }

    private void whenFlowing(Runnable action) {
        if (isPaused && !isStopped()) {
            afterPause = () -> whenFlowing(action);
        } else if (!isAbandoned) {
            action.run();
        }
    }

    @Override
    public void resume() {
        isPaused = false;
        Runnable next = afterPause;
        afterPause = () -> {};
        next.run();
    }

    @Override
    public void cancel() {
        stop(RelayError.cancelled());
    }

    @Override
    public void abandon() {
        isAbandoned = true;
        cancel();
        releases.forEach(Runnable::run);
    }

    /** Stops every part. The first reason is the one that the client gets. */
    void stop(RelayError reason) {
        if (stopped.complete(reason)) {
            loop().execute(() -> {
                if (!isAbandoned) {
                    channels.values().forEach(Channel::interrupt);
                    resume();
                }
            });
        }
    }

    CompletableFuture<RelayError> stopped() {
        return stopped;
    }

    boolean isStopped() {
        return stopped.isDone();
    }

    boolean isAbandoned() {
        return isAbandoned;
    }

    public void check() {
        if (isStopped()) {
            throw stopped.join();
        }
    }

    EventLoop loop() {
        return servers.loop();
    }

    /** Runs these at once, and waits for them all. The first failure stops the others. */
    void inParallel(List<Runnable> tasks) {
        List<CompletableFuture<Void>> running = new ArrayList<>();
        for (Runnable task : tasks) {
            Executor executor = running.size() == tasks.size() - 1 ? Runnable::run : workers;
            running.add(CompletableFuture.runAsync(task, executor).exceptionally(failure -> {
                stop(RelayError.from(failure));
                return null;
            }));
        }
        running.forEach(CompletableFuture::join);
        check();
    }

    <T> T await(Supplier<CompletableFuture<T>> operation) {
        return RelayError.await(start(operation));
    }

    /** Starts something on the loop, unless the job has stopped. */
    <T> CompletableFuture<T> start(Supplier<CompletableFuture<T>> operation) {
        return always(() -> {
            check();
            return operation.get();
        });
    }

    /** The future also ends if the client leaves, after which its sessions complete nothing. */
    <T> CompletableFuture<T> always(Supplier<CompletableFuture<T>> operation) {
        CompletableFuture<T> future = CompletableFuture.supplyAsync(
                        () -> isAbandoned ? CompletableFuture.<T>failedFuture(RelayError.cancelled()) : operation.get(),
                        loop())
                .thenCompose(Function.identity());
        Runnable release = () -> future.completeExceptionally(RelayError.cancelled());
        releases.add(release);
        future.whenComplete((value, failure) -> releases.remove(release));
        if (isAbandoned) {
            release.run();
        }
        return future;
    }
}
