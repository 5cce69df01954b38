package sqlrelay.daemons.frontend.http;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.endpoints.plan.Sql;
import sqlrelay.daemons.session.ForwardingSink;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Session;

/**
 * Sends a batch's consecutive inserts to the database together, and gives each its outcome when its turn comes. The MySQL
 * back end runs nothing behind an insert that has warnings, so those can still be read.
 */
final class Inserts {
    private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

    private final Session session;
    private final boolean isMysql;

    /** For each operation its insert, or null if it is anything else. */
    private final List<@Nullable Sql> planned = new ArrayList<>();

    /** Of the inserts that have run ahead of their turn. */
    private final Queue<CompletableFuture<Void>> outcomes = new ArrayDeque<>(0);

    private int place;
    private boolean hasFailed;

    Inserts(Session session, boolean isMysql) {
        this.isMysql = isMysql;
        this.session = session;
    }

    void plan(@Nullable Sql insert) {
        planned.add(insert);
    }

    /** Whether this is a batch. */
    boolean arePlanned() {
        return !planned.isEmpty();
    }

    /** Whether an insert has failed, maybe ahead of its turn. The transaction may then refuse every statement. */
    boolean hasFailed() {
        return hasFailed;
    }

    /** Call it for each planned insert in order, up to the first failure. It completes when the session is free. */
    CompletableFuture<Void> run(Sql insert) {
        if (!outcomes.isEmpty()) {
            return outcomes.remove();
        }
        place += planned.subList(place, planned.size()).indexOf(insert);
        CompletableFuture<Void> ended = new CompletableFuture<>();
        Run run = new Run(ResultSink.dropping(failure -> {
            if (failure == null) {
                ended.complete(null);
            } else {
                ended.completeExceptionally(failure);
            }
        }));
        session.executeBatch(run);
        CompletableFuture<Void> last =
                ended.thenCompose(done -> isMysql && run.hasWarnings ? ExactWrite.checkWarnings(session) : DONE);
        return last.handle((checked, failure) -> {
                    hasFailed = failure != null;
                    return outcomes.add(last);
                })
                .thenCompose(free -> outcomes.remove());
    }

    private final class Run extends ForwardingSink implements sqlrelay.daemons.session.Batch {
        private final int end;
        private boolean hasWarnings;

        Run(ResultSink sink) {
            super(sink);
            int gap = planned.subList(place, planned.size()).indexOf(null);
            end = gap < 0 ? planned.size() : place + gap;
        }

        @Override
        public Request current() {
            return requireNonNull(ahead(0));
        }

        @Override
        public @Nullable Request ahead(int places) {
            return place + places < end
                    ? requireNonNull(planned.get(place + places)).request()
                    : null;
        }

        @Override
        public void onNotice(String severity, RelayError notice) {
            hasWarnings = true;
        }

        @Override
        public void onNext() {
            outcomes.add(DONE);
            place++;
        }
    }
}
