package sqlrelay.config.control;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;

/** A small result that the relay makes up. A value is a {@link String}, a {@link Number} or null. */
public record Table(List<Column> columns, List<List<@Nullable Object>> rows) {

    /** A table without rows. Names are separated by spaces; one ending in # is a whole number, and in . a decimal. */
    public static Table withColumns(String names) {
        List<Column> columns = new ArrayList<>();
        for (String name : names.split(" ", -1)) {
            ValueType type =
                    switch (name.charAt(name.length() - 1)) {
                        case '#' -> ValueType.BIGINT;
                        case '.' -> ValueType.DECIMAL;
                        default -> ValueType.TEXT;
                    };
            columns.add(Column.of(type == ValueType.TEXT ? name : name.substring(0, name.length() - 1), type));
        }
        return new Table(columns, new ArrayList<>());
    }

    public void add(@Nullable Object... row) {
        if (row.length != columns.size()) {
            throw new IllegalArgumentException(row.length + " values for " + columns.size() + " columns");
        }
        rows.add(Arrays.asList(row));
    }

    /** The text on one line, without the control characters by which a client could steer an operator's terminal. */
    public static String printable(String text) {
        char[] characters = text.toCharArray();
        for (int i = 0; i < characters.length; i++) {
            if (Character.isISOControl(characters[i]) || Character.getType(characters[i]) == Character.FORMAT) {
                characters[i] = Character.isWhitespace(characters[i]) ? ' ' : '?';
            }
        }
        return new String(characters);
    }
}
