package sqlrelay.daemons.backend.jdbc.engine;

import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.mariadb.jdbc.client.ColumnDecoder;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.mywire.MyColumn;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyValues;

/** MySQL's column definitions, with the server's own type names, sizes and flags. */
final class MysqlColumns {
    static final DriverField<ColumnDecoder[]> DEFINITIONS = new DriverField<>(
            org.mariadb.jdbc.client.result.ResultSetMetaData.class, "fieldPackets", ColumnDecoder[].class);

    private MysqlColumns() {}

    static List<Column> of(ResultSetMetaData meta) throws SQLException {
        List<Column> columns = new ArrayList<>();
        for (ColumnDecoder definition : DEFINITIONS.of(meta)) {
            int position = columns.size() + 1;
            String name = typeName(definition, meta.getColumnTypeName(position));
            int precision = Math.max(0, meta.getPrecision(position));
            int decimals = Byte.toUnsignedInt(definition.getDecimals());
            columns.add(new Column(
                    definition.getColumnAlias(),
                    definition.getTable(),
                    valueType(name, meta.getColumnType(position), !definition.isSigned()),
                    name,
                    length(definition, precision),
                    precision,
                    decimals < MyValues.NOT_FIXED ? decimals : 0,
                    MyColumn.meaningOf(definition.getFlags())));
        }
        return columns;
    }

    private static String typeName(ColumnDecoder definition, String driverName) {
        if ((definition.getFlags() & (MyProtocol.ENUM_FLAG | MyProtocol.SET_FLAG)) != 0) {
            return (definition.getFlags() & MyProtocol.ENUM_FLAG) != 0 ? "ENUM" : "SET";
        }
        return driverName.replace(" UNSIGNED", "").replace("INTEGER", "INT").toUpperCase(Locale.ROOT);
    }

    /** An unsigned number takes the next wider type. */
    private static ValueType valueType(String name, int sqlType, boolean unsigned) {
        return switch (name) {
            case "TINYINT", "YEAR" -> ValueType.SMALLINT;
            case "SMALLINT" -> unsigned ? ValueType.INTEGER : ValueType.SMALLINT;
            case "MEDIUMINT" -> ValueType.INTEGER;
            case "INT" -> unsigned ? ValueType.BIGINT : ValueType.INTEGER;
            case "BIGINT" -> unsigned ? ValueType.DECIMAL : ValueType.BIGINT;
            case "BIT" -> ValueType.BINARY;
            case "ENUM", "SET" -> ValueType.VARCHAR;
            case "TINYTEXT", "MEDIUMTEXT", "LONGTEXT" -> ValueType.TEXT;
            default -> JdbcTypes.valueType(sqlType, name);
        };
    }

    private static long length(ColumnDecoder definition, int precision) {
        return switch (definition.getType()) {
            case TINYINT, YEAR -> 1;
            case SMALLINT -> 2;
            case MEDIUMINT, DATE, NEWDATE, TIME -> 3;
            case INTEGER, FLOAT, TIMESTAMP -> 4;
            case BIGINT, DOUBLE, DATETIME -> 8;
            default -> precision > 0 ? precision : definition.getColumnLength() & 0xFFFF_FFFFL;
        };
    }
}
