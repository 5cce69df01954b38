package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;

/** A result set, read as the relay's columns and values. */
interface Rows {
    List<Column> columns();

    /** The next row, with null for SQL NULL; or null after the last. */
    byte @Nullable [][] next() throws SQLException;
}
