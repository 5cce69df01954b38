package sqlrelay.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.wire.WireOutput;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/**
 * Streams rows into one table, all or nothing. Add the values in order; a row ends after its last column. A bad row
 * fails some later call, with the row's number from 1 as the error's position if the database tells it.
 */
public final class BulkLoader implements AutoCloseable {
    private static final int CHUNK_BYTES = 64 * 1024;
    private static final int CHUNKS_IN_FLIGHT = 8;

    private final Link link;
    private final int columnCount;
    private int column;
    private int rowsInChunk;

    /** Where the chunk's two counts go in the link's buffer, or -1 between chunks. */
    private int countsOffset = -1;

    private int unanswered;
    private boolean ended;

    BulkLoader(Link link, String quotedTable, List<String> quotedColumns) {
        if (quotedColumns.isEmpty()) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "a bulk load needs at least one column");
        }
        this.link = link;
        this.columnCount = quotedColumns.size();
        WireOutput out = link.request(Command.LOAD_BEGIN).s32(quotedTable).u16(columnCount);
        for (String name : quotedColumns) {
            out.s32(name);
        }
        link.call();
        link.loading = true;
    }

    /** Adds raw bytes for a binary column, or else text in UTF-8. They are copied at once. */
    public BulkLoader add(byte[] bytes, int offset, int length) {
        chunk().i32(length).raw(bytes, offset, length);
        return endValue();
    }

    public BulkLoader add(byte @Nullable [] bytes) {
        chunk().s32(bytes);
        return endValue();
    }

    public BulkLoader add(@Nullable String text) {
        return add(text == null ? null : text.getBytes(UTF_8));
    }

    public BulkLoader addNull() {
        chunk().i32(-1);
        return endValue();
    }

    /** Stores the rows and gives their number. */
    public long finish() {
        checkRunning();
        if (column != 0) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT, "the last row has " + column + " of its " + columnCount + " values");
        }
        if (rowsInChunk > 0) {
            sendChunk();
        }
        return end(true);
    }

    /** Discards the rows, unless the load was finished. */
    @Override
    public void close() {
        if (!ended && link.isOpen()) {
            end(false);
        }
    }

    private WireOutput chunk() {
        if (countsOffset < 0) {
            checkRunning();
            countsOffset = link.request(Command.LOAD_ROWS).size();
            link.out.i32(0).i32(0);
        }
        return link.out;
    }

    private BulkLoader endValue() {
        if (++column == columnCount) {
            column = 0;
            rowsInChunk++;
            if (link.out.size() >= CHUNK_BYTES) {
                sendChunk();
            }
        }
        return this;
    }

    private void sendChunk() {
        link.out.setI32(countsOffset, rowsInChunk);
        link.out.setI32(countsOffset + Integer.BYTES, link.out.size() - countsOffset - 2 * Integer.BYTES);
        countsOffset = -1;
        rowsInChunk = 0;
        link.send();
        if (++unanswered == CHUNKS_IN_FLIGHT) {
            unanswered--;
            link.readStatus();
        }
    }

    private long end(boolean store) {
        ended = true;
        countsOffset = -1;
        link.request(Command.LOAD_END).u8(store ? 1 : 0);
        link.loading = false;
        link.send();
        for (; unanswered > 0; unanswered--) {
            // The reply to LOAD_END repeats any error, unless that ended the session.
            RelayError error = link.readOutcome();
            if (error != null && !link.isOpen()) {
                throw error;
            }
        }
        link.readStatus();
        return link.in.i64();
    }

    private void checkRunning() {
        if (ended) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "the bulk load has ended", "", "Start another.");
        }
    }
}
