package sqlrelay.daemons.session;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;

/** Passes everything on to another sink. A subclass overrides what it wants to see. */
public class ForwardingSink implements ResultSink {
    private final ResultSink next;

    protected ForwardingSink(ResultSink next) {
        this.next = next;
    }

    @Override
    public boolean reliesOnColumnTypes() {
        return next.reliesOnColumnTypes();
    }

    @Override
    public void onColumns(List<Column> columns) {
        next.onColumns(columns);
    }

    @Override
    public boolean onRow(Row row) {
        return next.onRow(row);
    }

    @Override
    public void onMatched(long rows) {
        next.onMatched(rows);
    }

    @Override
    public void onComplete(Completion completion) {
        next.onComplete(completion);
    }

    @Override
    public void onNotice(String severity, RelayError notice) {
        next.onNotice(severity, notice);
    }

    @Override
    public void onEnd(@Nullable RelayError failure) {
        next.onEnd(failure);
    }
}
