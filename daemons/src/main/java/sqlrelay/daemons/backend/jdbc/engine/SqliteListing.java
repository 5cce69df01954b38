package sqlrelay.daemons.backend.jdbc.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.ListKind;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;

/** A listing from SQLite's driver, corrected where it departs from JDBC's definitions. */
record SqliteListing(Rows driver, ListKind kind, Connection jdbc) implements Rows {
    private static final int DATA_TYPE = 4;
    private static final int TYPE_NAME = 5;
    private static final int COLUMN_SIZE = 6;
    private static final int DECIMAL_DIGITS = 8;
    private static final int INDEX_NAME = 5;
    private static final int FILTER_CONDITION = 12;
    private static final int UNSIZED = 2_000_000_000;
    private static final String PARTIAL_INDEX = """
            select s.sql from sqlite_schema s, pragma_index_list(s.tbl_name) l
            where s.name = ? and l.name = s.name and l.partial""";

    @Override
    public List<Column> columns() {
        List<Column> columns = new ArrayList<>();
        for (Column column : driver.columns()) {
            // The driver types a column by its first value, and calls a null a number.
            columns.add(
                    Column.of(column.name(), column.type() == ValueType.INTEGER ? ValueType.INTEGER : ValueType.TEXT));
        }
        if (kind == ListKind.PROCEDURES) {
            columns.add(Column.of("SPECIFIC_NAME", ValueType.TEXT)); // There are no procedures, so no row lacks it.
        }
        return columns;
    }

    @Override
    public byte @Nullable [][] next() throws SQLException {
        byte[][] row = driver.next();
        if (row != null && kind == ListKind.COLUMNS) {
            ValueType type = SqliteTypes.declared(new String(row[TYPE_NAME], UTF_8));
            row[DATA_TYPE] = text(JdbcTypes.sqlType(type));
            // The driver adds the scale to the precision, and invents both where none is declared.
            int size = number(row[COLUMN_SIZE]);
            row[COLUMN_SIZE] = size == UNSIZED ? null : text(size - number(row[DECIMAL_DIGITS]));
            row[DECIMAL_DIGITS] = size == UNSIZED ? null : row[DECIMAL_DIGITS];
        }
        if (row != null && kind == ListKind.INDEX_INFO) {
            addCondition(row);
        }
        return row;
    }

    /** The driver lists a partial index as if it covered every row. */
    private void addCondition(byte[][] index) throws SQLException {
        try (PreparedStatement query = jdbc.prepareStatement(PARTIAL_INDEX)) {
            query.setString(1, new String(index[INDEX_NAME], UTF_8));
            try (ResultSet partial = query.executeQuery()) {
                if (partial.next()) {
                    index[FILTER_CONDITION] = partial.getString(1)
                            .replaceFirst("(?is).*?\\)\\s*where\\b\\s*", "")
                            .getBytes(UTF_8);
                }
            }
        }
    }

    private static int number(byte[] text) {
        return Integer.parseInt(new String(text, UTF_8));
    }

    private static byte[] text(int number) {
        return Integer.toString(number).getBytes(UTF_8);
    }
}
