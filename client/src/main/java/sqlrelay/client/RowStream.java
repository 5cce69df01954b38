package sqlrelay.client;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.CursorSlots.Slot;
import sqlrelay.client.cache.CacheWriter;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.protocol.Tag;
import sqlrelay.client.wire.Fields;
import sqlrelay.client.wire.RowBytes;
import sqlrelay.client.wire.RowQueue;
import sqlrelay.client.wire.StoredRows;
import sqlrelay.client.wire.WireInput;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;

/**
 * The rows of one result, wherever they are. In order of reading, they may be stored here, on the wire as the rest of a
 * block, and on the server waiting for a FETCH.
 */
final class RowStream {
    final RowBytes row;
    String command = "";
    long affectedRows;
    List<Value> generatedKeys = List.of();

    /** Whether the server said that another result follows. Only the extension says. */
    boolean more;

    private final int columnCount;
    private final long blockSize;
    private @Nullable Slot slot;
    private @Nullable StoredRows stored;
    private @Nullable CacheWriter cache;
    private long leftInBlock;
    private boolean finished;
    private boolean failed;

    /** A failure that is thrown once the rows before it have been read. */
    private @Nullable RelayError failure;

    RowStream(Slot slot, ResultHeader header, ResultOptions options, @Nullable CacheWriter cache) {
        this(header, options.bufferSize());
        this.slot = slot;
        this.cache = cache;
        slot.holder = this;
        if (!options.lazy()) {
            startBlock(slot.link());
        }
    }

    RowStream(ResultHeader header, StoredRows rows) {
        this(header, 0);
        stored = rows;
        finished = true;
    }

    private RowStream(ResultHeader header, long blockSize) {
        this.columnCount = header.columns().size();
        this.row = new RowBytes(columnCount);
        this.affectedRows = header.affectedRows();
        this.blockSize = blockSize;
    }

    /** Waits for the first row, so that a statement without rows is complete, or fails, before its caller goes on. */
    void awaitFirstRow() {
        if (slot != null && columnCount == 0 && leftInBlock == 0) {
            fetch(0);
        }
        if (slot != null && leftInBlock > 0 && !atRow(slot.link())) {
            throwFailure();
        }
    }

    boolean next() {
        if (stored != null && stored.read(row)) {
            return true;
        }
        while (!finished) {
            if (leftInBlock == 0) {
                fetch(0);
            }
            if (readFromWire(row)) {
                return true;
            }
        }
        row.clear();
        throwFailure();
        return false;
    }

    /** Discards rows, on the server where it can. */
    void skip(long count) {
        for (long left = count; left > 0; left--) {
            if (stored != null && stored.read(row)) {
                continue;
            }
            if (!finished && leftInBlock == 0 && cache == null) {
                fetch(left);
                return;
            }
            if (!next()) {
                return;
            }
        }
    }

    /** Leaves the wire to another request, keeping the current row and the rest of the block. */
    void makeWay() {
        row.detach();
        Link link = slot().link();
        link.reader = null;
        RowBytes ahead = new RowBytes(columnCount);
        try {
            while (leftInBlock > 0 && readFromWire(ahead)) {
                queue().add(ahead);
            }
        } catch (RelayError lost) {
            // Half a block is left on the wire, so no later reply could be understood.
            finish(lost);
            throw link.end(lost);
        }
    }

    /** Takes all the remaining rows from the server, and throws if it failed. */
    void prefetch() {
        while (!finished) {
            if (leftInBlock == 0) {
                row.detach();
                fetch(0);
            }
            makeWay();
        }
        throwFailure();
    }

    /** Lets another result have the server's cursor, if this one has no further use for it. */
    boolean giveUpCursor() {
        Link link = slot().link();
        if (link.reader == this) {
            makeWay();
        }
        if (!finished || more || !link.extended) {
            return false;
        }
        release();
        return true;
    }

    boolean hasCursor() {
        return slot != null;
    }

    /** Whether asking the server for a further result makes sense. */
    boolean mayHaveMore() {
        return slot != null && (more || (!slot.link().extended && !failed));
    }

    Slot slot() {
        if (slot == null) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "the result no longer has a cursor on the relay",
                    "",
                    "Run the query again.");
        }
        return slot;
    }

    int suspend() {
        Slot suspended = slot();
        suspended.link().request(Command.SUSPEND_RESULT).u16(suspended.id);
        suspended.link().hold();
        suspended.forget();
        if (cache != null) {
            cache.publishSuspended();
            cache = null;
        }
        release();
        return suspended.id;
    }

    /**
     * Drops the unread rows. Those already on their way are read to their end, so that a statement which also writes
     * is not cut short, and its failure is thrown.
     */
    void discard(boolean toTheEnd) {
        try {
            Link link = slot == null ? null : slot.link();
            while (link != null && link.isOpen() && !finished && (leftInBlock > 0 || toTheEnd || cache != null)) {
                if (leftInBlock == 0) {
                    fetch(0);
                }
                readFromWire(row);
            }
            if (link != null && link.cancelled) {
                failure = null;
            }
            throwFailure();
        } finally {
            row.clear();
            if (cache != null) {
                cache.discard();
                cache = null;
            }
            if (stored != null) {
                stored.close();
                stored = null;
            }
        }
    }

    /** Gives the server's cursor back, after {@link #discard}. */
    void close() {
        Slot held = slot;
        boolean abandoned = !finished;
        finished = true;
        release();
        if (held != null && abandoned && held.link().isOpen()) {
            held.abort();
        }
    }

    void release() {
        if (slot != null) {
            if (slot.link().reader == this) {
                slot.link().reader = null;
            }
            slot.holder = null;
            slot = null;
        }
    }

    private void fetch(long skipped) {
        Slot held = slot();
        Link link = held.link();
        if (link.reader == this) {
            link.reader = null;
        }
        link.request(Command.FETCH).u16(held.id).i64(skipped).i64(blockSize);
        link.send();
        startBlock(link);
    }

    private void startBlock(Link link) {
        leftInBlock = blockSize == 0 ? Long.MAX_VALUE : blockSize;
        link.reader = this;
    }

    private boolean readFromWire(RowBytes into) {
        Link link = slot().link();
        link.checkOpen();
        if (!atRow(link)) {
            return false;
        }
        into.read(link.in);
        leftInBlock--;
        if (cache != null) {
            cache.add(into);
        }
        return true;
    }

    /** Whether a row comes next on the wire. If the end does, it is read. */
    private boolean atRow(Link link) {
        WireInput in = link.in;
        while (in.peekU16() > Tag.LONG_VALUE) {
            int tag = in.u16();
            if (tag == Tag.NOTICE && link.extended) {
                link.readNotice();
                continue;
            }
            if (tag == Tag.ERROR) {
                RelayError error = link.readOutcome();
                if (error == null) {
                    throw in.malformed("an error that says OK");
                }
                finish(error);
            } else if (tag == (link.dialect == Dialect.V1 ? Tag.END_OF_LONG_VALUE : Tag.END)) {
                if (link.extended) {
                    readTrailer(link);
                }
                finish(null);
            } else {
                throw in.malformed("tag " + tag + " between rows");
            }
            return false;
        }
        return true;
    }

    private void readTrailer(Link link) {
        WireInput in = link.in;
        link.readState();
        command = in.s16();
        affectedRows = in.i64();
        more = in.u8() != 0;
        int keyCount = in.u16();
        if (keyCount > 0) {
            List<Value> keys = new ArrayList<>();
            while (keys.size() < keyCount) {
                keys.add(Fields.readValue(in));
            }
            generatedKeys = List.copyOf(keys);
        }
        if (link.connection.debug().isActive()) {
            link.connection.debug().print("end of result: " + command + " " + affectedRows);
        }
    }

    private void finish(@Nullable RelayError error) {
        finished = true;
        leftInBlock = 0;
        failed = error != null;
        failure = error;
        CacheWriter writer = cache;
        cache = null;
        if (writer != null && error != null) {
            writer.discard();
        } else if (writer != null) {
            failure = writer.publish(affectedRows);
        }
    }

    private void throwFailure() {
        RelayError error = failure;
        failure = null;
        if (error != null) {
            throw error;
        }
    }

    private RowQueue queue() {
        if (stored instanceof RowQueue queue) {
            return queue;
        }
        RowQueue queue = new RowQueue();
        stored = queue;
        return queue;
    }
}
