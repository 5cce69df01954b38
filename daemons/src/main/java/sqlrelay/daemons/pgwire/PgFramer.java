package sqlrelay.daemons.pgwire;

import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.net.Framer;

/** Finds PostgreSQL's messages: a type, a length and a body. */
public final class PgFramer extends Framer {
    public PgFramer() {
        super(PgProtocol.HEADER);
    }

    public byte type() {
        return bytes().getByte(bytes().readerIndex());
    }

    @Override
    public int size() {
        int length = bytes().getInt(bytes().readerIndex() + 1);
        if (length < 4 || length == Integer.MAX_VALUE) {
            throw new RelayError(ErrorKind.PROTOCOL_VIOLATION, "invalid message length");
        }
        return length + 1;
    }
}
