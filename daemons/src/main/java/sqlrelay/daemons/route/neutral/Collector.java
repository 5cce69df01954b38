package sqlrelay.daemons.route.neutral;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.RowPackets;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.TransactionStatus;

/** Makes an outcome of one operation's results, which it keeps, drops or passes on. */
final class Collector implements ResultSink {
    private final @Nullable ResultSink sink;
    private final boolean keeps;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final List<Row> rows = new ArrayList<>();
    private Completion completion = Outcome.NONE;

    private Collector(@Nullable ResultSink sink, boolean keeps) {
        this.sink = sink;
        this.keeps = keeps;
    }

    static Collector keeping() {
        return new Collector(null, true);
    }

    static Collector dropping() {
        return new Collector(null, false);
    }

    /** The sink is given everything but the end. */
    static Collector into(ResultSink sink) {
        return new Collector(sink, false);
    }

    CompletableFuture<Void> take(Session session, BiConsumer<Session, ResultSink> work) {
        work.accept(session, this);
        return ended;
    }

    Outcome outcome(@Nullable Throwable failure, TransactionStatus status) {
        return new Outcome(completion, failure == null ? null : RelayError.from(failure), rows, status, null);
    }

    @Override
    public boolean reliesOnColumnTypes() {
        return sink != null && sink.reliesOnColumnTypes();
    }

    @Override
    public void onColumns(List<Column> columns) {
        if (sink != null) {
            sink.onColumns(columns);
        }
    }

    @Override
    public boolean onRow(Row row) {
        if (keeps) {
            rows.add(ArrayRow.copyOf(row));
        }
        return sink == null || sink.onRow(row);
    }

    @Override
    public @Nullable RowPackets rowPackets() {
        return sink == null ? null : sink.rowPackets();
    }

    @Override
    public void onComplete(Completion completed) {
        completion = completed;
        if (sink != null) {
            sink.onComplete(completed);
        }
    }

    @Override
    public void onNotice(String severity, RelayError notice) {
        if (sink != null) {
            sink.onNotice(severity, notice);
        }
    }

    @Override
    public void onEnd(@Nullable RelayError failure) {
        if (failure == null) {
            ended.complete(null);
        } else {
            ended.completeExceptionally(failure);
        }
    }
}
