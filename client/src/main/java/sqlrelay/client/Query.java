package sqlrelay.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import sqlrelay.client.CursorSlots.Slot;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.wire.WireOutput;

/** SQL as it is sent. A server cursor that has had this very object can run it again without the text. */
final class Query {
    final String sql;
    final String clientInfo;
    private final byte[] bytes;

    /** Whether a batch has shown it to be a change of rows with one result. */
    boolean isLoneChange;

    Query(String sql, String clientInfo) {
        this.sql = sql;
        this.clientInfo = clientInfo;
        this.bytes = sql.getBytes(UTF_8);
    }

    /** With the extension, equal text will do, so that a statement prepared anew for each use is not sent anew. */
    boolean isKnownTo(Slot slot) {
        Query known = slot.query;
        return known == this
                || (known != null
                        && slot.link().extended
                        && known.sql.equals(sql)
                        && known.clientInfo.equals(clientInfo));
    }

    /** Writes a request as far as its binds. */
    WireOutput start(Slot slot, boolean afterBegin) {
        if (isKnownTo(slot)) {
            return slot.link().request(Command.REEXECUTE, afterBegin).u16(slot.id);
        }
        WireOutput out = slot.link().request(Command.NEW_QUERY, afterBegin);
        slot.writeChoice(out);
        return out.s64(clientInfo).s32(bytes);
    }
}
