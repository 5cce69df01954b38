package sqlrelay.daemons.session;

import io.netty.buffer.ByteBuf;

/** Takes many rows at once, as the packets of MySQL's text protocol, so that the event loop need not look into them. */
public interface RowPackets {
    /** The most bytes in one call. A longer row goes to {@link ResultSink#onRow}. */
    int MOST_BYTES = 16 << 10;

    /**
     * Takes whole packets, a row in each, which are valid only during the call.
     *
     * @return as {@link ResultSink#onRow}
     */
    boolean onRows(ByteBuf packets, int count);
}
