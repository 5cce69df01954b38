package sqlrelay.daemons.session;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A sink that keeps the whole of a small result. */
public final class AllRows extends Gathering<List<Row>> {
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
    public boolean onRow(Row row) {
        return rows.add(ArrayRow.copyOf(row));
    }

    @Override
    protected List<Row> value() {
        return rows;
    }
}
