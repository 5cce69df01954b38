package sqlrelay.daemons.frontend.postgres.neutral;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Value;
import sqlrelay.daemons.session.SpooledResults;

/** A statement with its values, and how far its results have been sent. */
final class Portal {
    final Statement statement;
    final List<Value> values;
    final Formats formats;

    /** Null until it has been started. */
    @Nullable
    SpooledResults results;

    @Nullable
    RowWriter writer;

    boolean owesDescription;
    boolean isFinished;

    Portal(Statement statement, List<Value> values, Formats formats) {
        this.statement = statement;
        this.values = values;
        this.formats = formats;
    }
}
