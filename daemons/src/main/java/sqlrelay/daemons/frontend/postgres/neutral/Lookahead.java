package sqlrelay.daemons.frontend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.session.Batches;
import sqlrelay.daemons.session.Request;

/** Finds what drivers send for each entry of a batch: Bind, maybe Describe, and Execute of the unnamed portal. */
final class Lookahead implements Batches.Lookahead {
    private final PgFramer input;
    private final Portals portals;
    private int offset;

    Lookahead(PgFramer input, Portals portals) {
        this.input = input;
        this.portals = portals;
    }

    @Override
    public @Nullable Request next() {
        PgReader message = take(PgProtocol.BIND);
        if (message == null) {
            return null;
        }
        Bind bind = new Bind(message, input.bytes(), portals);
        PgReader describe = take(PgProtocol.DESCRIBE);
        PgReader execute = take(PgProtocol.EXECUTE);
        boolean isEntry = bind.portalName.isEmpty()
                && (describe == null || (describe.int8() == PgProtocol.PORTAL && isUnnamed(describe, 0)))
                && execute != null
                && isUnnamed(execute, Integer.BYTES);
        return isEntry && bind.statement.command() == null && !bind.awaitsTypes()
                ? bind.statement.request(bind.portal().values)
                : null;
    }

    private static boolean isUnnamed(PgReader message, int bytesAfterName) {
        return message.string().isEmpty() && message.remaining() == bytesAfterName;
    }

    /** Passes over the next message, if it is of this type and all here. */
    private @Nullable PgReader take(byte type) {
        ByteBuf bytes = input.bytes();
        int at = bytes.readerIndex() + offset;
        if (bytes.writerIndex() - at < PgProtocol.HEADER || bytes.getByte(at) != type) {
            return null;
        }
        int length = bytes.getInt(at + 1);
        if (length < Integer.BYTES || length >= bytes.writerIndex() - at) {
            return null;
        }
        offset += 1 + length;
        return new PgReader(bytes, at);
    }
}
