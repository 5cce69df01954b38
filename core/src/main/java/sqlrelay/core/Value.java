package sqlrelay.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A bound or returned value, in the form that {@link ValueType} describes. */
public final class Value {
    public static final Value NULL = new Value(ValueType.UNKNOWN, null);

    private final ValueType type;
    private final byte @Nullable [] bytes;

    /** Keeps the array without copying it; null is SQL NULL. */
    public Value(ValueType type, byte @Nullable [] bytes) {
        this.type = type;
        this.bytes = bytes;
    }

    public static Value of(ValueType type, @Nullable String text) {
        return new Value(type, text == null ? null : text.getBytes(UTF_8));
    }

    public ValueType type() {
        return type;
    }

    public byte @Nullable [] bytes() {
        return bytes;
    }

    public @Nullable String text() {
        return bytes == null ? null : new String(bytes, UTF_8);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Value value && type == value.type && Arrays.equals(bytes, value.bytes);
    }

    @Override
    public int hashCode() {
        return 31 * type.hashCode() + Arrays.hashCode(bytes);
    }

    /** Leaves out the content, which may be a secret. */
    @Override
    public String toString() {
        return type + (bytes == null ? " null" : " of " + bytes.length + " bytes");
    }
}
