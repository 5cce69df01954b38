package sqlrelay.daemons.mywire;

import static sqlrelay.daemons.mywire.MyProtocol.HEADER;
import static sqlrelay.daemons.mywire.MyProtocol.LONGEST_PACKET;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import sqlrelay.daemons.net.Framer;

/**
 * Finds MySQL's packets. What {@link Framer} calls a message is one packet; a payload of 16 MB or more takes several,
 * all but the last of the greatest length.
 */
public final class MyFramer extends Framer {
    public MyFramer() {
        super(HEADER);
    }

    @Override
    public int size() {
        return HEADER + length();
    }

    /** The next packet's length, without its header. */
    public int length() {
        return bytes().getUnsignedMediumLE(bytes().readerIndex());
    }

    public int sequence() {
        return bytes().getUnsignedByte(bytes().readerIndex() + 3);
    }

    /** Whether {@link #first} can be asked. */
    public boolean hasFirst() {
        return hasHeader() && (bytes().readableBytes() > HEADER || length() == 0);
    }

    /** The next packet's first byte, from 0 to 255, or -1 if it is empty. */
    public int first() {
        return length() == 0 ? -1 : bytes().getUnsignedByte(bytes().readerIndex() + HEADER);
    }

    /** The size of all the next payload's packets, headers included, or -1 if they are not all here. */
    public int wholeSize() {
        ByteBuf bytes = bytes();
        int at = bytes.readerIndex();
        while (!isInPieces() && bytes.writerIndex() - at >= HEADER) {
            int length = bytes.getUnsignedMediumLE(at);
            if (bytes.writerIndex() - at - HEADER < length) {
                break;
            }
            at += HEADER + length;
            if (length < LONGEST_PACKET) {
                return at - bytes.readerIndex();
            }
        }
        return -1;
    }

    public boolean hasPayload() {
        return wholeSize() >= 0;
    }

    /** A view of the next payload, which is all here. It is valid until the next {@link #add} or {@link #trim}. */
    public ByteBuf payload() {
        ByteBuf bytes = bytes();
        int size = wholeSize();
        if (size < HEADER + LONGEST_PACKET) {
            return bytes.slice(bytes.readerIndex() + HEADER, size - HEADER);
        }
        ByteBuf[] parts = new ByteBuf[size / (HEADER + LONGEST_PACKET) + 1];
        for (int index = 0; index < parts.length; index++) {
            int at = bytes.readerIndex() + index * (HEADER + LONGEST_PACKET);
            parts[index] = bytes.slice(at + HEADER, bytes.getUnsignedMediumLE(at));
        }
        return Unpooled.wrappedUnmodifiableBuffer(parts);
    }

    /** Consumes the next payload, which is all here, and gives the sequence number of the packet that is to follow. */
    public int skipPayload() {
        int size = wholeSize();
        int next = sequence() + size / (HEADER + LONGEST_PACKET) + 1;
        bytes().skipBytes(size);
        return next & 0xff;
    }
}
