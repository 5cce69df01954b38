package sqlrelay.daemons.frontend.http;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.endpoints.Limits.Limit;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.endpoints.plan.Catalog;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.stats.HttpCounts;

/** Runs a request as one transaction. It tries again after a temporary error, and once if DDL may be to blame. */
final class Attempts {
    private final CompletableFuture<Reply> result = new CompletableFuture<>();
    private final Service service;
    private final Caller caller;
    private final Catalog catalog;
    private final boolean isRead;
    private final BooleanSupplier isStreaming;
    private final Function<Operations, CompletableFuture<Operation>> prepare;
    private boolean isStateless;
    private boolean isInDoubt;
    private int retries;
    private long waitedMillis;

    Attempts(
            Service service,
            Caller caller,
            boolean isRead,
            BooleanSupplier isStreaming,
            Function<Operations, CompletableFuture<Operation>> prepare) {
        this.service = service;
        this.caller = caller;
        this.catalog = service.catalogOf(caller.client().identity());
        this.isRead = isRead;
        this.isStreaming = isStreaming;
        this.prepare = prepare;
    }

    CompletableFuture<Reply> run() {
        attempt();
        return result;
    }

    private void attempt() {
        if (caller.isClosed()) {
            return;
        }
        try {
            caller.takeSession()
                    .thenCompose(session -> prepare.apply(
                                    new Operations(session, catalog, caller.user(), isInDoubt, service.joinsInserts()))
                            .thenCompose(operation -> transact(session, operation)))
                    .whenComplete((reply, failure) -> {
                        if (failure == null) {
                            onSuccess(reply);
                        } else {
                            onFailure(Failures.unwrap(failure));
                        }
                    });
        } catch (RuntimeException refused) {
            onFailure(refused);
        }
    }

    private CompletableFuture<Reply> transact(Session session, Operation operation) {
        isStateless = operation.isStateless();
        if (!operation.needsTransaction()) {
            return operation.work().get();
        }
        return session.begin()
                .thenCompose(begun -> operation.work().get())
                .thenCompose(reply -> session.commit().thenApply(committed -> reply));
    }

    private void onSuccess(Reply reply) {
        if (reply.isCut()) {
            caller.abandon();
        } else {
            caller.giveBack(isStateless);
        }
        result.complete(reply);
    }

    private void onFailure(Throwable failure) {
        caller.abandon();
        boolean isLostRead = isRead && failure instanceof RelayError error && error.kind() == ErrorKind.CONNECTION_LOST;
        if (isStreaming.getAsBoolean() || caller.isClosed()) {
            result.completeExceptionally(failure);
        } else if (Failures.isTemporary(failure) || isLostRead) {
            retry();
        } else if (!isInDoubt && Failures.castsDoubt(failure)) {
            isInDoubt = true;
            caller.client().loop().execute(this::attempt);
        } else {
            result.completeExceptionally(failure);
        }
    }

    private void retry() {
        HttpCounts counts = service.counts();
        counts.temporaryErrors.increment();
        long wait = 5 + 2L * retries * retries;
        if (waitedMillis + wait >= service.limit(Limit.RETRY_MILLIS)) {
            counts.retryTimeouts.increment();
            result.completeExceptionally(new Refusal(
                    503, "The database kept reporting a temporary error, and nothing was changed; try again."));
            return;
        }
        retries++;
        waitedMillis += wait;
        counts.retryMillis.add(wait);
        caller.client().loop().schedule(this::attempt, wait, TimeUnit.MILLISECONDS);
    }
}
