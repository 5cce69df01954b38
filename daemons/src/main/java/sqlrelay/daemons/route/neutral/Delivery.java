package sqlrelay.daemons.route.neutral;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;

/** The client's sink. It keeps what comes during a pause, which several members can't all heed at once. */
final class Delivery implements ResultSink {
    private final ResultSink sink;
    private final Queue<Runnable> held = new ArrayDeque<>(0);
    private boolean paused;
    private boolean closed;

    Delivery(ResultSink sink) {
        this.sink = sink;
    }

    boolean isPaused() {
        return paused;
    }

    void resume() {
        paused = false;
        while (!paused && !closed && !held.isEmpty()) {
            held.remove().run();
        }
    }

    void close() {
        closed = true;
    }

    @Override
    public boolean reliesOnColumnTypes() {
        return sink.reliesOnColumnTypes();
    }

    @Override
    public void onColumns(List<Column> columns) {
        tell(() -> sink.onColumns(columns));
    }

    @Override
    public boolean onRow(Row row) {
        if (paused) {
            Row copy = ArrayRow.copyOf(row);
            held.add(() -> paused = !sink.onRow(copy));
        } else if (!closed) {
            paused = !sink.onRow(row);
        }
        return !paused;
    }

    @Override
    public void onComplete(Completion completion) {
        tell(() -> sink.onComplete(completion));
    }

    @Override
    public void onNotice(String severity, RelayError notice) {
        tell(() -> sink.onNotice(severity, notice));
    }

    @Override
    public void onEnd(@Nullable RelayError failure) {
        tell(() -> sink.onEnd(failure));
    }

    private void tell(Runnable call) {
        if (paused) {
            held.add(call);
        } else if (!closed) {
            call.run();
        }
    }
}
