package sqlrelay.daemons.endpoints.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.Session;

/** A sink that keeps the whole of a small result. */
public final class Rows implements ResultSink {
    private final CompletableFuture<List<Row>> result = new CompletableFuture<>();
    private final List<Row> rows = new ArrayList<>();

    private Rows() {}

    public static CompletableFuture<List<Row>> of(Session session, Request request) {
        Rows sink = new Rows();
        session.execute(request, sink);
        return sink.result;
    }

    static CompletableFuture<List<Row>> of(Session session, Listing listing) {
        Rows sink = new Rows();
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
