package sqlrelay.client.wire;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A queue of bytes that overflows from memory into a private, nameless file. */
final class Spool extends InputStream {
    private static final int MEMORY_BYTES = 4 * 1024 * 1024;

    private final Deque<byte[]> chunks = new ArrayDeque<>();
    private int readInChunk;
    private long stored;
    private @Nullable RandomAccessFile overflow;
    private long readInFile;

    private final OutputStream tail = new OutputStream() {
        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value});
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            stored += length;
            if (stored <= MEMORY_BYTES) {
                chunks.add(Arrays.copyOfRange(bytes, offset, offset + length));
            } else {
                RandomAccessFile file = overflow();
                file.seek(file.length());
                file.write(bytes, offset, length);
            }
        }
    };

    OutputStream tail() {
        return tail;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        byte[] chunk = chunks.peek();
        if (chunk != null) {
            int count = Math.min(length, chunk.length - readInChunk);
            System.arraycopy(chunk, readInChunk, bytes, offset, count);
            readInChunk += count;
            if (readInChunk == chunk.length) {
                chunks.remove();
                readInChunk = 0;
            }
            return count;
        }
        if (overflow == null) {
            return -1;
        }
        overflow.seek(readInFile);
        int count = overflow.read(bytes, offset, length);
        readInFile += Math.max(count, 0);
        return count;
    }

    @Override
    public void close() throws IOException {
        chunks.clear();
        if (overflow != null) {
            overflow.close();
        }
    }

    private RandomAccessFile overflow() throws IOException {
        if (overflow == null) {
            Path path = Files.createTempFile("sqlrelay-rows", null);
            overflow = new RandomAccessFile(path.toFile(), "rw");
            if (!path.toFile().delete()) {
                path.toFile().deleteOnExit(); // Windows can't remove an open file.
            }
        }
        return overflow;
    }
}
