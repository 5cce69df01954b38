package sqlrelay.client.wire;

import java.io.IOException;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Rows that had to be taken off the wire before they were wanted, in bounded memory. */
public final class RowQueue implements StoredRows, StreamOwner {
    private static final int CHUNK_BYTES = 64 * 1024;

    private final Spool spool = new Spool();
    private final WireOutput out = new WireOutput();
    private final WireInput in = new WireInput(spool, this);
    private long size;

    public void add(RowBytes row) {
        row.write(out);
        size++;
        if (out.size() >= CHUNK_BYTES) {
            flush();
        }
    }

    @Override
    public boolean read(RowBytes row) {
        if (size == 0) {
            return false;
        }
        flush();
        row.read(in);
        size--;
        return true;
    }

    @Override
    public void close() {
        size = 0;
        try {
            spool.close();
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    @Override
    public RelayError failed(IOException cause) {
        return new RelayError(
                ErrorKind.LIMIT_EXCEEDED,
                "could not keep a result's unread rows in a temporary file",
                cause.toString(),
                "Free space in java.io.tmpdir, or read each result before starting the next.");
    }

    private void flush() {
        try {
            out.drainTo(spool.tail());
        } catch (IOException failure) {
            throw failed(failure);
        }
    }
}
