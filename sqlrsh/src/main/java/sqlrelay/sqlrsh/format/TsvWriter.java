package sqlrelay.sqlrsh.format;

import java.util.List;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;

/** One line a row, escaped as in PostgreSQL's text format. */
final class TsvWriter extends SeparatedWriter {
    TsvWriter(List<Column> columns, Output out, Style style) {
        super(columns, out, '\t', new byte[] {'\\', 'N'});
        if (style.header) {
            header(columns);
        }
    }

    @Override
    void value(ValueType type, byte[] bytes, int from, int to) {
        if (type == ValueType.BINARY) {
            out.put("\\\\x");
            out.hex(bytes, from, to);
        } else {
            escaped(bytes, from, to);
        }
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
