package sqlrelay.daemons.route.postgres;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.frontend.postgres.neutral.Formats;
import sqlrelay.daemons.frontend.postgres.neutral.ParameterValues;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgType;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.route.RouteErrors;

/** A statement with its bound values. No member keeps it until it is executed. */
final class Portal {
    final String name;
    final Prepared statement;

    /** The member on which it is suspended. */
    @Nullable
    PgLeg leg;

    /** Once it has run: the rows that the client has yet to fetch, unless a member keeps them. */
    @Nullable
    Remainder remainder;

    /** How many savepoints were made before it and still stand. */
    int depth;

    boolean hasRun;
    boolean returnsRows;

    /** The Bind after its two names. */
    private final ByteBuf bind;

    private int @Nullable [] valuesAt;
    private Formats parameterFormats = Formats.TEXT;

    /** Copies the rest of the Bind, whose names the reader has passed. */
    Portal(String name, Prepared statement, ByteBuf input, PgReader rest) {
        this.name = name;
        this.statement = statement;
        this.bind = Unpooled.wrappedBuffer(ByteBufUtil.getBytes(input, rest.position(), rest.remaining()));
    }

    int parameterCount() {
        return valuesAt().length - 1;
    }

    /** A Query, which has no portal, has no parameters. */
    static Value parameter(@Nullable Portal portal, int index, ValueType assumed) {
        if (portal == null) {
            throw RouteErrors.of("42P02", "there is no parameter $" + (index + 1));
        }
        return portal.parameter(index, assumed);
    }

    private Value parameter(int index, ValueType assumed) {
        int at = valueAt(index);
        int length = bind.getInt(at);
        int oid = statement.typeOf(index);
        if ((oid == 0 || oid == PgType.UNKNOWN.oid()) && assumed != ValueType.UNKNOWN) {
            oid = PgType.of(assumed).oid();
        }
        return ParameterValues.read(
                oid,
                length < 0 ? null : ByteBufUtil.getBytes(bind, at + Integer.BYTES, length),
                parameterFormats.isBinary(index));
    }

    Formats resultFormats() {
        return Formats.read(new PgReader(bind, resultsAt(), bind.writerIndex()));
    }

    /** Writes a Bind of these of its values, or of all for null. */
    void writeBind(ByteBuf out, String portal, String prepared, @Nullable List<Integer> chosen, boolean wantsText) {
        int begun = PgWriter.begin(out, PgProtocol.BIND);
        PgWriter.string(out, portal);
        PgWriter.string(out, prepared);
        if (chosen == null && !wantsText) {
            out.writeBytes(bind, 0, bind.writerIndex());
        } else {
            writeValues(out, chosen);
            if (wantsText) {
                out.writeShort(0);
            } else {
                out.writeBytes(bind, resultsAt(), bind.writerIndex() - resultsAt());
            }
        }
        PgWriter.end(out, begun);
    }

    /** Throws unless each of these was bound. */
    void require(@Nullable List<Integer> chosen) {
        if (chosen != null) {
            valuesAt();
            chosen.forEach(this::valueAt);
        }
    }

    private void writeValues(ByteBuf out, @Nullable List<Integer> chosen) {
        if (chosen == null) {
            out.writeBytes(bind, 0, resultsAt());
            return;
        }
        out.writeShort(chosen.size());
        chosen.forEach(index -> out.writeShort(parameterFormats.isBinary(index) ? 1 : 0));
        out.writeShort(chosen.size());
        chosen.forEach(index -> out.writeBytes(bind, valueAt(index), valuesAt()[index + 1] - valueAt(index)));
    }

    private int resultsAt() {
        return valuesAt()[parameterCount()];
    }

    private int valueAt(int index) {
        if (index >= parameterCount()) {
            throw new RelayError(
                    ErrorKind.PROTOCOL_VIOLATION,
                    "bind message supplies %d parameters, but prepared statement \"%s\" requires more"
                            .formatted(parameterCount(), statement.name));
        }
        return valuesAt()[index];
    }

    /** Where each value's length stands, and then where the last value ends. */
    private int[] valuesAt() {
        if (valuesAt == null) {
            PgReader reader = new PgReader(bind, 0, bind.writerIndex());
            parameterFormats = Formats.read(reader);
            int[] found = new int[reader.int16() + 1];
            parameterFormats.check(found.length - 1, "parameter formats", "parameters");
            for (int index = 0; index < found.length - 1; index++) {
                found[index] = reader.position();
                reader.skipValue();
            }
            found[found.length - 1] = reader.position();
            valuesAt = found;
        }
        return valuesAt;
    }
}
