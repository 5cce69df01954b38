package sqlrelay.daemons.sharing;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;

/** The answer to a query of the relay's own. */
public interface QueryResult {
    /** The rows of all its statements, with one char for each byte and null for NULL. */
    List<String[]> rows();

    @Nullable
    RelayError error();
}
