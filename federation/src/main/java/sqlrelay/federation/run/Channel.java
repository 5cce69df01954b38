package sqlrelay.federation.run;

import com.google.common.util.concurrent.Uninterruptibles;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.RowPackets;
import sqlrelay.daemons.session.Session;
import sqlrelay.federation.value.Texts;

/** Lets a worker thread use one of the client's sessions, which belongs to the client's event loop. */
public final class Channel {
    private static final int MOST_BATCHES_AHEAD = 8;

    /** All of a small result. */
    public record Result(List<Column> columns, List<List<@Nullable String>> rows) {}

    private final Job job;
    private final Supplier<Session> session;

    /** Only for the loop: stops the operation that is running. */
    private Runnable interrupt = () -> {};

    Channel(Job job, Supplier<Session> session) {
        this.job = job;
        this.session = session;
    }

    public synchronized <T> T call(Function<Session, CompletableFuture<T>> operation) {
        return job.await(() -> {
            Session target = session.get();
            interrupt = target::cancel;
            return operation.apply(target).whenComplete((value, failure) -> interrupt = () -> {});
        });
    }

    public List<List<@Nullable String>> rows(String sql, @Nullable String... texts) {
        List<Value> values =
                Arrays.stream(texts).map(text -> Value.of(ValueType.TEXT, text)).toList();
        return collect((target, sink) -> target.execute(Request.of(sql, values), sink))
                .rows();
    }

    public Result collect(BiConsumer<Session, ResultSink> operation) {
        Reader reader = new Reader();
        List<List<@Nullable String>> rows = new ArrayList<>();
        stream(operation, reader, batch -> {
            for (int count = 0; count < batch.rows(); count++) {
                List<@Nullable String> row = new ArrayList<>();
                for (Column column : reader.columns) {
                    row.add(
                            !batch.next()
                                    ? null
                                    : column.type() == ValueType.BINARY ? Texts.ofBytes(batch.bytes()) : batch.text());
                }
                rows.add(row);
            }
        });
        return new Result(reader.columns, rows);
    }

    void stream(String sql, Consumer<Batch> consumer) {
        stream((target, sink) -> target.execute(Request.of(sql), sink), new Reader(), consumer);
    }

    /** On the loop. */
    void interrupt() {
        interrupt.run();
    }

    /** Returns only once the session is idle again, or gone. */
    private synchronized void stream(
            BiConsumer<Session, ResultSink> operation, Reader reader, Consumer<Batch> consumer) {
        CompletableFuture<Void> ended = job.start(() -> {
            Session target = session.get();
            interrupt = () -> {
                target.cancel();
                reader.resume();
            };
            operation.accept(target, reader);
            return reader.ended;
        });
        ended.whenComplete((done, failure) -> reader.queue.add(Optional.empty()));
        for (Optional<Batch> batch = reader.take(); batch.isPresent(); batch = reader.take()) {
            try {
                job.check();
                consumer.accept(batch.get());
            } catch (RuntimeException failure) {
                job.stop(RelayError.from(failure));
            }
            job.loop().execute(reader::onTaken);
        }
        job.check();
        RelayError.await(ended);
    }

    private final class Reader implements ResultSink, RowPackets {
        final BlockingQueue<Optional<Batch>> queue = new LinkedBlockingQueue<>();
        final CompletableFuture<Void> ended = new CompletableFuture<>();
        volatile List<Column> columns = List.of();

        private Batch batch = new Batch(0);
        private int ahead;
        private boolean isPaused;

        Optional<Batch> take() {
            return Uninterruptibles.takeUninterruptibly(queue);
        }

        void onTaken() {
            ahead--;
            resume();
        }

        void resume() {
            if (isPaused && !ended.isDone() && !job.isAbandoned()) {
                isPaused = false;
                session.get().resume();
            }
        }

        /** Each value is checked as it is read. */
        @Override
        public boolean reliesOnColumnTypes() {
            return false;
        }

        @Override
        public void onColumns(List<Column> given) {
            columns = given;
            batch = new Batch(given.size());
        }

        @Override
        public boolean onRow(Row row) {
            if (!job.isStopped()) {
                batch.add(row);
            }
            return passOnIfFull();
        }

        @Override
        public RowPackets rowPackets() {
            return this;
        }

        @Override
        public boolean onRows(ByteBuf packets, int count) {
            if (!job.isStopped()) {
                batch.add(packets, count);
            }
            return passOnIfFull();
        }

        private boolean passOnIfFull() {
            if (!batch.isFull()) {
                return true;
            }
            queue.add(Optional.of(batch));
            batch = batch.successor();
            isPaused = ++ahead >= MOST_BATCHES_AHEAD;
            return !isPaused;
        }

        @Override
        public void onComplete(Completion completion) {}

        @Override
        public void onEnd(@Nullable RelayError failure) {
            interrupt = () -> {};
            if (failure == null) {
                queue.add(Optional.of(batch));
                ended.complete(null);
            } else {
                ended.completeExceptionally(failure.withPosition(0));
            }
        }
    }
}
