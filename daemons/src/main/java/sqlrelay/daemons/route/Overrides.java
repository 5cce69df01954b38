package sqlrelay.daemons.route;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.mysql.connection.MySettings;

/**
 * Keeps a client's statements off its other MySQL members while SET timestamp or SET insert_id holds on one. A copy would
 * not do: the server reports a fixed time like the running one, and uses the id up.
 */
final class Overrides {
    private static final Pattern MAY_SET = Pattern.compile("(?i)\\b(timestamp|insert_id)`?\\s*:?=");
    private static final String QUERY = MySettings.queryForNumber("CONCAT(@@insert_id, ' ', @@timestamp)");

    private @Nullable Leg holder;

    void onSucceeded(Leg leg, Text text) {
        if (text.control().kind() != Control.Kind.DATA
                && MAY_SET.matcher(text.sql()).find()) {
            holder = leg;
        }
    }

    void forget(Leg leg) {
        holder = holder == leg ? null : holder;
    }

    /** The future fails if a statement on this leg would miss one. */
    CompletableFuture<Void> requireNoneElsewhere(Leg leg) {
        Leg source = holder;
        if (source == null || source == leg) {
            return completedFuture(null);
        }
        return ask(source)
                .thenCompose(first -> ask(source).thenAccept(second -> {
                    boolean hasId = !first.startsWith("0 ");
                    if (hasId || first.equals(second)) {
                        throw RouteErrors.unsupported(
                                "SET %s holds only on \"%s\", but this statement is for \"%s\""
                                        .formatted(
                                                hasId ? "insert_id" : "timestamp",
                                                source.destination().id(),
                                                leg.destination().id()),
                                "Use SET STATEMENT ... FOR, or first "
                                        + (hasId ? "run the INSERT that the id is for." : "SET timestamp = DEFAULT."));
                    }
                    holder = null;
                }));
    }

    private static CompletableFuture<String> ask(Leg source) {
        return source.send(QUERY)
                .thenApply(outcome ->
                        requireNonNull(outcome.orThrow().rows().get(0).text(0)));
    }
}
