package sqlrelay.sqlrsh.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One row, as slices of arrays that its source may reuse for the next row. Columns count from 0. */
public interface Cells {
    /** The value's length in bytes, or -1 for NULL. */
    int length(int column);

    byte[] array(int column);

    int offset(int column);

    /** A row of whole arrays, where null is NULL. */
    static Cells of(byte[][] values) {
        return new Cells() {
            @Override
            public int length(int column) {
                return values[column] == null ? -1 : values[column].length;
            }

            @Override
            public byte[] array(int column) {
                return values[column];
            }

            @Override
            public int offset(int column) {
                return 0;
            }
        };
    }

    static Cells ofText(List<? extends @Nullable String> values) {
        byte[][] bytes = new byte[values.size()][];
        for (int column = 0; column < bytes.length; column++) {
            String value = values.get(column);
            if (value != null) {
                bytes[column] = value.getBytes(UTF_8);
            }
        }
        return of(bytes);
    }
}
