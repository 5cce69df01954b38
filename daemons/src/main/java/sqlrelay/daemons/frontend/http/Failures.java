package sqlrelay.daemons.frontend.http;

import io.netty.handler.codec.http.HttpHeaderNames;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.control.Table;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.endpoints.plan.Mismatch;
import sqlrelay.daemons.endpoints.plan.Sql;

/** What a failure means for the client. The detail of one that is not the client's doing goes only to the log. */
final class Failures {
    static final String IN_DOUBT = "a write may or may not have taken effect.";

    private static final Logger LOG = LoggerFactory.getLogger(Failures.class);
    private static final Set<String> TEMPORARY_STATES = Set.of("40001", "40P01", "55P03");
    private static final Set<String> DOUBTFUL_STATES = Set.of("08007", "58030");
    private static final int MYSQL_LOCK_TIMEOUT = 1205;

    private static final Map<String, Integer> BY_STATE = Map.of(
            "23502", 403, // A column that needs a value got none.
            "25006", 403,
            "25P02", 503, // A router has lost a member of the transaction.
            "42501", 403,
            "428C9", 403,
            "44000", 409,
            "45000", 409,
            "53400", 429,
            "P0001", 409);

    /** MySQL's errors and warnings whose SQLSTATE says too little. */
    private static final Map<Long, Integer> BY_MYSQL_NUMBER = Map.ofEntries(
            Map.entry(1048L, 400),
            Map.entry(1264L, 400),
            Map.entry(1265L, 400),
            Map.entry(1267L, 400),
            Map.entry(1292L, 400),
            Map.entry(1366L, 400),
            Map.entry(1406L, 400),
            Map.entry(1142L, 403),
            Map.entry(1143L, 403),
            Map.entry(1364L, 403),
            Map.entry(1906L, 403));

    private Failures() {}

    static Throwable unwrap(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    /** The same outcome, but a value that the database refuses is refused by its name. */
    static <T> CompletableFuture<T> naming(Sql sql, CompletableFuture<T> outcome) {
        if (sql.unchecked().isEmpty()) {
            return outcome;
        }
        return outcome.exceptionallyCompose(failure -> {
            if (unwrap(failure) instanceof RelayError error && statusOf(error) == 400) {
                String names = sql.unchecked().stream().map(Refusal::quoted).collect(Collectors.joining(" or "));
                throw new Refusal(400, "The database refuses " + names + ": " + error.getMessage() + ".");
            }
            return CompletableFuture.failedFuture(failure);
        });
    }

    /** Whether the transaction was undone, and might get through if it is tried again. */
    static boolean isTemporary(Throwable failure) {
        return failure instanceof RelayError error
                && (TEMPORARY_STATES.contains(error.sqlState())
                        || (error.number() == MYSQL_LOCK_TIMEOUT
                                && error.sqlState().equals("HY000")));
    }

    /** Whether DDL could explain it. */
    static boolean castsDoubt(Throwable failure) {
        return failure instanceof Mismatch
                || (failure instanceof Refusal refusal && refusal.restsOnCatalog())
                || (failure instanceof RelayError error
                        && statusOf(error) == 500
                        && (error.sqlState().startsWith("42")
                                || error.sqlState().equals("0A000")));
    }

    static int statusOf(RelayError error) {
        return switch (error.kind()) {
            case LOGIN_REFUSED -> 401;
            case ACCESS_DENIED, FORBIDDEN -> 403;
            case INVALID_INPUT -> 400;
            case LIMIT_EXCEEDED -> BY_STATE.getOrDefault(error.sqlState(), 413);
            case QUEUE_FULL, POOL_EXHAUSTED, DATABASE_DOWN, CONNECTION_LOST, CANCELLED, IDLE_TIMEOUT, SHUTTING_DOWN ->
                503;
            case UNKNOWN_DATABASE, PROTOCOL_VIOLATION, UNSUPPORTED, CONFIGURATION, INTERNAL -> 500;
            case DATABASE -> statusOfDatabase(error);
        };
    }

    static Reply replyTo(Refusal refusal) {
        Reply reply = Reply.text(refusal.status(), refusal.getMessage());
        return refusal.status() == 401
                ? reply.with(HttpHeaderNames.WWW_AUTHENTICATE, "Basic realm=\"sqlrelay\", charset=\"UTF-8\"")
                : reply;
    }

    /** {@code where} is for the log. */
    static Refusal explain(Throwable failure, String where) {
        if (failure instanceof Refusal refusal) {
            return refusal;
        }
        if (failure instanceof Mismatch mismatch) {
            LOG.error("{}: {}", mismatch.place(), Table.printable(mismatch.getMessage()));
            return new Refusal(500, "Configuration error.");
        }
        RelayError error = RelayError.from(failure);
        int status = statusOf(error);
        if (status < 500) {
            return new Refusal(status, error.getMessage() + ".");
        }
        LOG.error("{}: {}", where, Table.printable(error.fullText()), error.getCause());
        if (status == 500) {
            return new Refusal(status, "The request failed; the relay's log says why.");
        }
        boolean isInDoubt = error.kind() == ErrorKind.CONNECTION_LOST || DOUBTFUL_STATES.contains(error.sqlState());
        return new Refusal(
                status,
                isInDoubt
                        ? "The database, or the connection to it, has failed; " + IN_DOUBT
                        : "The database is not available, or gave up on the request; try again later.");
    }

    private static int statusOfDatabase(RelayError error) {
        String state = error.sqlState();
        boolean isVague = state.endsWith("000");
        Integer known = isVague && BY_MYSQL_NUMBER.containsKey(error.number())
                ? BY_MYSQL_NUMBER.get(error.number())
                : BY_STATE.get(state);
        if (known != null) {
            return known;
        }
        return switch (state.substring(0, Math.min(2, state.length()))) {
            case "22" -> 400;
            case "23" -> 409;
            case "08", "53", "57", "58", "70" -> 503;
            default -> isTemporary(error) ? 503 : 500;
        };
    }
}
