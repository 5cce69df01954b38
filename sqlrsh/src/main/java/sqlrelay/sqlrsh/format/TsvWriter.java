package sqlrelay.sqlrsh.format;

import java.util.List;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;

/** One line a row, escaped as in PostgreSQL's text format. */
final class TsvWriter implements ResultWriter {
    private final Output out;
    private final ValueType[] types;

    TsvWriter(List<Column> columns, Output out, Style style) {
        this.out = out;
        this.types = Values.types(columns);
        if (style.header) {
            write(Values.names(columns), true);
        }
    }

    @Override
    public void row(Cells row) {
        write(row, false);
    }

    @Override
    public void finish() {
        out.flush();
    }

    private void write(Cells row, boolean header) {
        for (int column = 0; column < types.length; column++) {
            if (column > 0) {
                out.put('\t');
            }
            int length = row.length(column);
            if (length < 0) {
                out.put("\\N");
                continue;
            }
            int from = row.offset(column);
            if (types[column] == ValueType.BINARY && !header) {
                out.put("\\\\x");
                out.hex(row.array(column), from, from + length);
            } else {
                escaped(row.array(column), from, from + length);
            }
        }
        out.put('\n');
    }

    private void escaped(byte[] bytes, int from, int to) {
        int start = from;
        for (int at = from; at < to; at++) {
            byte value = bytes[at];
            if (value == '\\' || value == '\t' || value == '\n' || value == '\r') {
                out.put(bytes, start, at);
                out.put('\\');
                out.put(value == '\t' ? 't' : value == '\n' ? 'n' : value == '\r' ? 'r' : '\\');
                start = at + 1;
            }
        }
        out.put(bytes, start, to);
    }
}
