package sqlrelay.daemons.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.ByteToMessageDecoder;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a stream's bytes and finds its messages. The reader pulls: it looks at the next message, and consumes it
 * when it is ready to, whole or piece by piece. The reader also sets the limit on size.
 */
public abstract class Framer {
    private static final int LARGE = 4 << 20;

    private final int headerSize;
    private ByteBuf bytes = Unpooled.EMPTY_BUFFER;
    private int piecesLeft;

    protected Framer(int headerSize) {
        this.headerSize = headerSize;
    }

    /** Takes over the buffer. */
    public void add(ByteBuf more) {
        if (bytes.readableBytes() > LARGE && bytes.refCnt() == 1 && bytes.writableBytes() < more.readableBytes()) {
            // Netty grows large buffers in fixed steps, which would copy a long message over and over.
            bytes.ensureWritable(bytes.readableBytes() / 2, false);
        }
        bytes = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(Transport.ALLOCATOR, bytes, more);
    }

    /** The unread bytes. Between messages, the reader index is at the next one's header. */
    public ByteBuf bytes() {
        return bytes;
    }

    /** Whether {@link #size} can be asked. */
    public boolean hasHeader() {
        return piecesLeft == 0 && bytes.readableBytes() >= headerSize;
    }

    /** Whether the next message is all here. */
    public boolean hasMessage() {
        return hasHeader() && bytes.readableBytes() >= size();
    }

    /** The next message's size, header included. */
    public abstract int size();

    /** Consumes the next message, which is all here. */
    public void skip() {
        bytes.skipBytes(size());
    }

    /** Starts to consume a message in pieces; this many of its bytes are still to be taken. */
    public void beginPieces(int count) {
        piecesLeft = count;
    }

    public boolean isInPieces() {
        return piecesLeft > 0;
    }

    /** Consumes what is here of the current message. The slice is valid until the next {@link #add} or {@link #trim}. */
    public ByteBuf nextPiece() {
        int count = Math.min(piecesLeft, bytes.readableBytes());
        piecesLeft -= count;
        return bytes.readSlice(count);
    }

    /** The same, copying the bytes to a buffer, or dropping them if there is none. */
    public void movePiece(@Nullable ByteBuf target) {
        int count = Math.min(piecesLeft, bytes.readableBytes());
        piecesLeft -= count;
        if (target == null) {
            bytes.skipBytes(count);
        } else {
            target.writeBytes(bytes, count);
        }
    }

    /** Lets go of what has been consumed. Call it after each round of reading. */
    public void trim() {
        if (!bytes.isReadable()) {
            bytes.release();
            bytes = Unpooled.EMPTY_BUFFER;
        } else if (bytes.refCnt() == 1) {
            bytes.discardSomeReadBytes();
        }
    }

    /** Gives up its buffer, with all that is unread. */
    public ByteBuf takeAll() {
        ByteBuf all = bytes;
        bytes = Unpooled.EMPTY_BUFFER;
        return all;
    }

    /** Gives up its buffer, emptied, for other use if all of it has been consumed. Otherwise null. */
    public @Nullable ByteBuf takeSpent() {
        return bytes.isReadable() || !isOwned(bytes) ? null : takeAll().clear();
    }

    /** Whether whoever holds this buffer may write to it, at any length. */
    public static boolean isOwned(ByteBuf buffer) {
        return buffer.maxCapacity() == Integer.MAX_VALUE
                && buffer.unwrap() == null
                && buffer.refCnt() == 1
                && !buffer.isReadOnly();
    }

    public void release() {
        bytes.release();
        bytes = Unpooled.EMPTY_BUFFER;
        piecesLeft = 0;
    }
}
