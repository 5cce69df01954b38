package sqlrelay.sqlrsh.format;

import java.util.List;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;

/** A line for each row, with a separator between its values. */
abstract class SeparatedWriter implements ResultWriter {
    final Output out;
    private final ValueType[] types;
    private final char separator;
    private final byte[] nullText;

    SeparatedWriter(List<Column> columns, Output out, char separator, byte[] nullText) {
        this.out = out;
        this.types = Values.types(columns);
        this.separator = separator;
        this.nullText = nullText;
    }

    abstract void value(ValueType type, byte[] bytes, int from, int to);

    final void header(List<Column> columns) {
        write(Values.names(columns), true);
    }

    @Override
    public final void row(Cells row) {
        write(row, false);
    }

    @Override
    public final void finish() {
        out.flush();
    }

    private void write(Cells row, boolean header) {
        for (int column = 0; column < types.length; column++) {
            if (column > 0) {
                out.put(separator);
            }
            int length = row.length(column);
            if (length < 0) {
                out.put(nullText);
            } else {
                int from = row.offset(column);
                value(header ? ValueType.TEXT : types[column], row.array(column), from, from + length);
            }
        }
        out.put('\n');
    }
}
