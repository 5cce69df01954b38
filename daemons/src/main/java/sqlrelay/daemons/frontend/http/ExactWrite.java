package sqlrelay.daemons.frontend.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.endpoints.plan.Sql;
import sqlrelay.daemons.session.AllRows;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.FirstRow;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.Session;

/** Runs a write and gives its counts of rows. It fails where a lenient MySQL would only warn that it changed a value. */
final class ExactWrite implements ResultSink {
    /** {@code matched} is -1 unless the database tells it apart. */
    record Counts(long changed, long matched) {}

    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private long count;
    private long matched = -1;
    private boolean hasWarnings;

    private ExactWrite() {}

    static CompletableFuture<Counts> run(Session session, Sql sql, boolean isMysql) {
        CompletableFuture<Void> guarded = completedFuture(null);
        for (Sql.Guard guard : sql.guards()) {
            guarded = guarded.thenCompose(earlier -> FirstRow.of(session, guard.request()))
                    .thenAccept(row -> requireExact(guard, row.isPresent()));
        }
        ExactWrite sink = new ExactWrite();
        return guarded.thenCompose(passed -> {
                    session.execute(sql.request(), sink);
                    return sink.ended;
                })
                .thenCompose(done -> isMysql && sink.hasWarnings ? checkWarnings(session) : completedFuture(null))
                .thenApply(checked -> new Counts(sink.count, sink.matched));
    }

    /** Those of MySQL's last statement. */
    static CompletableFuture<Void> checkWarnings(Session session) {
        return AllRows.of(session, Request.of("SHOW WARNINGS")).thenAccept(ExactWrite::requireHarmless);
    }

    @Override
    public void onColumns(List<Column> columns) {}

    @Override
    public boolean onRow(Row row) {
        return true;
    }

    @Override
    public void onMatched(long rows) {
        matched = rows;
    }

    @Override
    public void onComplete(Completion completion) {
        count = completion.rowCount();
    }

    @Override
    public void onNotice(String severity, RelayError notice) {
        hasWarnings = true;
    }

    @Override
    public void onEnd(@Nullable RelayError failure) {
        if (failure == null) {
            ended.complete(null);
        } else {
            ended.completeExceptionally(failure);
        }
    }

    private static void requireExact(Sql.Guard guard, boolean passed) {
        if (!passed) {
            throw new Refusal(
                    400,
                    "Field " + Refusal.quoted(guard.field()) + " is a time that the database can't store exactly.");
        }
    }

    private static void requireHarmless(List<Row> warnings) {
        for (Row warning : warnings) {
            RelayError error = new RelayError(ErrorKind.DATABASE, String.valueOf(warning.text(2)))
                    .withCodes("HY000", Long.parseLong(String.valueOf(warning.text(1))));
            if (Failures.statusOf(error) < 500) {
                throw error;
            }
        }
    }
}
