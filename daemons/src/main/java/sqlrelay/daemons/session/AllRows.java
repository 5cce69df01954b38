package sqlrelay.daemons.session;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;

/** A sink that keeps the whole of a small result. */
public final class AllRows implements ResultSink {
    private final CompletableFuture<List<Row>> result = new CompletableFuture<>();
    private final List<Row> rows = new ArrayList<>();

    private AllRows() {}

    public static CompletableFuture<List<Row>> of(Session session, Request request) {
        AllRows sink = new AllRows();
        session.execute(request, sink);
        return sink.result;
    }

    public static CompletableFuture<List<Row>> of(Session session, Listing listing) {
        AllRows sink = new AllRows();
        session.list(listing, sink);
        return sink.result;
    }

    @Override
    public void onColumns(List<Column> columns) {}

    @Override
    public boolean onRow(Row row) {
        return rows.add(ArrayRow.copyOf(row));
    }

    @Override
    public void onComplete(Completion completion) {}

    @Override
    public void onEnd(@Nullable RelayError failure) {
        if (failure == null) {
            result.complete(rows);
        } else {
            result.completeExceptionally(failure);
        }
    }
}
