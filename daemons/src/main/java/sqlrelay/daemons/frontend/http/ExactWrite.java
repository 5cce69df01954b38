package sqlrelay.daemons.frontend.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.endpoints.plan.Sql;
import sqlrelay.daemons.session.AllRows;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.FirstRow;
import sqlrelay.daemons.session.Gathering;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.Session;

/** Runs a write and gives its counts of rows. It fails where a lenient MySQL would only warn that it changed a value. */
final class ExactWrite extends Gathering<ExactWrite.Counts> {
    /** {@code matched} is -1 unless the database tells it apart. */
    record Counts(long changed, long matched) {}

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
                    return sink.result;
                })
                .thenCompose(done -> isMysql && sink.hasWarnings ? checkWarnings(session) : completedFuture(null))
                .thenApply(checked -> sink.value());
    }

    /** Those of MySQL's last statement. */
    static CompletableFuture<Void> checkWarnings(Session session) {
        return AllRows.of(session, Request.of("SHOW WARNINGS")).thenAccept(ExactWrite::requireHarmless);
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
    protected Counts value() {
        return new Counts(count, matched);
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
