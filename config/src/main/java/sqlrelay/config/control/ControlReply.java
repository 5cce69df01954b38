package sqlrelay.config.control;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/**
 * A relay's answer to a {@link ControlRequest}.
 *
 * @param notes what was done, a line each, for the operator to read
 */
public record ControlReply(
        List<String> notes,
        @Nullable RelayStatus status,
        @Nullable Failure failure) {

    public record Failure(ErrorKind kind, String message, String detail, String hint) {}

    public static ControlReply of(RelayError error) {
        return new ControlReply(
                List.of(), null, new Failure(error.kind(), error.getMessage(), error.detail(), error.hint()));
    }
}
