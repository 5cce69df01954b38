package sqlrelay.client.wire;

/** Rows that the client holds itself. */
public interface StoredRows extends AutoCloseable {
    /** Reads the next row, or says that there is none. */
    boolean read(RowBytes row);

    @Override
    void close();
}
