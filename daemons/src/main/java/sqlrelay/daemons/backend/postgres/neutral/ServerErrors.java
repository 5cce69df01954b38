package sqlrelay.daemons.backend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import java.util.List;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.LinkConversation;
import sqlrelay.daemons.pgwire.PgErrors;

/** Gives the errors that come through a link the kinds that front ends act on. */
public final class ServerErrors {
    private static final List<ErrorKind> RELAY_KINDS = List.of(
            ErrorKind.POOL_EXHAUSTED,
            ErrorKind.DATABASE_DOWN,
            ErrorKind.CANCELLED,
            ErrorKind.LIMIT_EXCEEDED,
            ErrorKind.UNSUPPORTED);

    private ServerErrors() {}

    public static RelayError read(ByteBuf message) {
        RelayError error = PgErrors.read(message);
        if (PgErrors.fields(message).containsKey('R')) {
            return error; // Only the server names the routine that failed.
        }
        if (error.getMessage().startsWith("too many clients are waiting")) {
            return LinkConversation.as(ErrorKind.QUEUE_FULL, error);
        }
        return RELAY_KINDS.stream()
                .filter(kind -> kind.sqlState().equals(error.sqlState()))
                .findFirst()
                .map(kind -> LinkConversation.as(kind, error))
                .orElse(error);
    }
}
