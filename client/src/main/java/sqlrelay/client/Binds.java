package sqlrelay.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MICRO_OF_SECOND;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;
import static java.time.temporal.ChronoField.YEAR;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalQueries;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.protocol.BindType;
import sqlrelay.client.protocol.Extension;
import sqlrelay.client.wire.Fields;
import sqlrelay.client.wire.WireOutput;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;

/**
 * A statement's binds. A name is a placeholder's name, with or without its {@code :}, {@code @} or {@code $}, or its
 * position from 1. Values never become part of the SQL.
 */
public final class Binds {
    /** What stands in for a typed string's capacity with a server that lacks the extension. */
    private static final int DEFAULT_CAPACITY = 32_767;

    private final Map<String, Bind> inputs = new LinkedHashMap<>();
    private final Map<String, Bind> outputs = new LinkedHashMap<>();
    private final Map<String, Bind> inputOutputs = new LinkedHashMap<>();

    /** Writes an entry's type and payload. */
    private interface Bind {
        void write(WireOutput out, boolean extended);
    }

    Binds() {}

    /** The database infers the type, so this suits a column of any type. */
    public Binds inputBind(String name, @Nullable String value) {
        return put(inputs, name, sized(BindType.STRING, utf8(value)));
    }

    public Binds inputBind(String name, long value) {
        return put(inputs, name, integer(value));
    }

    public Binds inputBind(String name, double value) {
        return inputBind(name, value, 0, 0);
    }

    public Binds inputBind(String name, double value, int precision, int scale) {
        return put(inputs, name, real(value, precision, scale));
    }

    /** A date, a time or both, to the microsecond. */
    public Binds inputBind(String name, Temporal value) {
        return put(inputs, name, date(value));
    }

    /** A value with a type of its own. */
    public Binds inputBind(String name, Value value) {
        return put(inputs, name, (out, extended) -> {
            if (extended) {
                Fields.writeValue(out.u16(BindType.TYPED), value);
            } else {
                untyped(value).write(out, false);
            }
        });
    }

    public Binds inputBindBlob(String name, byte @Nullable [] value) {
        return put(inputs, name, sized(BindType.BLOB, value));
    }

    public Binds inputBindClob(String name, @Nullable String value) {
        return put(inputs, name, sized(BindType.CLOB, utf8(value)));
    }

    /** An array in the database's text form, such as <code>{1,2}</code>. */
    public Binds inputBindArray(String name, @Nullable String elements) {
        return put(inputs, name, sized(BindType.ARRAY, utf8(elements)));
    }

    public Binds inputBinds(Map<String, ? extends @Nullable String> values) {
        values.forEach((name, value) -> inputBind(name, value));
        return this;
    }

    public Binds defineOutputBindString(String name, int capacity) {
        return put(outputs, name, (out, extended) -> out.u16(BindType.STRING).i32(capacity));
    }

    public Binds defineOutputBindInteger(String name) {
        return put(outputs, name, bare(BindType.INTEGER));
    }

    public Binds defineOutputBindDouble(String name) {
        return put(outputs, name, bare(BindType.DOUBLE));
    }

    public Binds defineOutputBindDate(String name) {
        return put(outputs, name, bare(BindType.DATE));
    }

    public Binds defineOutputBindBlob(String name) {
        return put(outputs, name, sized(BindType.BLOB, new byte[0]));
    }

    public Binds defineOutputBindClob(String name) {
        return put(outputs, name, sized(BindType.CLOB, new byte[0]));
    }

    public Binds defineOutputBindCursor(String name) {
        return put(outputs, name, bare(BindType.CURSOR));
    }

    /** An output of this type and of any length. */
    public Binds defineOutputBind(String name, ValueType type) {
        return put(outputs, name, (out, extended) -> {
            if (extended) {
                out.u16(BindType.TYPED).u16(Extension.code(type));
            } else if (type == ValueType.BINARY) {
                out.u16(BindType.BLOB).i32(0);
            } else {
                out.u16(BindType.STRING).i32(DEFAULT_CAPACITY);
            }
        });
    }

    public Binds defineInputOutputBind(String name, @Nullable String value, int capacity) {
        return put(inputOutputs, name, padded(utf8(value), capacity));
    }

    public Binds defineInputOutputBind(String name, long value) {
        return put(inputOutputs, name, integer(value));
    }

    public Binds defineInputOutputBind(String name, double value, int precision, int scale) {
        return put(inputOutputs, name, real(value, precision, scale));
    }

    public Binds defineInputOutputBind(String name, Temporal value) {
        return put(inputOutputs, name, date(value));
    }

    public Binds defineInputOutputBind(String name, Value value) {
        return put(inputOutputs, name, (out, extended) -> {
            if (extended) {
                Fields.writeValue(out.u16(BindType.TYPED), value);
            } else {
                padded(value.bytes(), DEFAULT_CAPACITY).write(out, false);
            }
        });
    }

    public void clearBinds() {
        inputs.clear();
        outputs.clear();
        inputOutputs.clear();
    }

    /** A copy with only these names, or with all. */
    Binds copy(@Nullable Set<String> names) {
        Binds copy = new Binds();
        copy.inputs.putAll(inputs);
        copy.outputs.putAll(outputs);
        copy.inputOutputs.putAll(inputOutputs);
        if (names != null) {
            copy.inputs.keySet().retainAll(names);
            copy.outputs.keySet().retainAll(names);
            copy.inputOutputs.keySet().retainAll(names);
        }
        return copy;
    }

    /** In the order of a reply's values. */
    List<String> outputNames() {
        if (outputs.isEmpty() && inputOutputs.isEmpty()) {
            return List.of();
        }
        List<String> names = new ArrayList<>(outputs.keySet());
        names.addAll(inputOutputs.keySet());
        return names;
    }

    void write(WireOutput out, Dialect dialect) {
        boolean extended = dialect == Dialect.EXTENDED;
        write(out, inputs, extended);
        write(out, outputs, extended);
        if (dialect != Dialect.V1) {
            write(out, inputOutputs, extended);
        } else if (!inputOutputs.isEmpty()) {
            throw new RelayError(ErrorKind.UNSUPPORTED, "dialect v1 has no in/out binds");
        }
    }

    static String bareName(String name) {
        return !name.isEmpty() && ":@$?".indexOf(name.charAt(0)) >= 0 ? name.substring(1) : name;
    }

    /** Names only: a value may be a secret. */
    @Override
    public String toString() {
        return "in " + inputs.keySet() + ", out " + outputs.keySet() + ", in/out " + inputOutputs.keySet();
    }

    private Binds put(Map<String, Bind> list, String name, Bind bind) {
        list.put(bareName(name), bind);
        return this;
    }

    private static void write(WireOutput out, Map<String, Bind> list, boolean extended) {
        out.u16(list.size());
        for (Map.Entry<String, Bind> entry : list.entrySet()) {
            entry.getValue().write(out.s16(entry.getKey()), extended);
        }
    }

    private static Bind untyped(Value value) {
        String text = value.type() == ValueType.BINARY ? null : value.text();
        if (text == null) {
            return sized(BindType.BLOB, value.bytes());
        }
        return switch (value.type()) {
            case BOOLEAN -> integer(Texts.toBoolean(text) ? 1 : 0);
            case SMALLINT, INTEGER, BIGINT -> integer(Texts.toLong(text));
            default -> sized(BindType.STRING, value.bytes());
        };
    }

    private static Bind bare(int type) {
        return (out, extended) -> out.u16(type);
    }

    private static Bind sized(int type, byte @Nullable [] bytes) {
        return bytes == null
                ? bare(BindType.NULL)
                : (out, extended) -> out.u16(type).s32(bytes);
    }

    private static Bind padded(byte @Nullable [] bytes, int capacity) {
        return bytes == null
                ? (out, extended) -> out.u16(BindType.NULL).i32(capacity)
                : sized(BindType.STRING, Arrays.copyOf(bytes, Math.max(capacity, bytes.length)));
    }

    private static Bind integer(long value) {
        return (out, extended) -> out.u16(BindType.INTEGER).i64(value);
    }

    private static Bind real(double value, int precision, int scale) {
        return (out, extended) ->
                out.u16(BindType.DOUBLE).f64(value).i32(precision).i32(scale);
    }

    private static Bind date(Temporal given) {
        Temporal value = given instanceof Instant instant ? instant.atOffset(ZoneOffset.UTC) : given;
        if (value.isSupported(YEAR) && (value.get(YEAR) < 1 || value.get(YEAR) > Short.MAX_VALUE)) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "a date bind's year must be 1 to 32767",
                    "",
                    "Bind TimeTexts.toValue(date).");
        }
        ZoneId zone = value.query(TemporalQueries.zone());
        return (out, extended) -> {
            out.u16(BindType.DATE);
            for (ChronoField field :
                    List.of(YEAR, MONTH_OF_YEAR, DAY_OF_MONTH, HOUR_OF_DAY, MINUTE_OF_HOUR, SECOND_OF_MINUTE)) {
                out.u16(value.isSupported(field) ? value.get(field) : -1);
            }
            out.i32(value.isSupported(MICRO_OF_SECOND) ? value.get(MICRO_OF_SECOND) : -1);
            out.s16(zone == null ? "" : zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId())
                    .u8(0);
        };
    }

    private static byte @Nullable [] utf8(@Nullable String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }
}
