package sqlrelay.daemons.firewall;

import java.time.Duration;
import sqlrelay.config.control.FirewallStatus.Reason;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Why the firewall says no, and what the client is told. The error quotes nothing of the statement. */
record Refusal(Reason reason, RelayError error) {
    private static final String NOT_RUN = "The statement was not run.";

    static Refusal filtered(int line, String message, int number) {
        RelayError error = message.isEmpty()
                ? new RelayError(
                        ErrorKind.FORBIDDEN,
                        "the statement is refused by the filter on line " + line,
                        NOT_RUN,
                        "Ask the relay's administrator.")
                : new RelayError(ErrorKind.FORBIDDEN, message);
        return new Refusal(Reason.FILTER, error.withCodes(error.sqlState(), number));
    }

    static Refusal notARead(String user) {
        return forbidden(
                Reason.READ_ONLY, "user \"%s\" may only read".formatted(user), "Log in as a user that may write.");
    }

    static Refusal notListed(String user) {
        return forbidden(
                Reason.ALLOW_LIST,
                "the statement is not on the allow-list of user \"%s\"".formatted(user),
                "Have the relay's administrator add it; the relay's log has its fingerprint.");
    }

    /** For SQL that an error of this kind says can't be judged. */
    static Refusal unreadable(RelayError why) {
        return new Refusal(Reason.UNREADABLE, why);
    }

    static RelayError cannotRead(String what, String nextStep) {
        return new RelayError(ErrorKind.FORBIDDEN, "the firewall can't check " + what, NOT_RUN, nextStep);
    }

    static Refusal outOfHours(String user, ErrorKind kind) {
        return new Refusal(
                Reason.SCHEDULE,
                new RelayError(
                        kind,
                        "user \"%s\" is not allowed at this time".formatted(user),
                        "",
                        "Try again within the user's schedule."));
    }

    static Refusal tooManyClients(String user, int limit) {
        RelayError error = new RelayError(
                ErrorKind.QUEUE_FULL,
                "too many connections for user \"%s\"".formatted(user),
                "The limit is " + limit + ".",
                "Close one, or raise the user's maxclients.");
        return new Refusal(Reason.CLIENTS, error);
    }

    static Refusal tooFast(String user, int limit) {
        RelayError error = new RelayError(
                ErrorKind.LIMIT_EXCEEDED,
                "user \"%s\" is over the limit of %d statements a second".formatted(user, limit),
                NOT_RUN,
                "Try again later, or raise the user's maxrate.");
        return new Refusal(Reason.RATE, error.withCodes("53400", 0));
    }

    static Refusal tooSlow(Duration limit) {
        return new Refusal(
                Reason.TIME,
                new RelayError(
                        ErrorKind.CANCELLED,
                        "canceling statement after the user's limit of %d ms".formatted(limit.toMillis()),
                        "",
                        "Make it quicker, or raise the user's maxstatementtime."));
    }

    private static Refusal forbidden(Reason reason, String message, String nextStep) {
        return new Refusal(reason, new RelayError(ErrorKind.FORBIDDEN, message, NOT_RUN, nextStep));
    }
}
