package sqlrelay.daemons.route.postgres;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.session.Completion;

/** Writes a statement's last message: the member's own where there is one, and otherwise one like it. */
final class Endings {
    private Endings() {}

    /** @param rows how many the client has been given */
    static void writeSuccess(ByteBuf out, Outcome outcome, long rows) {
        if (outcome.ending() instanceof byte[] message) {
            out.writeBytes(message);
        } else if (outcome.completion().command().isEmpty()) {
            PgWriter.empty(out, PgProtocol.EMPTY_QUERY);
        } else {
            PgWriter.text(out, PgProtocol.COMMAND_COMPLETE, tag(outcome.completion(), rows));
        }
    }

    /** @param offset the characters of the client's text that come before the statement */
    static void writeError(ByteBuf out, RelayError error, @Nullable Object ending, int offset) {
        if (!(ending instanceof byte[] message)) {
            PgErrors.write(
                    out, PgErrors.ERROR, error.position() > 0 ? error.withPosition(error.position() + offset) : error);
        } else if (offset == 0) {
            out.writeBytes(message);
        } else {
            PgErrors.copyChanging(
                    out, Unpooled.wrappedBuffer(message), 'P', at -> Integer.toString(Integer.parseInt(at) + offset));
        }
    }

    static String tag(Completion completion, long rows) {
        String command = completion.command();
        long count = completion.rowCount() < 0 && command.equals("SELECT") ? rows : completion.rowCount();
        if (count < 0 || !command.matches("SELECT|INSERT|UPDATE|DELETE|MERGE|COPY|FETCH|MOVE")) {
            return command;
        }
        return command + (command.equals("INSERT") ? " 0 " : " ") + count;
    }
}
