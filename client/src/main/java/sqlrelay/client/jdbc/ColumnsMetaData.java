package sqlrelay.client.jdbc;

import java.sql.Array;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.UUID;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;

/** A result's columns. */
final class ColumnsMetaData implements ResultSetMetaData, Unwrapping {
    private final List<Column> columns;

    ColumnsMetaData(List<Column> columns) {
        this.columns = columns;
    }

    @Override
    public int getColumnCount() {
        return columns.size();
    }

    @Override
    public String getColumnLabel(int column) throws SQLException {
        return at(column).name();
    }

    @Override
    public String getColumnName(int column) throws SQLException {
        return at(column).name();
    }

    @Override
    public String getTableName(int column) throws SQLException {
        return at(column).table();
    }

    @Override
    public String getSchemaName(int column) {
        return "";
    }

    @Override
    public String getCatalogName(int column) {
        return "";
    }

    @Override
    public int getColumnType(int column) throws SQLException {
        return JdbcArray.isArray(at(column)) ? Types.ARRAY : at(column).type().jdbcCode();
    }

    @Override
    public String getColumnTypeName(int column) throws SQLException {
        return at(column).typeName();
    }

    @Override
    public String getColumnClassName(int column) throws SQLException {
        return (JdbcArray.isArray(at(column))
                        ? Array.class
                        : ToJava.usualClass(at(column).type()))
                .getName();
    }

    @Override
    public int getPrecision(int column) throws SQLException {
        return sizeOf(at(column));
    }

    @Override
    public int getScale(int column) throws SQLException {
        return at(column).scale();
    }

    @Override
    public int getColumnDisplaySize(int column) throws SQLException {
        return getPrecision(column) == 0
                ? Integer.MAX_VALUE
                : getPrecision(column)
                        + (isSigned(column) ? 1 : 0)
                        + (at(column).type() == ValueType.DECIMAL && getScale(column) > 0 ? 1 : 0);
    }

    @Override
    public int isNullable(int column) throws SQLException {
        return at(column).is(Column.Flag.NULLABLE) ? columnNullable : columnNoNulls;
    }

    @Override
    public boolean isAutoIncrement(int column) throws SQLException {
        return at(column).is(Column.Flag.AUTO_INCREMENT);
    }

    @Override
    public boolean isSigned(int column) throws SQLException {
        return at(column).type().isNumber() && !at(column).is(Column.Flag.UNSIGNED);
    }

    @Override
    public boolean isCaseSensitive(int column) throws SQLException {
        return ToJava.usualClass(at(column).type()) == String.class;
    }

    @Override
    public boolean isSearchable(int column) {
        return true;
    }

    @Override
    public boolean isCurrency(int column) throws SQLException {
        return at(column).typeName().equalsIgnoreCase("money");
    }

    @Override
    public boolean isReadOnly(int column) {
        return true;
    }

    @Override
    public boolean isWritable(int column) {
        return false;
    }

    @Override
    public boolean isDefinitelyWritable(int column) {
        return false;
    }

    /** In digits or characters; 0 for no limit. */
    private static int sizeOf(Column column) {
        return switch (column.type()) {
            case BOOLEAN -> 1;
            case SMALLINT -> 5;
            case INTEGER -> 10;
            case BIGINT -> 19;
            case REAL -> 8;
            case DOUBLE -> 17;
            case DECIMAL -> column.precision();
            case DATE -> 10;
            case TIME -> 15;
            case TIME_WITH_ZONE -> 21;
            case TIMESTAMP -> 26;
            case TIMESTAMP_WITH_ZONE -> 32;
            case UUID -> 36;
            case CHAR, VARCHAR, BINARY -> (int) Math.min(column.length(), Integer.MAX_VALUE - 2);
            case UNKNOWN, TEXT, INTERVAL, JSON -> 0;
        };
    }

    private Column at(int column) throws SQLException {
        return columns.get(SqlErrors.index("column", column, columns.size()));
    }
}
