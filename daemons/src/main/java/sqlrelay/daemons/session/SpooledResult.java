package sqlrelay.daemons.session;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;

/** One of a request's {@link SpooledResults}: its columns, the rows not yet read, and how it ended. */
public final class SpooledResult {
    private static final int CHUNK_BYTES = 64 * 1024;
    private static final int FIRST_CHUNK_BYTES = 128;

    private final SpooledResults owner;
    private final Spool spool;
    private final List<Column> columns;
    private final StoredRow row;
    private final ArrayDeque<Spool.Chunk> chunks = new ArrayDeque<>(1);
    private ByteBuf reading = Unpooled.EMPTY_BUFFER;
    private @Nullable ByteBuf writing;
    private long received;
    private long taken;
    private long unreadBytes;
    private @Nullable Completion completion;
    private @Nullable RelayError loss;
    private boolean discarded;

    SpooledResult(SpooledResults owner, Spool spool, List<Column> columns) {
        this.owner = owner;
        this.spool = spool;
        this.columns = columns;
        this.row = new StoredRow(columns.size());
    }

    /** None, if the statement returns no rows. */
    public List<Column> columns() {
        return columns;
    }

    /** How the statement ended; null while it runs, and if it failed. */
    public @Nullable Completion completion() {
        return completion;
    }

    /** Why the rows stop short although the database sent them all, or null. */
    public @Nullable RelayError loss() {
        return loss;
    }

    public long rowsReceived() {
        return received;
    }

    public long rowsTaken() {
        return taken;
    }

    /** Whether no row is left, and none will come. */
    public boolean isExhausted() {
        return (taken == received || discarded) && (completion != null || loss != null || owner.hasEnded());
    }

    /** The next row, valid until the next call. Null means {@link #isExhausted}, or else wait for progress. */
    public @Nullable Row poll() {
        if (!reading.isReadable() && !advance()) {
            return null;
        }
        row.readFrom(reading);
        taken++;
        return row;
    }

    /** As {@link #poll}, but the row stays to be taken. */
    public @Nullable Row peek() {
        if (!reading.isReadable() && !advance()) {
            return null;
        }
        row.readFrom(reading.duplicate());
        return row;
    }

    /** Drops the unread rows, and those still to come. */
    public void discard() {
        discarded = true;
        chunks.forEach(spool::free);
        chunks.clear();
        reading = Unpooled.EMPTY_BUFFER;
        writing = null;
        release(unreadBytes);
    }

    /** Returns the number of bytes that it keeps. */
    int add(Row added) {
        if (discarded || loss != null) {
            return 0;
        }
        ByteBuf out = writing;
        if (out == null) {
            out = Unpooled.buffer(received == 0 ? FIRST_CHUNK_BYTES : CHUNK_BYTES + CHUNK_BYTES / 8);
            writing = out;
        }
        int start = out.writerIndex();
        StoredRow.write(added, out);
        int bytes = out.writerIndex() - start;
        received++;
        unreadBytes += bytes;
        if (out.writerIndex() >= CHUNK_BYTES) {
            seal();
        }
        return bytes;
    }

    void complete(Completion completed) {
        completion = completed;
    }

    /** Hands the newest rows to the spool, which counts them against its bounds. */
    void seal() {
        if (writing == null || loss != null) {
            return;
        }
        try {
            chunks.add(spool.store(writing));
            writing = null;
        } catch (RelayError full) {
            loss = full;
        }
    }

    private boolean advance() {
        Spool.Chunk next = chunks.peek();
        if (next != null) {
            try {
                ByteBuf bytes = spool.load(next, owner::onLoaded);
                if (bytes == null) {
                    return false;
                }
                reading = bytes;
                spool.free(chunks.remove());
            } catch (RelayError unreadable) {
                loss = unreadable;
                discard();
                return false;
            }
        } else if (writing != null) {
            reading = writing;
            writing = null;
        } else {
            reading = Unpooled.EMPTY_BUFFER;
            row.bytes = reading;
            return false;
        }
        release(reading.readableBytes());
        return true;
    }

    private void release(long bytes) {
        unreadBytes -= bytes;
        owner.onReleased(bytes);
    }

    /** A view of a row that is stored as a length, -1 for NULL, and the bytes of each value. */
    private static final class StoredRow implements Row {
        private final int[] starts;
        private final int[] lengths;
        private ByteBuf bytes = Unpooled.EMPTY_BUFFER;

        StoredRow(int size) {
            starts = new int[size];
            lengths = new int[size];
        }

        static void write(Row row, ByteBuf out) {
            int size = row.size();
            if (size == 0) {
                out.writeByte(0); // A row without columns still has to be counted.
            }
            for (int column = 0; column < size; column++) {
                int length = row.length(column);
                out.writeInt(length);
                if (length > 0) {
                    row.writeTo(column, out);
                }
            }
        }

        void readFrom(ByteBuf in) {
            bytes = in;
            int at = in.readerIndex() + (starts.length == 0 ? 1 : 0);
            for (int column = 0; column < starts.length; column++) {
                lengths[column] = in.getInt(at);
                starts[column] = at + Integer.BYTES;
                at = starts[column] + Math.max(lengths[column], 0);
            }
            in.readerIndex(at);
        }

        @Override
        public int size() {
            return starts.length;
        }

        @Override
        public int length(int column) {
            return lengths[column];
        }

        @Override
        public void writeTo(int column, ByteBuf out) {
            out.writeBytes(bytes.array(), bytes.arrayOffset() + starts[column], lengths[column]);
        }
    }
}
