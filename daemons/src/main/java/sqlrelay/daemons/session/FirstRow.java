package sqlrelay.daemons.session;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A sink for the relay's own small queries: it keeps the first row and drops the rest. */
public final class FirstRow extends Gathering<Optional<Row>> {
    private @Nullable Row first;

    private FirstRow() {}

    public static CompletableFuture<Optional<Row>> of(Session session, Request request) {
        FirstRow sink = new FirstRow();
        session.execute(request, sink);
        return sink.result;
    }

    @Override
    public boolean onRow(Row row) {
        if (first == null) {
            first = ArrayRow.copyOf(row);
        }
        return true;
    }

    @Override
    protected Optional<Row> value() {
        return Optional.ofNullable(first);
    }
}
