package sqlrelay.daemons.session;

import java.util.List;
import sqlrelay.core.Column;

/** A sink that drops whatever a subclass does not take. */
abstract class DroppingSink implements ResultSink {
    @Override
    public void onColumns(List<Column> columns) {}

    @Override
    public boolean onRow(Row row) {
        return true;
    }

    @Override
    public void onComplete(Completion completion) {}
}
