package sqlrelay.daemons.frontend.http;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.endpoints.plan.Sql;
import sqlrelay.daemons.session.ForwardingSink;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Session;

/** Sends a batch's consecutive inserts to the database together, and gives each its outcome when its turn comes. */
final class Inserts {
    private final Session session;

    /** For each operation its insert, or null if it is anything else. */
    private final List<@Nullable Sql> planned = new ArrayList<>();

    /** Of the inserts that have run ahead of their turn. */
    private final Queue<CompletableFuture<Void>> outcomes = new ArrayDeque<>(0);

    private int place;
    private boolean hasFailed;

    Inserts(Session session) {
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
        session.executeBatch(new Run(ResultSink.dropping(failure -> {
            hasFailed = failure != null;
            outcomes.add(
                    failure == null
                            ? CompletableFuture.completedFuture(null)
                            : CompletableFuture.failedFuture(failure));
            ended.complete(null);
        })));
        return ended.thenCompose(free -> outcomes.remove());
    }

    private final class Run extends ForwardingSink implements sqlrelay.daemons.session.Batch {
        private final int end;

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
        public void onNext() {
            outcomes.add(CompletableFuture.completedFuture(null));
            place++;
        }
    }
}
