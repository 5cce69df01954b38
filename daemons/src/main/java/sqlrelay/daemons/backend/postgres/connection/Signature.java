package sqlrelay.daemons.backend.postgres.connection;

import io.netty.buffer.ByteBuf;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;

/**
 * A statement's types as the server resolved them. A client decodes rows by what it was told when it prepared the
 * statement, so it must never get rows from a copy with another signature.
 *
 * @param columns each column's name, type and modifier, in a form that is only for comparing; empty without a result
 */
public record Signature(List<Integer> parameterTypes, String columns) {

    /** Reads the answer to a Describe of a statement. */
    public static final class Reader {
        private List<Integer> parameterTypes = List.of();

        /** The signature, if this message completes it. */
        public @Nullable Signature onMessage(byte type, ByteBuf message) {
            switch (type) {
                case PgProtocol.PARAMETER_DESCRIPTION -> parameterTypes = new PgReader(message).types();
                case PgProtocol.NO_DATA -> {
                    return new Signature(parameterTypes, "");
                }
                case PgProtocol.ROW_DESCRIPTION -> {
                    return new Signature(parameterTypes, columns(new PgReader(message)));
                }
                default -> {}
            }
            return null;
        }

        private static String columns(PgReader reader) {
            int count = reader.int16();
            StringBuilder columns = new StringBuilder().append(count);
            for (int column = 0; column < count; column++) {
                columns.append('\0').append(reader.string()).append('\0');
                reader.skip(6); // The server, too, ignores which table a column comes from.
                columns.append(reader.bytes(10));
                reader.skip(2);
            }
            return columns.toString();
        }
    }
}
