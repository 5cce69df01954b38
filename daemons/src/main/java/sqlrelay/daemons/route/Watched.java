package sqlrelay.daemons.route;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;

/** Passes results on to a sink, and makes an outcome of how they ended. */
public final class Watched implements ResultSink {
    private final Member member;
    private final ResultSink sink;
    private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
    private Completion completion = Outcome.NONE;

    public Watched(Member member, ResultSink sink) {
        this.member = member;
        this.sink = sink;
    }

    public CompletableFuture<Outcome> outcome() {
        return outcome;
    }

    @Override
    public boolean reliesOnColumnTypes() {
        return sink.reliesOnColumnTypes();
    }

    @Override
    public void onColumns(List<Column> columns) {
        sink.onColumns(columns);
    }

    @Override
    public boolean onRow(Row row) {
        return sink.onRow(row);
    }

    @Override
    public void onComplete(Completion completed) {
        completion = completed;
        sink.onComplete(completed);
    }

    @Override
    public void onNotice(String severity, RelayError notice) {
        sink.onNotice(severity, notice);
    }

    @Override
    public void onEnd(@Nullable RelayError failure) {
        sink.onEnd(failure);
        outcome.complete(new Outcome(completion, failure, List.of(), member.transactionStatus(), null));
    }
}
