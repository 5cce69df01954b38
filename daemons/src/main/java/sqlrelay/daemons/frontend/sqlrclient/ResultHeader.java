package sqlrelay.daemons.frontend.sqlrclient;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.protocol.Tag;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.SpooledResult;

/** Writes what comes before a result's rows. */
final class ResultHeader {
    private static final long UNKNOWN = -1;

    private ResultHeader() {}

    /** {@code outputs} is both encoded lists of output values, or null if the request declared none. */
    static void write(Replies replies, Profile profile, Cursor cursor, boolean resumed, @Nullable ByteBuf outputs) {
        SpooledResult result = requireNonNull(cursor.result());
        Dialect dialect = replies.dialect();
        ByteBuf out = replies.ok().writeShort(cursor.id()).writeShort(resumed ? 1 : 0);
        if (resumed) {
            out.writeLong(Math.max(0, result.rowsTaken() - 1));
        }
        Completion completion = result.loss() == null ? result.completion() : null;
        boolean countsRows = dialect.isExtended() || profile.database() == Database.POSTGRESQL;
        count(out, completion != null && countsRows ? result.rowsReceived() : UNKNOWN);
        count(out, completion == null ? UNKNOWN : affected(completion, countsRows));
        out.writeShort(cursor.wantsDescriptions() ? 1 : 0)
                .writeInt(result.columns().size());
        if (cursor.wantsDescriptions()) {
            out.writeShort(ColumnDescriptions.namesTypes(profile, dialect) ? 1 : 0);
            ColumnDescriptions.write(out, result.columns(), profile, dialect);
        }
        if (outputs != null) {
            out.writeBytes(outputs);
        } else if (dialect.hasVersion(2)) {
            out.writeShort(Tag.END).writeShort(Tag.END);
        } else {
            out.writeShort(Tag.END);
        }
    }

    private static long affected(Completion completion, boolean countsRows) {
        return countsRows || !completion.command().equals("SELECT") ? Math.max(completion.rowCount(), 0) : 0;
    }

    private static void count(ByteBuf out, long count) {
        if (count == UNKNOWN) {
            out.writeShort(0);
        } else {
            out.writeShort(1).writeLong(count);
        }
    }
}
