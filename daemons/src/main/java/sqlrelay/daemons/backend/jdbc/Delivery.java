package sqlrelay.daemons.backend.jdbc;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.jdbc.engine.Results;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.ResultSink;

/**
 * Carries one operation's results from its worker thread to the client's event loop, in chunks. The worker blocks once
 * two are unread, so memory is bounded and a slow reader slows the database rather than the relay.
 */
final class Delivery implements Results {
    private static final int CHUNK_BYTES = 64 * 1024;
    private static final int BYTES_PER_VALUE = 16;
    private static final int BYTES_PER_MESSAGE = 1024;

    /** A batch has two for each statement, and every chunk wakes the event loop. */
    private static final int BYTES_PER_STEP = 128;

    private static final int CHUNKS_AHEAD = 2;

    /** Tests false if the sink asked for a pause. */
    private interface Event extends Predicate<ResultSink> {}

    private final Client client;
    private final ResultSink sink;
    private volatile @Nullable RelayError cancellation;
    private volatile boolean abandoned;

    // The worker's.
    private List<Event> filling = new ArrayList<>();
    private long bytes;

    // The event loop's.
    private final Deque<Iterator<Event>> arrived = new ArrayDeque<>();
    private boolean paused;

    // Guarded by this.
    private int unread;

    Delivery(Client client, ResultSink sink) {
        this.client = client;
        this.sink = sink;
    }

    @Override
    public boolean reliesOnColumnTypes() {
        return sink.reliesOnColumnTypes();
    }

    @Override
    public void columns(List<Column> columns) {
        tell(to -> to.onColumns(columns), BYTES_PER_MESSAGE);
    }

    @Override
    public void row(byte[][] values) {
        for (byte[] value : values) {
            bytes += BYTES_PER_VALUE + (value == null ? 0 : value.length);
        }
        ArrayRow row = new ArrayRow(values);
        add(to -> to.onRow(row), BYTES_PER_VALUE);
    }

    @Override
    public void complete(Completion completion) {
        tell(to -> to.onComplete(completion), BYTES_PER_STEP);
    }

    @Override
    public void notice(RelayError warning) {
        tell(to -> to.onNotice("WARNING", warning), BYTES_PER_MESSAGE);
    }

    @Override
    public void checkCancelled() {
        RelayError reason = cancellation;
        if (reason != null) {
            throw reason;
        }
    }

    /** Has the event loop run a step, in its place among the results. */
    void interpose(Runnable step) {
        tell(to -> step.run(), BYTES_PER_STEP);
    }

    private void tell(Consumer<ResultSink> call, int weight) {
        add(
                to -> {
                    call.accept(to);
                    return true;
                },
                weight);
    }

    private void add(Event event, int weight) {
        filling.add(event);
        bytes += weight;
        if (bytes >= CHUNK_BYTES) {
            List<Event> chunk = filling;
            filling = new ArrayList<>();
            bytes = 0;
            awaitRoom();
            if (!abandoned) {
                client.loop().execute(() -> onChunk(chunk));
            }
        }
    }

    /** A cancel that arrives during the wait ends it, so that the connection is freed even if nobody reads. */
    private synchronized void awaitRoom() {
        RelayError before = cancellation;
        try {
            while (unread >= CHUNKS_AHEAD && !abandoned && (cancellation == null || before != null)) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RelayError(ErrorKind.SHUTTING_DOWN, "the relay is shutting down");
        }
        unread++;
    }

    /** On the event loop, once the worker has finished: delivers what is left, then runs {@code end}. */
    void finish(Runnable end) {
        filling.add(to -> {
            end.run();
            return true;
        });
        onChunk(filling);
    }

    @Nullable
    RelayError cancellation() {
        return cancellation;
    }

    synchronized void cancel(RelayError reason) {
        cancellation = reason;
        notifyAll();
    }

    /** The client has gone, so nothing more is delivered. */
    synchronized void abandon() {
        abandoned = true;
        notifyAll();
    }

    boolean isPaused() {
        return paused;
    }

    void resume() {
        if (paused) {
            paused = false;
            client.loop().execute(this::drain);
        }
    }

    private void onChunk(List<Event> chunk) {
        arrived.add(chunk.iterator());
        drain();
    }

    private void drain() {
        try {
            while (!paused && !abandoned && !arrived.isEmpty()) {
                if (arrived.element().hasNext()) {
                    paused = !arrived.element().next().test(sink);
                } else {
                    arrived.remove();
                    onChunkRead();
                }
            }
        } catch (RuntimeException failure) {
            abandon();
            client.disconnect(RelayError.from(failure));
        }
    }

    private synchronized void onChunkRead() {
        unread--;
        notifyAll();
    }
}
