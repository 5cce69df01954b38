package sqlrelay.daemons.backend.mysql.neutral;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Batch;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Session;

/**
 * Sends runs of a batch's plain inserts to MariaDB as bulk executions, with the outcome that they would have one by one.
 *
 * <p>A bulk execution has one answer for all its rows. So it runs behind a savepoint, and only where going back to that
 * undoes everything; after an error or a warning its rows are sent again, singly. A row goes alone before it, which keeps
 * the table from being altered, and one after it, which leaves LAST_INSERT_ID() and ROW_COUNT() right.
 */
final class BulkInserts {
    /** Fewer rows don't repay the round trips around them. */
    private static final int FEWEST_ROWS = 6;

    /** What stood in the way may pass, as a stale catalog does. */
    private static final int ROWS_BETWEEN_TRIES = 1000;

    private static final int MOST_BYTES = 256 << 10;
    private static final Pattern EXPLICIT_KEY = Pattern.compile("[1-9]\\d*");
    private static final Completion ONE_ROW = new Completion("INSERT", 1);

    private final Session session;
    private final MyConversation conversation;

    // What is known of the text that has been run last, as long as the transaction runs no other.
    private String sql = "";
    private @Nullable Integer keyParameter;
    private int rowsToGoAlone;
    private int mostBytes;

    private boolean cancelled;

    BulkInserts(Session session, MyConversation conversation) {
        this.session = session;
        this.conversation = conversation;
    }

    /** Call this for each request that goes alone. */
    void onRequest(Request request) {
        if (!conversation.isInTransaction() || !request.sql().equals(sql)) {
            sql = conversation.isInTransaction() ? request.sql() : "";
            keyParameter = null;
            rowsToGoAlone = 0;
        } else if (rowsToGoAlone > 0) {
            rowsToGoAlone--;
        }
    }

    void cancel() {
        cancelled = true;
    }

    /** False means that the current request has to go alone. */
    boolean start(Batch batch) {
        if (rowsToGoAlone > 0 || !IntStream.rangeClosed(0, FEWEST_ROWS).allMatch(place -> fits(batch.ahead(place)))) {
            return false;
        }
        cancelled = false;
        if (keyParameter != null) {
            send(batch, keyParameter);
            return true;
        }
        PlainInsert insert = PlainInsert.of(sql, conversation.rules());
        if (insert == null || !conversation.insertsPlainlyInBulk(insert.bareName())) {
            rowsToGoAlone = ROWS_BETWEEN_TRIES;
            return false;
        }
        definitionIfWithoutTriggers(insert).whenComplete((row, failure) -> {
            OptionalInt key = failure == null && row.size() > 1
                    ? insert.keyParameter(row.get(1), conversation.rules())
                    : OptionalInt.empty();
            if (key.isPresent() && !cancelled) {
                keyParameter = key.getAsInt();
                send(batch, keyParameter);
            } else {
                goAlone(batch, ROWS_BETWEEN_TRIES, failure);
            }
        });
        return true;
    }

    /** The catalog may not know of a trigger yet. The server's word holds while the transaction has the table. */
    private CompletableFuture<List<String>> definitionIfWithoutTriggers(PlainInsert insert) {
        return conversation
                .firstRow("SELECT @@max_allowed_packet, " + insert.hasTrigger() + " LIMIT 1")
                .thenCompose(row -> {
                    mostBytes = Math.min(MOST_BYTES, Integer.parseInt(row.get(0)));
                    return row.get(1).equals("0")
                            ? conversation.firstRow("SHOW CREATE TABLE " + insert.table())
                            : CompletableFuture.completedFuture(List.of());
                });
    }

    /** Where some keys are given and some generated, the last row might not be the one to set LAST_INSERT_ID(). */
    private boolean fits(@Nullable Request request) {
        if (request == null || !request.sql().equals(sql) || request.wantsGeneratedKeys()) {
            return false;
        }
        return keyParameter == null
                || keyParameter < 0
                || (keyParameter < request.parameters().size()
                        && EXPLICIT_KEY
                                .matcher(String.valueOf(request.parameters()
                                        .get(keyParameter)
                                        .value()
                                        .text()))
                                .matches());
    }

    private void send(Batch batch, int key) {
        BulkRows rows = new BulkRows(batch.current().parameters().size());
        Request next = batch.current();
        while (true) {
            Request behind = batch.ahead(rows.count() + 1);
            if (!fits(next) || !fits(behind) || !rows.add(next.parameters(), mostBytes)) {
                break;
            }
            next = requireNonNull(behind);
        }
        // The server reserves keys in runs of 1, 2, 4 and so on, and those left over would be a gap.
        int count = key == PlainInsert.GENERATED_KEY ? Integer.highestOneBit(rows.count() + 1) - 1 : rows.count();
        if (count < FEWEST_ROWS) {
            goAlone(batch, count, null);
            return;
        }
        conversation.run("SAVEPOINT sqlrelay_bulk").whenComplete((saved, failure) -> {
            if (failure != null || cancelled) {
                goAlone(batch, count, failure);
                return;
            }
            conversation
                    .prepared(sql)
                    .thenCompose(statement -> conversation.run(statement, rows, count))
                    .whenComplete((outcome, fault) -> {
                        if (fault == null
                                && outcome.warnings() == 0
                                && outcome.affectedRows() == count
                                && (outcome.insertId() == 0 || key != PlainInsert.NO_KEY)) {
                            confirm(batch, count);
                        } else {
                            undo(batch, count, fault);
                        }
                    });
        });
    }

    private void confirm(Batch batch, int count) {
        for (int row = 0; row < count; row++) {
            batch.onComplete(ONE_ROW);
            batch.onNext();
        }
        if (cancelled) {
            batch.onEnd(RelayError.cancelled());
        } else {
            session.executeBatch(batch);
        }
    }

    private void undo(Batch batch, int count, @Nullable Throwable fault) {
        if (!conversation.isInTransaction()) {
            batch.onEnd(RelayError.from(requireNonNull(fault))); // As after a deadlock, all is undone.
            return;
        }
        conversation.run("ROLLBACK TO SAVEPOINT sqlrelay_bulk").whenComplete((undone, failure) -> {
            if (failure == null) {
                goAlone(batch, count, fault);
            } else if (RelayError.from(failure).kind() == ErrorKind.CANCELLED) {
                undo(batch, count, failure);
            } else {
                batch.onEnd(RelayError.from(failure));
            }
        });
    }

    /** A step's failure is the current request's only if it would have stopped that too. */
    private void goAlone(Batch batch, int rows, @Nullable Throwable failure) {
        RelayError error = failure == null ? null : RelayError.from(failure);
        if (error != null && (error.kind() != ErrorKind.DATABASE || !conversation.isInTransaction())) {
            batch.onEnd(error);
        } else if (cancelled) {
            batch.onEnd(RelayError.cancelled());
        } else {
            rowsToGoAlone = rows;
            session.execute(batch.current(), batch);
        }
    }
}
