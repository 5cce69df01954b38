package sqlrelay.sqlrsh.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import sqlrelay.core.CellText;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;

/** An object for each row: in one array, or one to a line. Numbers keep the database's digits. */
final class JsonWriter implements ResultWriter {
    private final Output out;
    private final ValueType[] types;
    private final byte[][] keys;
    private final boolean lines;
    private final boolean typed;
    private boolean empty = true;

    JsonWriter(List<Column> columns, Output out, Style style, boolean lines) {
        this.out = out;
        this.types = Values.types(columns);
        this.keys = keys(columns);
        this.lines = lines;
        this.typed = !style.numbersAsText;
    }

    /** Parsers drop a repeated key, so the second {@code id} becomes {@code id_2}. */
    private static byte[][] keys(List<Column> columns) {
        Set<String> names = new HashSet<>();
        for (Column column : columns) {
            names.add(column.name());
        }
        Set<String> used = new HashSet<>();
        byte[][] keys = new byte[columns.size()][];
        for (int column = 0; column < keys.length; column++) {
            String name = columns.get(column).name();
            String key = name;
            for (int suffix = 2; (suffix > 2 && names.contains(key)) || !used.add(key); suffix++) {
                key = name + "_" + suffix;
            }
            keys[column] =
                    (column == 0 ? "" : ",").concat(quote(key)).concat(":").getBytes(UTF_8);
        }
        return keys;
    }

    @Override
    public void row(Cells row) {
        if (!lines) {
            out.put(empty ? '[' : ',');
            out.put('\n');
        }
        empty = false;
        out.put('{');
        for (int column = 0; column < types.length; column++) {
            out.put(keys[column]);
            int length = row.length(column);
            if (length < 0) {
                out.put("null");
            } else {
                value(types[column], row.array(column), row.offset(column), row.offset(column) + length);
            }
        }
        out.put('}');
        if (lines) {
            out.put('\n');
        }
    }

    @Override
    public void finish() {
        if (!lines) {
            out.put(empty ? "[]\n" : "\n]\n");
        }
        out.flush();
    }

    @Override
    public void abandon() {
        if (!lines && !empty) {
            out.put('\n');
        }
        out.flush();
    }

    private void value(ValueType type, byte[] bytes, int from, int to) {
        if (type == ValueType.BINARY) {
            out.put("\"\\\\x");
            out.hex(bytes, from, to);
            out.put('"');
        } else if (typed && type.isNumber() && CellText.isNumber(bytes, from, to)) {
            out.put(bytes, from, to);
        } else if (typed && type == ValueType.BOOLEAN) {
            String text = Printable.decode(bytes, from, to - from);
            out.put(
                    switch (text) {
                        case "t", "true", "TRUE", "1" -> "true";
                        case "f", "false", "FALSE", "0" -> "false";
                        default -> quote(text);
                    });
        } else if (isPlainAscii(bytes, from, to)) {
            out.put('"');
            out.put(bytes, from, to);
            out.put('"');
        } else {
            out.put(quote(Printable.decode(bytes, from, to - from)));
        }
    }

    private static boolean isPlainAscii(byte[] bytes, int from, int to) {
        for (int at = from; at < to; at++) {
            byte value = bytes[at];
            if (value < ' ' || value == '"' || value == '\\' || value == 0x7F) {
                return false;
            }
        }
        return true;
    }

    private static String quote(String text) {
        StringBuilder json = new StringBuilder(text.length() + 8).append('"');
        for (int at = 0; at < text.length(); at++) {
            char character = text.charAt(at);
            switch (character) {
                case '"', '\\' -> json.append('\\').append(character);
                case '\n' -> json.append("\\n");
                case '\r' -> json.append("\\r");
                case '\t' -> json.append("\\t");
                default -> {
                    if (Printable.isUnsafe(character)) {
                        json.append("\\u").append(HexFormat.of().toHexDigits(character));
                    } else {
                        json.append(character);
                    }
                }
            }
        }
        return json.append('"').toString();
    }
}
