package sqlrelay.daemons.frontend.postgres.neutral;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.pgwire.Bytea;
import sqlrelay.daemons.pgwire.PgType;

/** Reads a Bind's values, in text or binary format, into the neutral form. */
public final class ParameterValues {
    static final byte JSONB_VERSION = 1;
    private static final Set<String> TRUE = Set.of("t", "true", "y", "yes", "on", "1");
    private static final Set<String> FALSE = Set.of("f", "false", "n", "no", "off", "0");

    private ParameterValues() {}

    /** Whether a value that came with no type could be misread unless its type is found out. */
    static boolean needsType(byte @Nullable [] bytes, boolean isBinary) {
        return bytes != null
                && (isBinary || DateTimes.hasZone(bytes) || (bytes.length >= 2 && bytes[0] == '\\' && bytes[1] == 'x'));
    }

    /** {@code oid} is 0 for a value of no known type. */
    public static Value read(int oid, byte @Nullable [] bytes, boolean isBinary) {
        ValueType type = PgType.valueTypeOf(oid);
        if (bytes == null) {
            return new Value(type, null);
        }
        if (!isBinary) {
            return fromText(type, bytes);
        }
        if (oid == 0) {
            return new Value(Utf8.isValid(bytes) ? ValueType.UNKNOWN : ValueType.BINARY, bytes);
        }
        PgType known = PgType.find(oid);
        if (known == null || (type == ValueType.UNKNOWN && known != PgType.UNKNOWN)) {
            throw Errors.unsupported(
                    "a binary parameter of type " + (known == null ? oid : known.catalogName())
                            + " can't be passed to this database",
                    "Send it as text.");
        }
        try {
            ByteBuffer in = ByteBuffer.wrap(bytes);
            Value value = new Value(type, fromBinary(known, in));
            if (!in.hasRemaining()) {
                return value;
            }
        } catch (BufferUnderflowException
                | IllegalArgumentException
                | ArithmeticException
                | DateTimeException malformed) {
            throw badFormat(known);
        }
        throw badFormat(known);
    }

    private static Value fromText(ValueType type, byte[] bytes) {
        return switch (type) {
            case BINARY -> new Value(type, Bytea.decode(bytes));
            case BOOLEAN -> Value.of(type, truth(new String(bytes, UTF_8)));
            case DATE, TIME, TIMESTAMP -> Value.of(type, DateTimes.fit(new String(Utf8.checked(bytes), UTF_8), type));
            default -> new Value(type, Utf8.checked(bytes));
        };
    }

    private static String truth(String text) {
        String word = text.strip().toLowerCase(Locale.ROOT);
        if (!TRUE.contains(word) && !FALSE.contains(word)) {
            throw Errors.of("22P02", "invalid input syntax for type boolean");
        }
        return Boolean.toString(TRUE.contains(word));
    }

    private static byte[] fromBinary(PgType type, ByteBuffer in) {
        return switch (type) {
            case BYTEA -> rest(in);
            case BOOL -> text(in.get() != 0);
            case INT2 -> text(in.getShort());
            case INT4 -> text(in.getInt());
            case OID -> text(Integer.toUnsignedLong(in.getInt()));
            case INT8 -> text(in.getLong());
            case FLOAT4 -> text(in.getFloat());
            case FLOAT8 -> text(in.getDouble());
            case NUMERIC -> text(Numerics.read(in));
            case UUID -> text(new UUID(in.getLong(), in.getLong()));
            case DATE, TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ, INTERVAL -> text(DateTimes.read(in, type));
            case JSONB -> {
                if (in.get() != JSONB_VERSION) {
                    throw badFormat(type);
                }
                yield Utf8.checked(rest(in));
            }
            default -> Utf8.checked(rest(in));
        };
    }

    private static byte[] rest(ByteBuffer in) {
        byte[] bytes = new byte[in.remaining()];
        in.get(bytes);
        return bytes;
    }

    private static byte[] text(Object value) {
        return value.toString().getBytes(UTF_8);
    }

    private static RelayError badFormat(PgType type) {
        return Errors.of("22P03", "incorrect binary data format in a bind parameter of type " + type.catalogName());
    }
}
