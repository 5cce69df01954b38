package sqlrelay.daemons.route;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.MySettings;

/**
 * Keeps a client's statements off its other MySQL members while SET timestamp, SET insert_id or the like holds on one. A
 * copy would not do: the server reports a fixed time like the running one, and uses the others up.
 */
final class Overrides {
    /** These hold until the connection is reset, for all that the route can tell. */
    static final Set<String> LASTING = Set.of(
            "rand_seed1",
            "rand_seed2",
            "pseudo_thread_id",
            "gtid_next",
            "gtid_seq_no",
            "wsrep_gtid_seq_no",
            "system_versioning_asof");

    private static final Pattern LIFTS = Pattern.compile("(?i)\\b(timestamp|insert_id)`?\\s*:?=\\s*(default|0)\\b");
    private static final String QUERY = MySettings.queryForNumber("CONCAT(@@insert_id, ' ', @@timestamp)");

    private @Nullable Leg holder;

    private String lasting = "";

    /** The time and the id make their statement opaque, and so come with "or others". */
    void onChanging(Leg leg, Set<String> names, boolean orOthers) {
        for (String name : names) {
            lasting = LASTING.contains(name) ? name : lasting;
        }
        if (orOthers || !lasting.isEmpty()) {
            holder = leg;
        }
    }

    /** The leg for a statement about the session: a routine may have made the setting that it lifts on any. */
    Member placeOf(String sql, Member home) {
        return holder != null && LIFTS.matcher(sql).find() ? holder : home;
    }

    void forget(Leg leg) {
        if (holder == leg) {
            holder = null;
            lasting = "";
        }
    }

    /** The future fails if a statement on this leg would miss one. */
    CompletableFuture<Void> requireNoneElsewhere(Leg leg) {
        Leg source = holder;
        if (source == null || source == leg) {
            return completedFuture(null);
        }
        if (!lasting.isEmpty()) {
            return failedFuture(refusal(lasting, source, leg, "reset the connection."));
        }
        return ask(source)
                .thenCompose(first -> ask(source).thenAccept(second -> {
                    boolean hasId = !first.startsWith("0 ");
                    if (hasId || first.equals(second)) {
                        throw hasId
                                ? refusal("insert_id", source, leg, "run the INSERT that the id is for.")
                                : refusal("timestamp", source, leg, "SET timestamp = DEFAULT.");
                    }
                    holder = null;
                }));
    }

    private static RelayError refusal(String setting, Leg source, Leg leg, String remedy) {
        return RouteErrors.unsupported(
                "SET %s holds only on \"%s\", but this statement is for \"%s\""
                        .formatted(
                                setting,
                                source.destination().id(),
                                leg.destination().id()),
                "Use SET STATEMENT ... FOR, or first " + remedy);
    }

    private static CompletableFuture<String> ask(Leg source) {
        return source.send(QUERY)
                .thenApply(outcome ->
                        requireNonNull(outcome.orThrow().rows().get(0).text(0)));
    }
}
