package sqlrelay.client;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.CursorSlots.Slot;
import sqlrelay.client.ResultOptions.NameCase;
import sqlrelay.client.cache.CacheWriter;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.wire.WireOutput;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;

/**
 * What one statement gave. {@link #next} streams its rows in constant memory; {@link #buffered} gives them by index
 * instead. Other statements may run on the connection meanwhile: the rows on their way are then set aside.
 */
public final class RelayResult implements AutoCloseable {
    final ResultHeader header;
    final ResultOptions options;
    private final RowStream rows;
    private final List<Column> columns;
    private final Row row;
    private long nextRowIndex;
    private @Nullable BufferedResult buffered;
    private @Nullable RelayResult following;
    private boolean closed;

    RelayResult(ResultHeader header, ResultOptions options, RowStream rows) {
        this.header = header;
        this.options = options;
        this.rows = rows;
        this.columns = options.nameCase() == NameCase.MIXED ? header.columns() : renamed(header.columns(), options);
        this.row = new Row(columns, rows.row);
        this.nextRowIndex = header.firstRow();
    }

    /** Reads the reply to a request that has been sent, as far as its first row. */
    static RelayResult read(Slot slot, ResultOptions options, @Nullable CacheWriter cache) {
        RowStream rows = null;
        try {
            ResultHeader header = ResultHeader.read(slot);
            if (cache != null) {
                cache.start(header.columns());
            }
            rows = new RowStream(slot, header, options, cache);
            rows.awaitFirstRow();
            return new RelayResult(header, options, rows);
        } catch (RelayError failure) {
            if (rows != null) {
                rows.release();
            }
            if (cache != null) {
                cache.discard();
            }
            throw failure;
        }
    }

    /** Empty for a statement that returns no rows. Names are empty if descriptions were turned off. */
    public List<Column> columns() {
        return columns;
    }

    public List<String> getColumnNames() {
        return columns.stream().map(Column::name).toList();
    }

    public int colCount() {
        return columns.size();
    }

    /** Moves to the next row. If the statement failed part-way, this throws after the rows that came before. */
    public boolean next() {
        boolean found = rows.next();
        if (found) {
            nextRowIndex++;
        }
        return found;
    }

    /** The current row. It is always the same object, which {@link #next} refills. */
    public Row row() {
        return row;
    }

    /** Passes over rows, without fetching those that are still on the relay. */
    public void skip(long count) {
        rows.skip(count);
        nextRowIndex += count;
    }

    /** How many rows have been read or skipped, before a suspension too. */
    public long position() {
        return nextRowIndex;
    }

    /** The remaining rows by index, a buffer's worth at a time. Don't mix it with {@link #next}. */
    public BufferedResult buffered() {
        if (buffered == null) {
            buffered = new BufferedResult(this);
        }
        return buffered;
    }

    /** The rows changed or returned, or -1 if that is unknown, as it may be until the last row has been read. */
    public long affectedRows() {
        return rows.affectedRows;
    }

    /** The number of rows, if the server told it in advance, and else -1. */
    public long totalRows() {
        return header.totalRows();
    }

    /** The statement's verb, such as {@code INSERT}, once its rows have been read. Empty without the extension. */
    public String command() {
        return rows.command;
    }

    /** The keys that an insert generated, if they were asked for and the database tells. */
    public List<Value> generatedKeys() {
        return rows.generatedKeys;
    }

    /** Takes all that is left from the relay, further results too, and throws now if any of it failed. */
    public RelayResult prefetch() {
        RelayResult last = this;
        while (last != null) {
            last.rows.prefetch();
            if (last.rows.more) {
                last.following = last.requestNext();
            }
            last = last.following;
        }
        return this;
    }

    /** Closes this result and gives the one after it, or null if there is none. */
    public @Nullable RelayResult nextResultSet() {
        if (closed) {
            return null;
        }
        closed = true;
        try {
            rows.discard(true);
            if (following == null && rows.mayHaveMore()) {
                following = requestNext();
            }
            return following;
        } finally {
            rows.close();
        }
    }

    /** The relay's id for this result, which {@link RelayCursor#resumeResultSet} takes. */
    public int getResultSetId() {
        return rows.slot().id;
    }

    /**
     * Keeps the result through {@link RelayConnection#suspendSession}. It resumes after the last row that the relay has
     * sent, so set a buffer size before running the query.
     *
     * @return its id
     */
    public int suspendResultSet() {
        return rows.suspend();
    }

    /**
     * Drops the unread rows and results, and throws if one of their statements failed. Without a buffer size they are all
     * on their way and must be read, unless {@link RelayConnection#cancel} stops them first.
     */
    @Override
    public void close() {
        RelayResult result = this;
        while (result != null) {
            result.closeAlone();
            result = result.following;
        }
    }

    private void closeAlone() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            rows.discard(false);
            if (rows.more && rows.hasCursor() && rows.slot().link().isOpen()) {
                following = requestNext();
            }
        } finally {
            rows.close();
        }
    }

    /** Takes this result's rows from the relay, and says whether it is the request's last. */
    boolean prefetchAlone() {
        rows.prefetch();
        return !rows.more;
    }

    private @Nullable RelayResult requestNext() {
        Slot slot = rows.slot();
        Link link = slot.link();
        WireOutput out = link.request(Command.NEXT_RESULT).u16(slot.id);
        rows.more = false;
        rows.release();
        if (link.extended) {
            options.writeWindow(out);
        }
        if (link.call().u8() == 0) {
            if (link.extended) {
                throw link.in.malformed("an announced result that does not follow");
            }
            return null;
        }
        if (link.dialect == Dialect.V3) {
            options.writeWindow(out);
            link.send();
        } else if (!link.extended) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "there is a further result, which this dialect can't carry",
                    "",
                    "Send the statements one at a time.");
        }
        return read(slot, options, null);
    }

    private static List<Column> renamed(List<Column> columns, ResultOptions options) {
        return columns.stream()
                .map(column -> new Column(
                        options.nameCase() == NameCase.UPPER
                                ? column.name().toUpperCase(Locale.ROOT)
                                : column.name().toLowerCase(Locale.ROOT),
                        column.table(),
                        column.type(),
                        column.typeName(),
                        column.length(),
                        column.precision(),
                        column.scale(),
                        column.flags()))
                .toList();
    }
}
