package sqlrelay.federation.shard.plan;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.route.Bound;
import sqlrelay.daemons.session.Link;
import sqlrelay.federation.shard.catalog.Attribute;
import sqlrelay.federation.shard.map.KeyType;
import sqlrelay.federation.shard.sql.Operand;
import sqlrelay.federation.shard.sql.Shape;
import sqlrelay.federation.value.Texts;

/** The literals of a text and the bound values of a statement, read as keys. */
public final class Values {
    private final String sql;
    private final Bound statement;
    private final Link.Reading reading;
    private @Nullable Shape shape;

    /** @param sql the statement's own text, or one made from it with its parameters' numbers */
    public Values(String sql, Bound statement, Link.Reading reading) {
        this.sql = sql;
        this.statement = statement;
        this.reading = reading;
    }

    public Shape shape() {
        if (shape == null) {
            shape = new Shape(sql, reading.rules());
        }
        return shape;
    }

    /**
     * The canonical text of an operand, or null if only the server can tell.
     *
     * @param isStored whether it goes into the column, rather than being compared with it
     */
    public @Nullable String key(Operand operand, Attribute column, boolean isStored) {
        String text = text(operand, column.keyType());
        return text == null
                ? null
                : isStored ? column.storedKey(text) : column.keyType().canonical(text);
    }

    /** The operand as the type's input would take it, or null if it is NULL or might be converted on its way. */
    public @Nullable String text(Operand operand, KeyType type) {
        Value value = operand.isParameter() ? parameter(operand.index()) : shape().literal(operand);
        byte[] bytes = value == null ? null : value.bytes();
        if (value == null || bytes == null || !type.takes(value.type()) || !type.takes(operand.cast())) {
            return null;
        }
        String text = value.type() == ValueType.BINARY ? Texts.ofBytes(bytes) : new String(bytes, ISO_8859_1);
        boolean mayRound = operand.cast().isNumber() && operand.cast() != ValueType.DECIMAL && !text.matches("-?\\d+");
        boolean mayTrim = value.type() == ValueType.CHAR && operand.cast() != ValueType.UNKNOWN;
        return mayRound || mayTrim || !isUtf8(text, reading) ? null : text;
    }

    /** Whether a client's raw text is sure to have the bytes that it has in UTF-8. */
    public static boolean isUtf8(String text, Link.Reading reading) {
        return isUtf8(reading) || Utf8View.isAscii(text);
    }

    public static boolean isUtf8(Link.Reading reading) {
        return reading.characterSet().isEmpty() || reading.characterSet().equals("UTF8");
    }

    private @Nullable Value parameter(int index) {
        try {
            // What the server would infer for a binary value depends on the rest of the statement.
            return index >= 0 && index < statement.parameterCount()
                    ? statement.parameter(index, ValueType.UNKNOWN)
                    : null;
        } catch (RelayError unreadable) {
            return null;
        }
    }
}
