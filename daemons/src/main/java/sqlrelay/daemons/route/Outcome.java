package sqlrelay.daemons.route;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.TransactionStatus;

/**
 * How something ended on one member.
 *
 * @param completion of its last statement. On MySQL, {@code generatedKeys} has the insert id unless that is 0
 * @param error of kind {@code CONNECTION_LOST} if it is not known whether it took effect
 * @param rows those that were kept
 * @param status the member's, afterwards
 * @param ending the protocol's own last message, by which {@link Statement#finish(Outcome)} loses no detail
 */
public record Outcome(
        Completion completion,
        @Nullable RelayError error,
        List<Row> rows,
        TransactionStatus status,
        @Nullable Object ending) {
    public static final Completion NONE = new Completion("", -1);

    public static Outcome success(Completion completion, TransactionStatus status) {
        return new Outcome(completion, null, List.of(), status, null);
    }

    public static Outcome failure(RelayError error, TransactionStatus status) {
        return new Outcome(NONE, error, List.of(), status, null);
    }

    public boolean failed() {
        return error != null;
    }

    /** Itself, unless it has an error, which is thrown. */
    public Outcome orThrow() {
        if (error != null) {
            throw error;
        }
        return this;
    }
}
