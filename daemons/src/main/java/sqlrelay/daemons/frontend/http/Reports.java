package sqlrelay.daemons.frontend.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import sqlrelay.config.control.HttpStatus;
import sqlrelay.daemons.endpoints.Endpoint;
import sqlrelay.daemons.endpoints.Limits.Limit;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.endpoints.TableView;
import sqlrelay.daemons.endpoints.format.Format;
import sqlrelay.daemons.endpoints.format.FormatDump;
import sqlrelay.daemons.endpoints.format.Page;
import sqlrelay.daemons.endpoints.plan.Mismatch;
import sqlrelay.daemons.endpoints.plan.OpenApi;
import sqlrelay.daemons.stats.HttpCounts;

/** The handlers that describe the listener itself. They name only the endpoints that the user may use. */
final class Reports {
    private Reports() {}

    static Reply format(Service service, Url url, Conditions conditions) {
        String name = Url.pairs(url.query()).keySet().stream().findFirst().orElse("");
        Format format = service.site().formats().find(name);
        if (format == null) {
            throw new Refusal(404, "Unknown format.");
        }
        boolean wantsSource = !url.segments().isEmpty()
                && url.segments().get(url.segments().size() - 1).equals("source");
        Page page = wantsSource ? FormatDump.source(format) : FormatDump.compiled(format);
        return conditions.apply(Reply.of(200, Reply.TEXT, page), Conditions.tagOf(page));
    }

    static Reply status(Service service, String user) {
        HttpCounts counts = service.counts();
        List<HttpStatus> responses = counts.responses();
        Page page = Page.of("""
                Instance: %s
                Database: %s
                Retry budget: %d ms
                Most reads in a batch: %d

                Requests: %d
                Errors: %d
                Temporary errors: %d
                Retry time: %d ms
                Retry timeouts: %d

                Endpoints:
                """.formatted(
                        service.instance().id(),
                        service.instance().config().dbase(),
                        service.limit(Limit.RETRY_MILLIS),
                        service.limit(Limit.BATCH_READS),
                        responses.stream().mapToLong(HttpStatus::responses).sum(),
                        responses.stream()
                                .filter(status -> status.code() >= 500)
                                .mapToLong(HttpStatus::responses)
                                .sum(),
                        counts.temporaryErrors.sum(),
                        counts.retryMillis.sum(),
                        counts.retryTimeouts.sum()));
        for (Endpoint endpoint : service.site().endpoints()) {
            if (endpoint.servesData() && endpoint.audience().admits(user)) {
                TableView table = endpoint.table();
                page.write("  " + endpoint.path() + "  " + (table == null ? "(SQL)" : table.name()) + "\n");
            }
        }
        return Reply.of(200, Reply.TEXT, page);
    }

    /** An endpoint that does not fit its table is left out. */
    static CompletableFuture<Operation> openApi(Service service, Operations operations) {
        OpenApi document = new OpenApi(service.instance().id());
        CompletableFuture<Void> done = completedFuture(null);
        for (Endpoint endpoint : service.site().endpoints()) {
            TableView table = endpoint.table();
            if (!endpoint.audience().admits(operations.user())) {
                continue;
            }
            done = table == null || !endpoint.servesData()
                    ? done.thenRun(() -> document.add(endpoint))
                    : done.thenCompose(earlier -> operations.plan(endpoint, table))
                            .thenAccept(plan -> document.add(endpoint, table, plan))
                            .exceptionallyCompose(failure -> Failures.unwrap(failure) instanceof Mismatch
                                    ? completedFuture(null)
                                    : CompletableFuture.failedFuture(failure));
        }
        return done.thenApply(all ->
                new Operation(false, true, () -> completedFuture(Reply.of(200, Reply.JSON, document.page()))));
    }
}
