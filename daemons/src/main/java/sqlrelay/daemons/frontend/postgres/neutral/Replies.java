package sqlrelay.daemons.frontend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgWriter;

/** Gathers output, so that many small messages leave in one write. */
final class Replies {
    private static final int FULL_BYTES = 32 * 1024;

    private final PgLink.Peer peer;
    private @Nullable ByteBuf pending;

    Replies(PgLink.Peer peer) {
        this.peer = peer;
    }

    ByteBuf out() {
        if (pending == null) {
            pending = Transport.ALLOCATOR.ioBuffer(1024);
        }
        return pending;
    }

    void empty(byte type) {
        PgWriter.empty(out(), type);
    }

    void complete(String tag) {
        PgWriter.text(out(), PgProtocol.COMMAND_COMPLETE, Utf8View.of(tag));
    }

    void notice(String severity, RelayError notice) {
        boolean wouldBeAnError = severity.equals(PgErrors.ERROR) || severity.equals(PgErrors.FATAL);
        PgErrors.write(out(), wouldBeAnError ? "WARNING" : severity, notice);
    }

    /** Sends what has gathered if it is enough, and says whether more may be written now. */
    boolean hasRoom() {
        if (pending != null && pending.readableBytes() >= FULL_BYTES) {
            flush();
        }
        return peer.isWritable();
    }

    void flush() {
        ByteBuf sending = pending;
        pending = null;
        if (sending != null) {
            peer.send(sending);
        }
    }

    void release() {
        if (pending != null) {
            pending.release();
            pending = null;
        }
    }
}
