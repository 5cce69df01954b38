package sqlrelay.daemons.session;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;

/** A sink for the relay's own small queries: it keeps the first row and drops the rest. */
public final class FirstRow implements ResultSink {
    private final CompletableFuture<Optional<Row>> result = new CompletableFuture<>();
    private @Nullable Row first;

    private FirstRow() {}

    public static CompletableFuture<Optional<Row>> of(Session session, Request request) {
        FirstRow sink = new FirstRow();
        session.execute(request, sink);
        return sink.result;
    }

    @Override
    public void onColumns(List<Column> columns) {}

    @Override
    public boolean onRow(Row row) {
        if (first == null) {
            first = ArrayRow.copyOf(row);
        }
        return true;
    }

    @Override
    public void onComplete(Completion completion) {}

    @Override
    public void onEnd(@Nullable RelayError failure) {
        if (failure == null) {
            result.complete(Optional.ofNullable(first));
        } else {
            result.completeExceptionally(failure);
        }
    }
}
