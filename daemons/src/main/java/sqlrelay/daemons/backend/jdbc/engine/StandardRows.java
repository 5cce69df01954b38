package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;

/** A result that is read through JDBC's own getters. */
record StandardRows(Engine engine, ResultSet rows, List<Column> columns) implements Rows {
    @Override
    public byte @Nullable [][] next() throws SQLException {
        if (!rows.next()) {
            return null;
        }
        byte[][] values = new byte[columns.size()][];
        for (int index = 0; index < values.length; index++) {
            ValueType type = columns.get(index).type();
            values[index] = type == ValueType.BINARY
                    ? rows.getBytes(index + 1)
                    : Value.of(type, engine.text(rows, index + 1, type)).bytes();
        }
        return values;
    }
}
