package sqlrelay.daemons.backend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Row;

/** Takes the server's replies to one request, up to its ReadyForQuery. */
interface Exchange {
    default void onColumns(List<Column> columns) {}

    /** Takes a row that is valid only during the call. False pauses the conversation. */
    default boolean onRow(Row row) {
        return true;
    }

    /** Takes any other message, which is at the buffer's reader index. False pauses the conversation. */
    default boolean onMessage(byte type, ByteBuf message) {
        return true;
    }

    void onEnd(@Nullable RelayError failure);
}
