package sqlrelay.daemons.route;

import io.netty.buffer.ByteBuf;
import java.util.List;

/** Deals a client's COPY data out to members. Throwing a RelayError fails the COPY on all of them. */
public interface CopySplitter {
    /** Gives every member all the data. */
    CopySplitter TO_ALL = (data, members) ->
            members.forEach(member -> member.writeBytes(data, data.readerIndex(), data.readableBytes()));

    /**
     * Takes a stretch of the data, which need not end between rows and is valid only during the call.
     *
     * @param members a buffer for each member, in order, to append its share to
     */
    void onData(ByteBuf data, List<ByteBuf> members);

    /** The error that ends the COPY is this member's, and so counts the lines that it was given. */
    default void onRefusedBy(int member) {}

    /** The data has ended; a last row or a trailer can still be appended. */
    default void onEnd(List<ByteBuf> members) {}
}
