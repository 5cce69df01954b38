package sqlrelay.federation.shard.run;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;

/** Carries a result from the event loop to a job's thread, a batch at a time. */
final class Feed implements ResultSink {
    private static final int BATCH_BYTES = 256 * 1024;
    private static final int VALUE_OVERHEAD = 24;

    /** Called on the job's thread. */
    interface Taker {
        default void onColumns(List<Column> columns) {}

        /** The row may be kept. */
        void onRow(Row row);

        /** No more rows come for now, or at all. */
        default void onPause() {}
    }

    private final Job job;
    private final Taker taker;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final List<Row> batch = new ArrayList<>();
    private volatile CompletableFuture<Void> full = new CompletableFuture<>();
    private @Nullable List<Column> columns;
    private long bytes;
    private boolean hasRows;

    Feed(Job job, Taker taker) {
        this.job = job;
        this.taker = taker;
    }

    /** Fails as the result did. */
    CompletableFuture<Void> ended() {
        return ended;
    }

    synchronized boolean hasRows() {
        return hasRows;
    }

    /** Hands over rows until the future completes. If the taker throws, the rest are cancelled and dropped first. */
    void drain(CompletableFuture<?> end, Runnable resume, Runnable cancel) {
        RuntimeException refusal = null;
        CompletableFuture<?> over = end.handle((result, failure) -> null);
        for (boolean isLast = false; !isLast; ) {
            job.waitFor(CompletableFuture.anyOf(full, over));
            isLast = over.isDone();
            try {
                List<Row> rows = take();
                if (refusal == null) {
                    handOver(rows);
                }
            } catch (RuntimeException e) {
                refusal = e;
                job.loop().execute(cancel);
            }
            if (!isLast) {
                full = new CompletableFuture<>();
                job.loop().execute(() -> {
                    if (!over.isDone()) {
                        resume.run();
                    }
                });
            }
        }
        if (refusal != null) {
            throw refusal;
        }
    }

    private void handOver(List<Row> rows) {
        if (columns != null) {
            taker.onColumns(columns);
            columns = null;
        }
        rows.forEach(taker::onRow);
        taker.onPause();
    }

    private synchronized List<Row> take() {
        List<Row> rows = List.copyOf(batch);
        batch.clear();
        bytes = 0;
        return rows;
    }

    @Override
    public synchronized void onColumns(List<Column> described) {
        columns = described;
    }

    @Override
    public synchronized boolean onRow(Row row) {
        hasRows = true;
        batch.add(ArrayRow.copyOf(row));
        bytes += VALUE_OVERHEAD;
        for (int column = 0; column < row.size(); column++) {
            bytes += row.length(column) + VALUE_OVERHEAD;
        }
        if (bytes >= BATCH_BYTES) {
            full.complete(null);
        }
        return bytes < BATCH_BYTES;
    }

    @Override
    public void onComplete(Completion completion) {}

    @Override
    public void onEnd(@Nullable RelayError failure) {
        if (failure == null) {
            ended.complete(null);
        } else {
            ended.completeExceptionally(failure);
        }
    }
}
