package sqlrelay.daemons.backend.jdbc.engine;

import java.util.List;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Completion;

/** Where a blocking statement puts its results. */
public interface Results {
    /** As {@link sqlrelay.daemons.session.ResultSink#reliesOnColumnTypes}. */
    default boolean reliesOnColumnTypes() {
        return true;
    }

    void columns(List<Column> columns);

    /** Takes ownership of the values, and blocks while the client is behind. */
    void row(byte[][] values);

    void complete(Completion completion);

    void notice(RelayError warning);

    /** Throws if the operation should end now. */
    void checkCancelled();
}
