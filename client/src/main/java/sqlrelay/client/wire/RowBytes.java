package sqlrelay.client.wire;

import java.util.Arrays;
import java.util.List;
import sqlrelay.client.protocol.Tag;
import sqlrelay.core.Value;

/** Where the values of one row lie: in a reader's buffer, or in an array of the row's own. */
public final class RowBytes {
    private static final int NULL_LENGTH = -1;

    private final int[] offsets;
    private final int[] lengths;
    private byte[] array = {};
    private int start;
    private int size;

    public RowBytes(int columns) {
        offsets = new int[columns];
        lengths = new int[columns];
        Arrays.fill(lengths, NULL_LENGTH);
    }

    /** A row that owns these values. */
    public static RowBytes of(List<Value> values) {
        RowBytes row = new RowBytes(values.size());
        WireOutput joined = new WireOutput();
        for (int column = 0; column < values.size(); column++) {
            byte[] bytes = values.get(column).bytes();
            if (bytes != null) {
                row.offsets[column] = joined.size();
                row.lengths[column] = bytes.length;
                joined.raw(bytes);
            }
        }
        row.array = joined.toByteArray();
        row.size = row.array.length;
        return row;
    }

    public byte[] array() {
        return array;
    }

    public int offset(int column) {
        return start + offsets[column];
    }

    public int length(int column) {
        return lengths[column];
    }

    /** A copy of a value that is not NULL. */
    public byte[] bytes(int column) {
        return Arrays.copyOfRange(array, offset(column), offset(column) + lengths[column]);
    }

    /** Reads the next row, leaving its bytes in the input's buffer. */
    public void read(WireInput in) {
        if (lengths.length == 0) {
            throw in.malformed("a row in a result that has no columns");
        }
        in.keep();
        for (int column = 0; column < lengths.length; column++) {
            int tag = in.u16();
            if (tag == Tag.BYTES) {
                int length = in.i32();
                offsets[column] = in.pass(length);
                lengths[column] = length;
            } else if (tag == Tag.NULL) {
                lengths[column] = NULL_LENGTH;
            } else if (tag == Tag.LONG_VALUE) {
                readChunks(in, column);
            } else {
                throw in.malformed("tag " + tag + " in a row");
            }
        }
        size = in.pass(0);
        start = in.release();
        array = in.buffer();
    }

    /** Joins the chunks where they lie. Their stated total may count characters, so it is ignored. */
    private void readChunks(WireInput in, int column) {
        in.i64();
        int offset = in.pass(0);
        int total = 0;
        for (int tag = in.u16(); tag != Tag.END_OF_LONG_VALUE; tag = in.u16()) {
            if (tag != Tag.BYTES) {
                throw in.malformed("tag " + tag + " in a long value");
            }
            int length = in.i32();
            in.moveKept(in.pass(length), offset + total, length);
            total += length;
        }
        offsets[column] = offset;
        lengths[column] = total;
    }

    public void write(WireOutput out) {
        for (int column = 0; column < lengths.length; column++) {
            if (lengths[column] == NULL_LENGTH) {
                out.u16(Tag.NULL);
            } else {
                out.u16(Tag.BYTES).i32(lengths[column]).raw(array, offset(column), lengths[column]);
            }
        }
    }

    /** Moves the bytes out of the reader's buffer, which is about to be used again. */
    public void detach() {
        array = Arrays.copyOfRange(array, start, start + size);
        start = 0;
    }

    public void clear() {
        Arrays.fill(lengths, NULL_LENGTH);
        size = 0;
    }

    public RowBytes copy() {
        RowBytes copy = new RowBytes(lengths.length);
        System.arraycopy(offsets, 0, copy.offsets, 0, offsets.length);
        System.arraycopy(lengths, 0, copy.lengths, 0, lengths.length);
        copy.array = Arrays.copyOfRange(array, start, start + size);
        copy.size = size;
        return copy;
    }
}
