package sqlrelay.federation.run;

import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/**
 * One column of a chunk that is being filled for the engine. The driver's setters take a lock for each number, which makes
 * them some thirty times as slow as a store; they leave the JVM for each text, and have no infinite timestamp. So numbers go
 * straight into the vector's memory, and texts all at once. SameAnswersTest fails if a new driver lays that out otherwise.
 */
final class EngineColumn {
    private static final Field MEMORY = field("data");
    private static final Field VALIDITY = field("validity");

    private final DuckDBWritableVector vector;
    private final ByteBuffer memory;
    private @Nullable String @Nullable [] texts;

    EngineColumn(DuckDBWritableVector vector) {
        this.vector = vector;
        try {
            this.memory = (ByteBuffer) MEMORY.get(vector);
            // The driver begins with every row NULL.
            ByteBuffer validity = (ByteBuffer) VALIDITY.get(vector);
            for (int at = 0; at < validity.limit(); at += Long.BYTES) {
                validity.putLong(at, -1L);
            }
        } catch (IllegalAccessException failure) {
            throw new LinkageError(failure.getMessage(), failure);
        }
    }

    void setNull(int row) {
        vector.setNull(row);
    }

    void setBoolean(int row, boolean value) {
        memory.put(row, (byte) (value ? 1 : 0));
    }

    void setShort(int row, short value) {
        memory.putShort(row * Short.BYTES, value);
    }

    /** Also a date's days since 1970. */
    void setInt(int row, int value) {
        memory.putInt(row * Integer.BYTES, value);
    }

    /** Also a timestamp's microseconds since 1970, or the digits of a decimal that fits. */
    void setLong(int row, long value) {
        memory.putLong(row * Long.BYTES, value);
    }

    void setFloat(int row, float value) {
        memory.putFloat(row * Float.BYTES, value);
    }

    void setDouble(int row, double value) {
        memory.putDouble(row * Double.BYTES, value);
    }

    void setWideDecimal(int row, BigDecimal value) {
        vector.setBigDecimal(row, value);
    }

    void setText(int row, String value) {
        if (texts == null) {
            texts = new String[(int) vector.rowCount()];
        }
        texts[row] = value;
    }

    void finish(int rows) {
        if (texts != null) {
            vector.setStrings(0, Arrays.copyOf(texts, rows));
        }
    }

    private static Field field(String name) {
        try {
            Field field = DuckDBWritableVector.class.getDeclaredField(name);
            field.setAccessible(true);
            return field;
        } catch (NoSuchFieldException failure) {
            throw new LinkageError("this is not the version of DuckDB's driver that the relay was built with", failure);
        }
    }
}
