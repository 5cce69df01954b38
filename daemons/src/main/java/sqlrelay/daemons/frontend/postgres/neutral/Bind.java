package sqlrelay.daemons.frontend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.ArrayList;
import java.util.List;
import sqlrelay.core.Value;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.pgwire.PgReader;

/** A Bind message. Reading it changes nothing. */
final class Bind {
    final String portalName;
    final Statement statement;

    private final Formats formats;
    private final byte[][] sent;
    private final Formats resultFormats;
    private boolean needsTypes;

    Bind(PgReader message, ByteBuf bytes, Portals portals) {
        portalName = Utf8View.toText(message.string());
        statement = portals.statement(Utf8View.toText(message.string()));
        formats = Formats.read(message);
        int count = message.int16();
        formats.check(count, "parameter formats", "parameters");
        if (count != statement.parameterCount()) {
            throw Errors.violation("bind message supplies %d parameters, but the prepared statement requires %d"
                    .formatted(count, statement.parameterCount()));
        }
        sent = new byte[count][];
        for (int index = 0; index < count; index++) {
            int length = message.int32();
            if (length != -1) {
                message.skip(length);
                sent[index] = ByteBufUtil.getBytes(bytes, message.position() - length, length);
            }
            needsTypes |= statement.parameterType(index) == 0
                    && ParameterValues.needsType(sent[index], formats.isBinary(index));
        }
        resultFormats = Formats.read(message);
        message.expectEnd();
    }

    /** Whether the statement must be described before the values can be read. */
    boolean awaitsTypes() {
        return needsTypes && !statement.typesAreSettled();
    }

    Portal portal() {
        List<Value> values = new ArrayList<>(sent.length);
        for (int index = 0; index < sent.length; index++) {
            values.add(ParameterValues.read(statement.parameterType(index), sent[index], formats.isBinary(index)));
        }
        return new Portal(statement, values, resultFormats);
    }
}
