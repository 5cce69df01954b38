package sqlrelay.daemons.backend.postgres.connection;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.function.Consumer;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.sharing.RowStream;

/** Passes an answer's rows on in batches, undecoded, and reads no faster than they are taken. */
final class StreamedAnswer implements Reply {
    private static final int BATCH_BYTES = 64 << 10;
    private static final int BATCHES_AHEAD = 8;

    private final PgConnection connection;
    private final RowStream rows;
    private final Answer rest;
    private ByteBuf batch = Unpooled.buffer();
    private int batches;

    /** @param rest gets all but the rows */
    StreamedAnswer(PgConnection connection, RowStream rows, Answer rest) {
        this.connection = connection;
        this.rows = rows;
        this.rest = rest;
    }

    @Override
    public void onMessage(byte type, ByteBuf message) {
        if (type != PgProtocol.DATA_ROW) {
            passBatch();
            rest.onMessage(type, message);
            return;
        }
        batch.writeBytes(message, message.readerIndex(), sizeOfNext(message));
        if (batch.readableBytes() >= BATCH_BYTES) {
            passBatch();
            if (++batches % BATCHES_AHEAD == 0) {
                connection.readAfter(rows.whenTaken());
            }
        }
    }

    private void passBatch() {
        ByteBuf full = batch;
        if (full.isReadable()) {
            batch = Unpooled.buffer();
            rows.add(taker -> decode(full, taker));
        }
    }

    private static void decode(ByteBuf messages, Consumer<String[]> taker) {
        while (messages.isReadable()) {
            taker.accept(Answer.valuesOf(messages));
            messages.skipBytes(sizeOfNext(messages));
        }
    }

    private static int sizeOfNext(ByteBuf messages) {
        return 1 + messages.getInt(messages.readerIndex() + 1);
    }
}
