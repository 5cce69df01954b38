package sqlrelay.daemons.backend.jdbc.cache;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.cache.Fill;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.ForwardingSink;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;

/** Passes one query's result on, and stores it if it turns out small, whole and free of warnings. */
final class Recording extends ForwardingSink {
    private static final int COLUMN_BYTES = 300;
    private static final int ROW_BYTES = 40;
    private static final int VALUE_BYTES = 28;

    record Answer(List<Column> columns, List<Row> rows, Completion completion) {}

    private final Fill fill;
    private final List<Row> rows = new ArrayList<>();
    private @Nullable List<Column> columns;
    private @Nullable Completion completion;
    private long bytes;

    Recording(ResultSink sink, Fill fill, long keyBytes) {
        super(sink);
        this.fill = fill;
        this.bytes = keyBytes;
    }

    @Override
    public void onColumns(List<Column> described) {
        if (columns != null) {
            fill.abandon();
        }
        columns = List.copyOf(described);
        bytes += (long) COLUMN_BYTES * described.size();
        super.onColumns(described);
    }

    @Override
    public boolean onRow(Row row) {
        bytes += ROW_BYTES;
        for (int column = 0; column < row.size(); column++) {
            bytes += VALUE_BYTES + row.length(column);
        }
        if (fill.admits(bytes)) {
            rows.add(ArrayRow.copyOf(row));
        } else {
            rows.clear();
        }
        boolean more = super.onRow(row);
        if (!more) {
            fill.dismissWaiters();
        }
        return more;
    }

    @Override
    public void onComplete(Completion completed) {
        completion = completed;
        super.onComplete(completed);
    }

    @Override
    public void onNotice(String severity, RelayError notice) {
        fill.abandon();
        super.onNotice(severity, notice);
    }

    @Override
    public void onEnd(@Nullable RelayError failure) {
        if (failure == null && columns != null && completion != null) {
            fill.store(new Answer(columns, List.copyOf(rows), completion), bytes);
        }
        fill.abandon();
        super.onEnd(failure);
    }
}
