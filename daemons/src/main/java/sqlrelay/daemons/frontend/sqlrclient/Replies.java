package sqlrelay.daemons.frontend.sqlrclient;

import io.netty.buffer.ByteBuf;
import java.util.function.IntSupplier;
import sqlrelay.client.protocol.ErrorCode;
import sqlrelay.client.protocol.Status;
import sqlrelay.client.protocol.Tag;
import sqlrelay.core.RelayError;

/** Writes statuses, errors and notices in the dialect of the client that is connected now. */
final class Replies {
    /** Notices can't be held back at their source, so a client this far behind loses them. */
    private static final long NOTICE_BACKLOG_BYTES = 16L << 20;

    private final Profile profile;
    private final IntSupplier state;
    private ClientSocket socket;
    private Message.Answer expected = Message.Answer.NONE;
    private int cursor;

    /** The supplier gives the extension's state byte. */
    Replies(ClientSocket socket, Profile profile, IntSupplier state) {
        this.socket = socket;
        this.profile = profile;
        this.state = state;
    }

    void attach(ClientSocket next) {
        socket = next;
    }

    ClientSocket socket() {
        return socket;
    }

    Dialect dialect() {
        return socket.decoder().dialect();
    }

    TextEncoding encoding() {
        return profile.encoding(dialect());
    }

    /** Says what the client is waiting to read, should the request fail. */
    void expect(Message.Answer answer) {
        expected = answer;
    }

    /** Names the cursor that a failed result is reported on. */
    void useCursor(int id) {
        cursor = id;
    }

    ByteBuf ok() {
        ByteBuf out = socket.out().writeShort(Status.OK);
        return dialect().isExtended() ? state(out) : out;
    }

    void ok(String text) {
        encoding().s16(ok(), text, Wire.S16_BYTES);
    }

    ByteBuf state(ByteBuf out) {
        return out.writeByte(state.getAsInt());
    }

    ByteBuf endOfRows() {
        return socket.out().writeShort(dialect().hasVersion(2) ? Tag.END : Tag.END_OF_LONG_VALUE);
    }

    void error(RelayError error, boolean fatal) {
        Message.Answer answer = expected;
        expected = Message.Answer.NONE;
        if (answer == Message.Answer.NONE) {
            return;
        }
        if (answer == Message.Answer.ROWS) {
            if (!dialect().hasVersion(2)) {
                endOfRows();
                return;
            }
            socket.out().writeShort(Tag.ERROR);
        }
        long code = Errors.code(error);
        ByteBuf out =
                socket.out().writeShort(fatal ? Status.FATAL : Status.ERROR).writeLong(code);
        if (dialect().isExtended()) {
            report(state(Wire.s16(out, error.getMessage(), profile.maxErrorBytes())), error);
        } else {
            encoding().s16(out, Errors.text(error, profile.database()), profile.maxErrorBytes());
        }
        if (answer == Message.Answer.RESULT && code != ErrorCode.NO_CURSOR) {
            out.writeShort(cursor);
        }
    }

    /** Replies and rows are written whole, so wherever the client stands, a notice may come next. */
    void notice(String severity, RelayError notice) {
        if (dialect().isExtended() && socket.channel().bytesBeforeWritable() < NOTICE_BACKLOG_BYTES) {
            ByteBuf out = Wire.s16(socket.out().writeShort(Tag.NOTICE), severity);
            report(Wire.s32(out, notice.getMessage()), notice);
            socket.flush();
        }
    }

    private static void report(ByteBuf out, RelayError error) {
        Wire.s16(out, error.kind().name());
        Wire.s16(out, error.sqlState());
        Wire.s32(out, error.detail());
        Wire.s32(out, error.hint()).writeInt(error.position());
    }
}
