package sqlrelay.client;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import sqlrelay.client.CursorSlots.Slot;
import sqlrelay.client.protocol.ErrorCode;
import sqlrelay.client.wire.Fields;
import sqlrelay.client.wire.Fields.TypeStyle;
import sqlrelay.client.wire.WireInput;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;

/**
 * What a result says before its rows. Counts are -1 where they are unknown.
 *
 * @param firstRow the index of the first row that follows, which is 0 unless the result was resumed
 * @param outputs the values of the output binds, and then of the in/out binds
 */
record ResultHeader(long firstRow, long totalRows, long affectedRows, List<Column> columns, List<Value> outputs) {

    static ResultHeader read(Slot slot) {
        Link link = slot.link();
        WireInput in = link.in;
        RelayError error = link.readOutcome();
        if (error != null) {
            slot.query = null;
            if (link.isOpen() && error.number() != ErrorCode.NO_CURSOR) {
                slot.setId(in.u16());
            }
            throw error;
        }
        slot.setId(in.u16());
        long lastRowRead = in.u16() == 0 ? 0 : in.i64();
        long totalRows = in.u16() == 0 ? -1 : in.i64();
        long affectedRows = in.u16() == 0 ? -1 : in.i64();
        boolean described = in.u16() != 0;
        int count = Fields.readColumnCount(in);
        List<Column> columns;
        if (described) {
            TypeStyle style =
                    in.u16() == 0 ? TypeStyle.ID : link.extended ? TypeStyle.NAME_AND_VALUE_TYPE : TypeStyle.NAME;
            columns = Fields.readColumns(in, count, style, link.dialect != Dialect.V1);
        } else {
            columns = Collections.nCopies(count, Column.of("", ValueType.UNKNOWN));
        }
        List<Value> outputs = new ArrayList<>(0);
        Fields.readOutputs(in, outputs);
        if (link.dialect != Dialect.V1) {
            Fields.readOutputs(in, outputs);
        }
        // The protocol can't tell one row read from none.
        return new ResultHeader(lastRowRead <= 0 ? 0 : lastRowRead + 1, totalRows, affectedRows, columns, outputs);
    }
}
