package sqlrelay.daemons.session;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/**
 * Where one client's unread rows wait: in memory up to a bound, then in a temporary file that only this process can
 * reach. Use it on the client's event loop; the file is read and written on another thread.
 */
public final class Spool implements AutoCloseable {
    public static final long MEMORY_BYTES = 2L << 20;
    public static final long DEFAULT_LIMIT_BYTES = 4L << 30;

    /** One thread, so that a read never overtakes the write of the same chunk. */
    private static final Executor DISK =
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("relay-spool", true));

    /** Whole rows, in memory or in the file. */
    static final class Chunk {
        private @Nullable ByteBuf bytes;
        private final int length;
        private long offset = -1;
        private boolean loading;

        private Chunk(ByteBuf bytes) {
            this.bytes = bytes;
            this.length = bytes.readableBytes();
        }
    }

    private final Executor loop;
    private final long limitBytes;
    private long inMemory;
    private long unwritten;
    private long fileEnd;
    private int chunksInFile;
    private boolean usedFile;
    private @Nullable RelayError failure;

    /** Touched on the disk thread alone. */
    private @Nullable FileChannel file;

    public Spool(Executor loop, long limitBytes) {
        this.loop = loop;
        this.limitBytes = limitBytes;
    }

    @Override
    public void close() {
        if (usedFile) {
            usedFile = false;
            onDisk(this::closeFile, () -> {});
        }
    }

    Executor loop() {
        return loop;
    }

    /** Whether the file lags so far behind that rows should stop coming. */
    boolean isBehind() {
        return unwritten > MEMORY_BYTES;
    }

    /** Runs the callback once all that was stored so far is written. */
    void whenCaughtUp(Runnable then) {
        onDisk(() -> {}, then);
    }

    /** Takes the bytes over. */
    Chunk store(ByteBuf bytes) {
        Chunk chunk = new Chunk(bytes);
        if (inMemory < MEMORY_BYTES) {
            inMemory += chunk.length;
            return chunk;
        }
        if (fileEnd + chunk.length > limitBytes) {
            throw new RelayError(
                    ErrorKind.LIMIT_EXCEEDED,
                    "the unread rows of this session's results passed %d MiB".formatted(limitBytes >> 20),
                    "",
                    "Read or close a large result before running another statement in the same session.");
        }
        chunk.bytes = null;
        chunk.offset = fileEnd;
        fileEnd += chunk.length;
        unwritten += chunk.length;
        chunksInFile++;
        usedFile = true;
        onDisk(() -> write(bytes.nioBuffer(), chunk.offset), () -> unwritten -= chunk.length);
        return chunk;
    }

    /** The chunk's bytes; or null, and then the callback runs when it is worth asking again. */
    @Nullable
    ByteBuf load(Chunk chunk, Runnable onLoaded) {
        if (chunk.offset >= 0 && failure != null) {
            throw failure;
        }
        if (chunk.bytes == null && !chunk.loading) {
            chunk.loading = true;
            byte[] bytes = new byte[chunk.length];
            onDisk(() -> read(ByteBuffer.wrap(bytes), chunk.offset), () -> {
                chunk.bytes = Unpooled.wrappedBuffer(bytes);
                onLoaded.run();
            });
        }
        return chunk.bytes;
    }

    void free(Chunk chunk) {
        if (chunk.offset < 0) {
            inMemory -= chunk.length;
        } else if (--chunksInFile == 0) {
            fileEnd = 0;
            onDisk(this::closeFile, () -> failure = null);
        }
    }

    private interface DiskWork {
        void run() throws IOException;
    }

    private void onDisk(DiskWork work, Runnable then) {
        DISK.execute(() -> {
            try {
                work.run();
                loop.execute(then);
            } catch (IOException cause) {
                loop.execute(() -> {
                    failure = new RelayError(
                            ErrorKind.LIMIT_EXCEEDED,
                            "the relay could not keep a result's unread rows in a temporary file",
                            cause.toString(),
                            "Make room in the relay's temporary directory, or read one result at a time.");
                    then.run();
                });
            }
        });
    }

    private FileChannel open() throws IOException {
        if (file == null) {
            file = FileChannel.open(
                    Files.createTempFile("sqlrelay-", ".spool"),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        }
        return file;
    }

    private void write(ByteBuffer bytes, long offset) throws IOException {
        for (long at = offset; bytes.hasRemaining(); ) {
            at += open().write(bytes, at);
        }
    }

    private void read(ByteBuffer bytes, long offset) throws IOException {
        while (bytes.hasRemaining()) {
            if (open().read(bytes, offset + bytes.position()) < 0) {
                throw new EOFException("the file is cut short");
            }
        }
    }

    private void closeFile() throws IOException {
        FileChannel closing = file;
        file = null;
        if (closing != null) {
            closing.close();
        }
    }
}
