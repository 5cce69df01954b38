package sqlrelay.client.cache;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How a cache file starts. The columns and then the rows follow, as the protocol's extension writes them. The magic,
 * version and expiry keep their places in every version, so that any cache manager can clear any file.
 *
 * @param complete false if the result was suspended before its end
 * @param fileBytes the length of the whole file
 */
record CacheHeader(
        int version, long expiresAtMillis, boolean complete, long rowCount, long affectedRows, long fileBytes) {
    static final int VERSION = 1;

    private static final byte[] MAGIC = "SQLRELAY RESULT\0".getBytes(US_ASCII);

    static final int BYTES = MAGIC.length + Integer.BYTES + 1 + 4 * Long.BYTES;

    /** Null if this is no cache file. */
    static @Nullable CacheHeader read(InputStream stream) throws IOException {
        byte[] bytes = stream.readNBytes(BYTES);
        if (bytes.length < BYTES || !Arrays.equals(bytes, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
            return null;
        }
        ByteBuffer fields = ByteBuffer.wrap(bytes).position(MAGIC.length);
        return new CacheHeader(
                fields.getInt(),
                fields.getLong(),
                fields.get() != 0,
                fields.getLong(),
                fields.getLong(),
                fields.getLong());
    }

    byte[] toBytes() {
        return ByteBuffer.allocate(BYTES)
                .put(MAGIC)
                .putInt(version)
                .putLong(expiresAtMillis)
                .put((byte) (complete ? 1 : 0))
                .putLong(rowCount)
                .putLong(affectedRows)
                .putLong(fileBytes)
                .array();
    }

    boolean hasExpired() {
        return expiresAtMillis <= System.currentTimeMillis();
    }
}
