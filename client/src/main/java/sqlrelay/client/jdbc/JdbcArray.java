package sqlrelay.client.jdbc;

import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.Row;
import sqlrelay.client.wire.Fields;
import sqlrelay.core.Column;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;

/** An array of one dimension, which travels in PostgreSQL's text form. */
final class JdbcArray implements Array {
    private static final Pattern ELEMENT = Pattern.compile("\"((?:[^\"\\\\]++|\\\\.)*+)\"|[^,]+", Pattern.DOTALL);

    private final String baseTypeName;
    private final @Nullable Object[] elements;

    JdbcArray(String baseTypeName, @Nullable Object[] elements) {
        this.baseTypeName = baseTypeName;
        this.elements = elements.clone();
    }

    static boolean isArray(Column column) {
        return column.type() == ValueType.UNKNOWN && column.typeName().startsWith("_");
    }

    static JdbcArray parse(String text, Column column) throws SQLException {
        if (!text.startsWith("{") || !text.endsWith("}") || text.startsWith("{{")) {
            throw SqlErrors.unsupported("reading this value as an array of one dimension; read it as a string");
        }
        String baseTypeName = column.typeName().replaceFirst("^_", "");
        ValueType type = Fields.typeNamed(baseTypeName);
        List<@Nullable Object> elements = new ArrayList<>();
        for (Matcher element = ELEMENT.matcher(text.substring(1, text.length() - 1)); element.find(); ) {
            String value = element.group(1) == null
                    ? element.group()
                    : element.group(1).replaceAll("(?s)\\\\(.)", "$1");
            if (element.group().equals("NULL")) {
                elements.add(null);
            } else {
                elements.add(
                        type == ValueType.BINARY
                                ? HexFormat.of().parseHex(value.substring(2))
                                : ToJava.natural(value, type));
            }
        }
        Class<?> usual = ToJava.usualClass(type);
        boolean uniform = elements.stream().allMatch(element -> element == null || usual.isInstance(element));
        Object[] array =
                (Object[]) java.lang.reflect.Array.newInstance(uniform ? usual : Object.class, elements.size());
        return new JdbcArray(baseTypeName, elements.toArray(array));
    }

    /** The text of any Java array. */
    static String literal(Object array, Product product) throws SQLException {
        StringJoiner text = new StringJoiner(",", "{", "}");
        for (int index = 0; index < java.lang.reflect.Array.getLength(array); index++) {
            Object element = java.lang.reflect.Array.get(array, index);
            if (element == null) {
                text.add("NULL");
            } else if (element instanceof byte[] bytes) {
                text.add("\"\\\\x" + HexFormat.of().formatHex(bytes) + '"');
            } else if (element.getClass().isArray()) {
                text.add(literal(element, product));
            } else {
                String value = String.valueOf(ToValue.of(element, null, product).text());
                text.add('"' + value.replace("\\", "\\\\").replace("\"", "\\\"") + '"');
            }
        }
        return text.toString();
    }

    @Override
    public String getBaseTypeName() {
        return baseTypeName;
    }

    @Override
    public int getBaseType() {
        return Fields.typeNamed(baseTypeName).jdbcCode();
    }

    @Override
    public Object getArray() {
        return elements.clone();
    }

    @Override
    public Object getArray(Map<String, Class<?>> types) {
        return getArray();
    }

    @Override
    public Object getArray(long index, int count) throws SQLException {
        int from = SqlErrors.index("element", (int) index, elements.length);
        return Arrays.copyOfRange(elements, from, from + Math.min(count, elements.length - from));
    }

    @Override
    public Object getArray(long index, int count, Map<String, Class<?>> types) throws SQLException {
        return getArray(index, count);
    }

    @Override
    public ResultSet getResultSet() throws SQLException {
        return getResultSet(1, elements.length);
    }

    @Override
    public ResultSet getResultSet(Map<String, Class<?>> types) throws SQLException {
        return getResultSet();
    }

    @Override
    public ResultSet getResultSet(long index, int count) throws SQLException {
        List<Column> columns =
                List.of(Column.of("INDEX", ValueType.INTEGER), Column.of("VALUE", Fields.typeNamed(baseTypeName)));
        List<Row> rows = new ArrayList<>();
        for (int at = (int) index; at <= elements.length && rows.size() < count; at++) {
            Value element = ToValue.of(elements[at - 1], null, Product.POSTGRESQL);
            rows.add(Row.of(columns, List.of(Value.of(ValueType.INTEGER, Integer.toString(at)), element)));
        }
        return new HeldResultSet(null, columns, rows);
    }

    @Override
    public ResultSet getResultSet(long index, int count, Map<String, Class<?>> types) throws SQLException {
        return getResultSet(index, count);
    }

    @Override
    public void free() {}

    @Override
    public String toString() {
        return Arrays.deepToString(elements);
    }
}
