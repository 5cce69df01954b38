package sqlrelay.sqlrsh.format;

/** Writes one result in bounded memory. A failed write is a {@link java.io.UncheckedIOException}. */
public interface ResultWriter {
    void row(Cells row);

    /** Completes the text and flushes the stream, which stays open. */
    void finish();

    /** Flushes the rows of a result that failed, leaving out whatever would make it look whole. */
    default void abandon() {
        finish();
    }
}
