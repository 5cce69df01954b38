package sqlrelay.federation.run;

import java.sql.SQLException;
import java.util.Locale;
import java.util.Objects;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Type;

/** Turns the engine's errors into those that PostgreSQL gives for the same cause. */
final class EngineErrors {
    private EngineErrors() {}

    static RelayError noRoomToSpill() {
        return Errors.of(
                "53100",
                "the query has no more room to spill to disk",
                "Raise spilllimit, or set spilldirectory to a larger disk.");
    }

    static RelayError of(SQLException failure) {
        String message = Objects.toString(failure.getMessage(), "");
        String first = message.lines().findFirst().orElse("");
        if (message.toLowerCase(Locale.ROOT).contains("division by zero")) {
            return Errors.divisionByZero();
        }
        if (message.contains("More than one row returned by a subquery")) {
            return Errors.of("21000", "more than one row returned by a subquery used as an expression");
        }
        if (message.contains("must not end with escape character")) {
            return Errors.of("22025", "LIKE pattern must not end with escape character");
        }
        if (message.matches("(?s).*(Date out of range|not in timestamp range|subtract infinite dates).*")) {
            return Errors.of("22008", "date or timestamp out of range");
        }
        if (message.contains("max_temp_directory_size") || message.contains("No space left")) {
            return noRoomToSpill();
        }
        if (message.contains("Out of Memory")) {
            return Errors.of(
                    "53200",
                    "the query needs more memory than the relay's engine has",
                    "Raise enginememory, or run fewer large queries at once.");
        }
        if (message.contains("DECIMAL")
                && message.matches("(?s).*(Overflow|out of range|Could not cast).*")
                && !message.contains("type INT")) {
            return Errors.unsupported(
                    "a number of over " + Type.MOST_DIGITS + " digits in this place",
                    "Cast the column to numeric, without a precision.");
        }
        if (message.matches("(?s).*(Overflow|Out of Range|out of range|Failed to cast decimal).*")) {
            return Errors.outOfRange(
                    message.contains("INT64")
                            ? "bigint out of range"
                            : message.contains("INT16")
                                    ? "smallint out of range"
                                    : message.contains("INT32") ? "integer out of range" : "value out of range");
        }
        RelayError refusal = new RelayError(
                ErrorKind.UNSUPPORTED,
                "the relay's engine can't finish this query",
                first,
                "Rewrite it, or run it on one server.");
        refusal.initCause(failure);
        return refusal;
    }
}
