package sqlrelay.daemons.frontend.sqlrclient;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.protocol.Tag;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.SpooledResult;
import sqlrelay.daemons.session.SpooledResults;

/** Sends one block of a cursor's rows, as fast as they arrive and the client reads them. */
final class RowBlock {
    private static final int FLUSH_BYTES = 64 * 1024;

    private final Replies replies;
    private final Cursor cursor;
    private final SpooledResult result;
    private final List<@Nullable UnaryOperator<byte[]>> formats;
    private long skip;
    private long left;

    /** A limit of 0 is all rows. */
    RowBlock(Replies replies, Profile profile, Cursor cursor, long skip, long limit) {
        this.replies = replies;
        this.cursor = cursor;
        this.result = requireNonNull(cursor.result());
        this.formats = ValueFormats.of(result.columns(), profile, replies.dialect());
        this.skip = skip;
        // A client can't count rows that have no columns.
        this.left = limit == 0 || result.columns().isEmpty() ? Long.MAX_VALUE : limit;
        replies.expect(Message.Answer.ROWS);
    }

    /** Sends what it can, and tells whether the block is complete. It throws what cut the rows short. */
    boolean advance() {
        ClientSocket socket = replies.socket();
        while (socket.channel().isWritable()) {
            ByteBuf out = socket.out();
            while (out.writerIndex() < FLUSH_BYTES) {
                Row row = result.poll();
                if (row == null) {
                    boolean ended = end();
                    if (!ended) {
                        socket.flush();
                    }
                    return ended;
                }
                if (skip > 0) {
                    skip--;
                } else {
                    writeWhole(row, out);
                    if (--left == 0) {
                        return true;
                    }
                }
            }
            socket.flush();
            socket.out().ensureWritable(2 * FLUSH_BYTES);
        }
        return false;
    }

    private void writeWhole(Row row, ByteBuf out) {
        int start = out.writerIndex();
        try {
            write(row, out);
        } catch (RelayError unconvertible) {
            out.writerIndex(start);
            throw unconvertible;
        }
    }

    private void write(Row row, ByteBuf out) {
        for (int column = 0; column < row.size(); column++) {
            int length = row.length(column);
            UnaryOperator<byte[]> format = formats.isEmpty() ? null : formats.get(column);
            if (length < 0) {
                out.writeShort(Tag.NULL);
            } else if (format == null) {
                row.writeTo(column, out.writeShort(Tag.BYTES).writeInt(length));
            } else {
                Wire.value(out, format.apply(requireNonNull(row.bytes(column))));
            }
        }
    }

    /** The rows end only once it is known what follows them, since the request may yet fail at its commit. */
    private boolean end() {
        if (!result.isExhausted()) {
            return false;
        }
        if (result.loss() != null) {
            throw result.loss();
        }
        boolean more = cursor.hasNextResult();
        SpooledResults results = cursor.results();
        // Few of the original's clients ask for further results, so they hear now of a later statement's failure.
        if (results.failure() != null && !(more && replies.dialect().isExtended())) {
            throw cursor.locate(results.failure());
        }
        if (!more && !results.hasEnded()) {
            return false;
        }
        ByteBuf out = replies.endOfRows();
        if (replies.dialect().isExtended()) {
            Completion completion = requireNonNull(result.completion());
            Wire.s16(replies.state(out), completion.command());
            out.writeLong(completion.rowCount()).writeBoolean(more);
            List<Value> keys = completion.generatedKeys();
            int count = Math.min(keys.size(), Wire.S16_BYTES);
            out.writeShort(count);
            for (int key = 0; key < count; key++) {
                Wire.typedValue(out, keys.get(key));
            }
        }
        return true;
    }
}
