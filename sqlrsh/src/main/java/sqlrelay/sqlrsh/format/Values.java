package sqlrelay.sqlrsh.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;

/** What the writers need to know of columns and values. */
final class Values {
    private Values() {}

    static ValueType[] types(List<Column> columns) {
        ValueType[] types = new ValueType[columns.size()];
        for (int column = 0; column < types.length; column++) {
            types[column] = columns.get(column).type();
        }
        return types;
    }

    static Cells names(List<Column> columns) {
        byte[][] names = new byte[columns.size()][];
        for (int column = 0; column < names.length; column++) {
            names[column] = columns.get(column).name().getBytes(UTF_8);
        }
        return Cells.of(names);
    }

    /** The value as text, or null for NULL. */
    static @Nullable String text(Cells row, int column, ValueType type) {
        int length = row.length(column);
        if (length < 0) {
            return null;
        }
        int offset = row.offset(column);
        return type == ValueType.BINARY
                ? "\\x".concat(HexFormat.of().formatHex(row.array(column), offset, offset + length))
                : Printable.decode(row.array(column), offset, length);
    }
}
