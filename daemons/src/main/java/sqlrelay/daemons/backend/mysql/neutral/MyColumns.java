package sqlrelay.daemons.backend.mysql.neutral;

import static sqlrelay.daemons.mywire.MyProtocol.ENUM_FLAG;
import static sqlrelay.daemons.mywire.MyProtocol.SET_FLAG;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_BIT;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_BLOB;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DATE;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DATETIME;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DECIMAL;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_DOUBLE;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_FLOAT;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_GEOMETRY;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_INT24;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_JSON;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_LONG;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_LONGLONG;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_LONG_BLOB;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_MEDIUM_BLOB;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_NEWDECIMAL;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_NULL;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_SHORT;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_STRING;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_TIME;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_TIMESTAMP;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_TINY;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_TINY_BLOB;
import static sqlrelay.daemons.mywire.MyProtocol.TYPE_YEAR;
import static sqlrelay.daemons.mywire.MyProtocol.UNSIGNED_FLAG;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.mywire.MyColumn;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyValues;

/** MySQL's column definitions as neutral columns, with the server's own type names, sizes and flags. */
final class MyColumns {
    /** Results are in utf8mb4, and lengths in its bytes. */
    private static final int BYTES_PER_CHARACTER = 4;

    /** {@code bytes} is the storage size of a fixed-width type, or 0. */
    private record Kind(String name, ValueType type, int bytes) {}

    private MyColumns() {}

    static List<Column> of(List<MyColumn> definitions) {
        List<Column> columns = new ArrayList<>(definitions.size());
        for (MyColumn definition : definitions) {
            columns.add(of(definition));
        }
        return columns;
    }

    private static Column of(MyColumn definition) {
        Set<Column.Flag> flags = MyColumn.meaningOf(definition.flags());
        long size = size(definition);
        Kind kind = kind(definition, size);
        return new Column(
                Utf8View.toText(definition.name()),
                Utf8View.toText(definition.originalTable()),
                kind.type(),
                kind.name(),
                kind.bytes() > 0 ? kind.bytes() : size,
                size > Integer.MAX_VALUE ? 0 : (int) size,
                definition.decimals() < MyValues.NOT_FIXED ? definition.decimals() : 0,
                flags);
    }

    /** In digits, characters or bytes. */
    private static long size(MyColumn column) {
        if (column.type() == TYPE_DECIMAL || column.type() == TYPE_NEWDECIMAL) {
            return Math.max(0, column.length() - (column.decimals() > 0 ? 1 : 0) - (column.has(UNSIGNED_FLAG) ? 0 : 1));
        }
        boolean isCharacters = column.collation() != MyProtocol.BINARY && !MyValues.isPacked(column.type());
        return isCharacters && column.length() < 0xffff_ffffL ? column.length() / BYTES_PER_CHARACTER : column.length();
    }

    /** An unsigned number takes the next wider type. */
    private static Kind kind(MyColumn column, long size) {
        boolean unsigned = column.has(UNSIGNED_FLAG);
        boolean binary = column.collation() == MyProtocol.BINARY;
        if (column.has(ENUM_FLAG | SET_FLAG)) {
            return new Kind(column.has(ENUM_FLAG) ? "ENUM" : "SET", ValueType.VARCHAR, 0);
        }
        return switch (column.type()) {
            case TYPE_TINY -> new Kind("TINYINT", ValueType.SMALLINT, 1);
            case TYPE_YEAR -> new Kind("YEAR", ValueType.SMALLINT, 1);
            case TYPE_SHORT -> new Kind("SMALLINT", unsigned ? ValueType.INTEGER : ValueType.SMALLINT, 2);
            case TYPE_INT24 -> new Kind("MEDIUMINT", ValueType.INTEGER, 3);
            case TYPE_LONG -> new Kind("INT", unsigned ? ValueType.BIGINT : ValueType.INTEGER, 4);
            case TYPE_LONGLONG -> new Kind("BIGINT", unsigned ? ValueType.DECIMAL : ValueType.BIGINT, 8);
            case TYPE_FLOAT -> new Kind("FLOAT", ValueType.REAL, 4);
            case TYPE_DOUBLE -> new Kind("DOUBLE", ValueType.DOUBLE, 8);
            case TYPE_DECIMAL, TYPE_NEWDECIMAL -> new Kind("DECIMAL", ValueType.DECIMAL, 0);
            case TYPE_DATE -> new Kind("DATE", ValueType.DATE, 3);
            case TYPE_TIME -> new Kind("TIME", ValueType.TIME, 3);
            case TYPE_DATETIME -> new Kind("DATETIME", ValueType.TIMESTAMP, 8);
            case TYPE_TIMESTAMP -> new Kind("TIMESTAMP", ValueType.TIMESTAMP, 4);
            case TYPE_BIT -> new Kind("BIT", ValueType.BINARY, 0);
            case TYPE_GEOMETRY -> new Kind("GEOMETRY", ValueType.BINARY, 0);
            case TYPE_JSON -> new Kind("JSON", ValueType.JSON, 0);
            case TYPE_NULL -> new Kind("NULL", ValueType.UNKNOWN, 0);
            case TYPE_STRING -> binary ? new Kind("BINARY", ValueType.BINARY, 0) : new Kind("CHAR", ValueType.CHAR, 0);
            case TYPE_TINY_BLOB, TYPE_BLOB, TYPE_MEDIUM_BLOB, TYPE_LONG_BLOB ->
                new Kind(lobPrefix(size) + (binary ? "BLOB" : "TEXT"), binary ? ValueType.BINARY : ValueType.TEXT, 0);
            default -> binary ? new Kind("VARBINARY", ValueType.BINARY, 0) : new Kind("VARCHAR", ValueType.VARCHAR, 0);
        };
    }

    private static String lobPrefix(long size) {
        if (size <= 0xffff) {
            return size <= 0xff ? "TINY" : "";
        }
        return size <= 0xff_ffff ? "MEDIUM" : "LONG";
    }
}
