package sqlrelay.client.cache;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import sqlrelay.client.wire.Fields;
import sqlrelay.client.wire.RowBytes;
import sqlrelay.client.wire.StoredRows;
import sqlrelay.client.wire.StreamOwner;
import sqlrelay.client.wire.WireInput;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Streams a cached result. Replacing or removing the file meanwhile does not disturb it. */
public final class CacheReader implements StoredRows, StreamOwner {
    private final Path file;
    private final FileChannel channel;
    private final CacheHeader header;
    private final WireInput in;
    private final List<Column> columns;
    private long rowsRead;

    CacheReader(Path file) throws IOException {
        this.file = file;
        this.channel = FileChannel.open(file);
        try {
            InputStream stream = Channels.newInputStream(channel);
            CacheHeader found = CacheHeader.read(stream);
            if (found == null) {
                throw new IOException("it is not a cache file of this client");
            } else if (found.version() != CacheHeader.VERSION) {
                throw new IOException("it has format " + found.version() + ", not " + CacheHeader.VERSION);
            } else if (found.fileBytes() != channel.size()) {
                throw new IOException("it has " + channel.size() + " bytes instead of " + found.fileBytes());
            }
            header = found;
            in = new WireInput(stream, this);
        } catch (IOException failure) {
            channel.close();
            throw failure;
        }
        columns = Fields.readColumns(in, Fields.readColumnCount(in), Fields.TypeStyle.NAME_AND_VALUE_TYPE, true);
    }

    /** Nothing if the file is missing or has expired. */
    public static Optional<CacheReader> open(Path file) {
        try {
            CacheReader reader = new CacheReader(file);
            if (reader.header.hasExpired()) {
                reader.close();
                return Optional.empty();
            }
            if (!reader.header.complete()) {
                throw reader.failed(new IOException("its result was suspended before the last row"));
            }
            return Optional.of(reader);
        } catch (NoSuchFileException missing) {
            return Optional.empty();
        } catch (IOException failure) {
            throw unreadable(file, failure);
        }
    }

    public List<Column> columns() {
        return columns;
    }

    public long rowCount() {
        return header.rowCount();
    }

    public long affectedRows() {
        return header.affectedRows();
    }

    @Override
    public boolean read(RowBytes row) {
        if (rowsRead >= header.rowCount()) {
            return false;
        }
        row.read(in);
        rowsRead++;
        return true;
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException failure) {
            throw unreadable(file, failure);
        }
    }

    @Override
    public RelayError failed(IOException cause) {
        close();
        return unreadable(file, cause);
    }

    static RelayError unreadable(Path file, IOException cause) {
        return new RelayError(
                ErrorKind.INVALID_INPUT,
                "could not read the cached result in " + file,
                cause.getClass() == IOException.class ? String.valueOf(cause.getMessage()) : cause.toString(),
                "Run the query again.");
    }
}
