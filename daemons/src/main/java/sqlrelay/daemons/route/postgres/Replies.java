package sqlrelay.daemons.route.postgres;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.route.LinkLeg;

/** Takes a member's messages up to its ReadyForQuery. */
interface Replies extends LinkLeg.Exchange {
    /** The message is at the buffer's reader index. */
    void onMessage(byte type, ByteBuf message);

    /** Takes over a buffer that holds all its messages and no more, if it can use them as they are. */
    default boolean takeWhole(ByteBuf answer) {
        return false;
    }

    /** Where a row that is too long to hold goes, piece by piece; null if it is wanted whole. */
    default @Nullable ByteBuf streamsTo() {
        return null;
    }
}
