package sqlrelay.client.wire;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import sqlrelay.client.protocol.ColumnTypes;
import sqlrelay.client.protocol.Extension;
import sqlrelay.client.protocol.Tag;
import sqlrelay.core.Column;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;

/** The protocol's compound fields: column descriptions and typed values. */
public final class Fields {
    private static final int MAX_COLUMNS = 65_535;

    /** The enum's order is the wire's. */
    private static final Column.Flag[] FLAGS = Column.Flag.values();

    /** How a description gives its type. */
    public enum TypeStyle {
        ID,
        NAME,
        NAME_AND_VALUE_TYPE
    }

    private Fields() {}

    public static int readColumnCount(WireInput in) {
        int count = in.i32();
        if (count < 0 || count > MAX_COLUMNS) {
            throw in.malformed(count + " columns");
        }
        return count;
    }

    public static List<Column> readColumns(WireInput in, int count, TypeStyle style, boolean withTables) {
        List<Column> columns = new ArrayList<>(count);
        for (int index = 0; index < count; index++) {
            String name = in.s16();
            String typeName = style == TypeStyle.ID ? ColumnTypes.name(in.u16()) : in.s16();
            long length = Integer.toUnsignedLong(in.i32());
            int precision = in.i32();
            int scale = in.i32();
            Set<Column.Flag> flags = EnumSet.noneOf(Column.Flag.class);
            for (Column.Flag flag : FLAGS) {
                if (in.u16() != 0) {
                    flags.add(flag);
                }
            }
            String table = withTables ? in.s16() : "";
            ValueType type =
                    style == TypeStyle.NAME_AND_VALUE_TYPE ? Extension.valueType(in.u16()) : typeNamed(typeName);
            columns.add(new Column(name, table, type, typeName, length, precision, scale, flags));
        }
        return Collections.unmodifiableList(columns);
    }

    /** Writes what {@link #readColumnCount} and {@link #readColumns} read, in the extension's form. */
    public static void writeColumns(WireOutput out, List<Column> columns) {
        out.i32(columns.size());
        for (Column column : columns) {
            out.s16(column.name()).s16(column.typeName());
            out.i32((int) column.length()).i32(column.precision()).i32(column.scale());
            for (Column.Flag flag : FLAGS) {
                out.u16(column.is(flag) ? 1 : 0);
            }
            out.s16(column.table()).u16(Extension.code(column.type()));
        }
    }

    public static Value readValue(WireInput in) {
        ValueType type = Extension.valueType(in.u16());
        int length = in.i32();
        return new Value(type, length == -1 ? null : in.bytes(length));
    }

    public static void writeValue(WireOutput out, Value value) {
        out.u16(Extension.code(value.type())).s32(value.bytes());
    }

    /** Reads output values up to their end tag. A cursor comes back as its id. */
    public static void readOutputs(WireInput in, List<Value> values) {
        while (in.peekU16() != Tag.END) {
            values.add(readOutput(in));
        }
        in.u16();
    }

    private static Value readOutput(WireInput in) {
        if (in.peekU16() <= Tag.LONG_VALUE) {
            RowBytes value = new RowBytes(1);
            value.read(in);
            return value.length(0) < 0 ? Value.NULL : new Value(ValueType.UNKNOWN, value.bytes(0));
        }
        int tag = in.u16();
        return switch (tag) {
            case Tag.CURSOR -> Value.of(ValueType.INTEGER, Integer.toString(in.u16()));
            case Tag.INTEGER -> Value.of(ValueType.BIGINT, Long.toString(in.i64()));
            case Tag.DOUBLE -> {
                double number = in.f64();
                in.i64(); // Precision and scale.
                yield Value.of(ValueType.DOUBLE, Double.toString(number));
            }
            case Tag.DATE -> readDate(in);
            default -> throw in.malformed("tag " + tag + " among the output values");
        };
    }

    private static Value readDate(WireInput in) {
        int[] parts = new int[6];
        for (int index = 0; index < parts.length; index++) {
            parts[index] = (short) in.u16();
        }
        int microseconds = in.i32();
        String zone = in.s16();
        String sign = in.u8() == 0 ? "" : "-";
        String date = parts[0] < 0 || parts[1] < 0
                ? ""
                : String.format(Locale.ROOT, "%04d-%02d-%02d", parts[0], parts[1], parts[2]);
        String time = parts[3] < 0 ? "" : String.format(Locale.ROOT, "%02d:%02d:%02d", parts[3], parts[4], parts[5]);
        String fraction = time.isEmpty() || microseconds <= 0 ? "" : String.format(Locale.ROOT, ".%06d", microseconds);
        String text = sign + (date + " " + time + fraction + " " + zone).strip();
        ValueType type = date.isEmpty() ? ValueType.TIME : time.isEmpty() ? ValueType.DATE : ValueType.TIMESTAMP;
        return Value.of(type, text);
    }

    /** For when only a type's name is known, as with a server that lacks the extension. */
    public static ValueType typeNamed(String name) {
        return switch (name.toUpperCase(Locale.ROOT)) {
            case "BOOL", "BOOLEAN" -> ValueType.BOOLEAN;
            case "INT2", "SMALLINT", "TINYINT" -> ValueType.SMALLINT;
            case "INT4", "INT", "MEDIUMINT" -> ValueType.INTEGER;
            // SQLite's INTEGER has 64 bits.
            case "INT8", "INT64", "BIGINT", "LONGLONG", "INTEGER", "UINT" -> ValueType.BIGINT;
            case "NUMERIC", "DECIMAL", "NUMBER", "UBIGINT" -> ValueType.DECIMAL;
            case "FLOAT4" -> ValueType.REAL;
            case "FLOAT8", "FLOAT", "REAL", "DOUBLE", "DOUBLE PRECISION" -> ValueType.DOUBLE;
            case "CHAR", "BPCHAR", "NCHAR" -> ValueType.CHAR;
            case "VARCHAR", "VARCHAR2", "NVARCHAR", "VARSTRING", "STRING", "NAME" -> ValueType.VARCHAR;
            case "TEXT", "CLOB", "NTEXT", "TINYTEXT", "MEDIUMTEXT", "LONGTEXT" -> ValueType.TEXT;
            case "BYTEA", "BINARY", "VARBINARY", "RAW", "IMAGE", "BLOB", "TINYBLOB", "MEDIUMBLOB", "LONGBLOB" ->
                ValueType.BINARY;
            case "DATE" -> ValueType.DATE;
            case "TIME" -> ValueType.TIME;
            case "TIMETZ" -> ValueType.TIME_WITH_ZONE;
            case "TIMESTAMP", "DATETIME" -> ValueType.TIMESTAMP;
            case "TIMESTAMPTZ" -> ValueType.TIMESTAMP_WITH_ZONE;
            case "JSON" -> ValueType.JSON;
            case "UUID" -> ValueType.UUID;
            default -> ValueType.UNKNOWN;
        };
    }
}
