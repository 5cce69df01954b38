package sqlrelay.client.cache;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.wire.Fields;
import sqlrelay.client.wire.RowBytes;
import sqlrelay.client.wire.WireOutput;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/**
 * Saves a result as it is read, into a private draft that takes the file's name only when it is whole. Rows are being
 * taken off the wire meanwhile, so a failure to write is kept for {@link #publish} to report.
 */
public final class CacheWriter {
    private static final int CHUNK_BYTES = 64 * 1024;

    /** After this, the cache manager clears the draft of a client that died. */
    private static final Duration DRAFT_LIFETIME = Duration.ofDays(1);

    private final Path file;
    private final long ttlMillis;
    private final boolean resumed;
    private final WireOutput out = new WireOutput();
    private @Nullable Path draft;
    private @Nullable FileOutputStream stream;
    private long rowCount;
    private @Nullable RelayError failure;

    private CacheWriter(Path file, long ttlMillis, boolean resumed) {
        this.file = file;
        this.ttlMillis = ttlMillis;
        this.resumed = resumed;
    }

    /** Refuses to replace anything but a cache file or an empty one. */
    public static CacheWriter create(Path file, long ttlMillis) {
        CacheWriter writer = new CacheWriter(file, ttlMillis, false);
        try {
            boolean isEmpty = Files.isRegularFile(file, NOFOLLOW_LINKS) && Files.size(file) == 0;
            if (!isEmpty && CacheFolder.headerOf(file) == null && Files.exists(file, NOFOLLOW_LINKS)) {
                throw new RelayError(
                        ErrorKind.INVALID_INPUT, file + " exists and is not a cache file", "", "Choose another name.");
            }
            if (file.getFileSystem().supportedFileAttributeViews().contains("posix")
                    && !Files.isDirectory(writer.folder())) {
                Files.createDirectories(
                        writer.folder(),
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            } else if (!Files.isDirectory(writer.folder())) {
                Files.createDirectories(writer.folder());
            }
        } catch (IOException cause) {
            throw writer.unwritable(cause);
        }
        return writer;
    }

    /** Goes on after the rows that the file already has. */
    public static CacheWriter resume(Path file, long ttlMillis) {
        try (CacheReader earlier = new CacheReader(file)) {
            CacheWriter writer = new CacheWriter(file, ttlMillis, true);
            writer.open(earlier.columns());
            RowBytes row = new RowBytes(earlier.columns().size());
            while (earlier.read(row)) {
                writer.add(row);
            }
            return writer;
        } catch (IOException cause) {
            throw CacheReader.unreadable(file, cause);
        }
    }

    public void start(List<Column> columns) {
        if (!resumed) {
            open(columns);
        }
    }

    public void add(RowBytes row) {
        if (stream != null) {
            row.write(out);
            rowCount++;
            if (out.size() >= CHUNK_BYTES) {
                try {
                    out.drainTo(stream);
                } catch (IOException cause) {
                    fail(cause);
                }
            }
        }
    }

    /** Puts the file in place, or gives the reason why it could not be written. */
    public @Nullable RelayError publish(long affectedRows) {
        return publish(true, affectedRows);
    }

    /** Puts the rows so far in place, marked so that only {@link #resume} takes them. */
    public void publishSuspended() {
        RelayError error = publish(false, -1);
        if (error != null) {
            throw error;
        }
    }

    public void discard() {
        FileOutputStream abandoned = stream;
        stream = null;
        try (abandoned) {
            if (draft != null) {
                Files.deleteIfExists(draft);
            }
        } catch (IOException cause) {
            failure = failure == null ? unwritable(cause) : failure;
        }
    }

    private void open(List<Column> columns) {
        try {
            draft = Files.createTempFile(folder(), ".draft", null);
            stream = new FileOutputStream(draft.toFile());
            out.raw(header(DRAFT_LIFETIME.toMillis(), false, -1, 0));
            Fields.writeColumns(out, columns);
            out.drainTo(stream);
        } catch (IOException cause) {
            fail(cause);
        }
    }

    private @Nullable RelayError publish(boolean complete, long affectedRows) {
        if (stream != null && draft != null) {
            try {
                out.drainTo(stream);
                byte[] header = header(ttlMillis, complete, affectedRows, Files.size(draft));
                stream.getChannel().write(ByteBuffer.wrap(header), 0);
                stream.getFD().sync();
                stream.close();
                Files.move(draft, file, ATOMIC_MOVE);
                stream = null;
                draft = null;
            } catch (IOException cause) {
                fail(cause);
            }
        }
        return failure;
    }

    private byte[] header(long lifetimeMillis, boolean complete, long affectedRows, long fileBytes) {
        long now = System.currentTimeMillis();
        long expiry = now + Math.min(lifetimeMillis, Long.MAX_VALUE - now);
        return new CacheHeader(CacheHeader.VERSION, expiry, complete, rowCount, affectedRows, fileBytes).toBytes();
    }

    private Path folder() {
        return file.resolveSibling(".").normalize();
    }

    private void fail(IOException cause) {
        failure = unwritable(cause);
        discard();
    }

    private RelayError unwritable(IOException cause) {
        return new RelayError(
                ErrorKind.INVALID_INPUT,
                "could not cache the result in " + file,
                cause.toString(),
                "Check the folder's permissions and free space.");
    }
}
