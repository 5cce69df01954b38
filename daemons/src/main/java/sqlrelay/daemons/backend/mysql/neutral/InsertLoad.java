package sqlrelay.daemons.backend.mysql.neutral;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Row;

/** A bulk load: prepared inserts of many rows, in a transaction of their own or behind a savepoint in the client's. */
final class InsertLoad implements BulkLoad {
    private static final int MOST_PARAMETERS = 16_384;
    private static final int MOST_BYTES = 1 << 20;
    private static final int MOST_ROWS = 512;

    /** The most that a value's type, length and bit for NULL take, which is more than its placeholder does. */
    private static final int BYTES_AROUND_VALUE = 12;

    private final MyConversation conversation;
    private final String insert;
    private final String tuple;
    private final List<Column> columns;
    private final boolean ownsTransaction;
    private @Nullable RelayError failed;
    private boolean cancelled;
    private long stored;
    private int mostBytes;

    InsertLoad(MyConversation conversation, String target, List<Column> columns) {
        this.conversation = conversation;
        this.insert = "INSERT INTO " + target + " VALUES ";
        this.tuple = "(" + String.join(",", Collections.nCopies(columns.size(), "?")) + ")";
        this.columns = columns;
        this.ownsTransaction = !conversation.isInTransaction();
    }

    CompletableFuture<BulkLoad> start() {
        return conversation
                .run(ownsTransaction ? "BEGIN" : "SAVEPOINT sqlrelay_load")
                .thenCompose(begun -> learnLimit().exceptionallyCompose(failure -> undo(RelayError.from(failure))))
                .thenApply(ready -> this);
    }

    void cancel() {
        cancelled = true;
    }

    @Override
    public CompletableFuture<Void> add(List<? extends Row> rows) {
        if (failed != null) {
            return conversation.failLater(failed);
        }
        long before = stored;
        return conversation
                .run("SAVEPOINT sqlrelay_batch")
                .thenCompose(saved -> insert(rows, MOST_ROWS))
                .exceptionallyCompose(failure -> locate(RelayError.from(failure), rows, before))
                .exceptionallyCompose(failure -> undo(RelayError.from(failure)));
    }

    @Override
    public CompletableFuture<Long> finish() {
        if (failed != null) {
            return conversation.failLater(failed);
        }
        return conversation
                .run(ownsTransaction ? "COMMIT" : "RELEASE SAVEPOINT sqlrelay_load")
                .thenApply(ended -> stored);
    }

    @Override
    public CompletableFuture<Void> abort() {
        return undo(RelayError.cancelled()).exceptionally(expected -> null);
    }

    /** Each connection has its own, so it is asked for inside the transaction. */
    private CompletableFuture<Void> learnLimit() {
        return conversation
                .firstRow("SELECT @@max_allowed_packet LIMIT 1")
                .thenAccept(row -> mostBytes = Math.min(MOST_BYTES, Integer.parseInt(row.get(0))));
    }

    private CompletableFuture<Void> insert(List<? extends Row> rows, int mostRows) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        insertFrom(rows, 0, mostRows, done);
        return done;
    }

    private void insertFrom(List<? extends Row> rows, int from, int mostRows, CompletableFuture<Void> done) {
        if (from == rows.size()) {
            done.complete(null);
            return;
        }
        int count = fitting(rows.subList(from, Math.min(rows.size(), from + mostRows)));
        conversation
                .prepared(insert + String.join(",", Collections.nCopies(count, tuple)))
                .thenCompose(statement -> conversation.run(statement, values(rows.subList(from, from + count))))
                .whenComplete((outcome, failure) -> {
                    if (failure == null) {
                        stored += count;
                        insertFrom(rows, from + count, mostRows, done);
                    } else {
                        done.completeExceptionally(failure);
                    }
                });
    }

    /** How many go in one statement: a power of two, so that few are ever prepared. */
    private int fitting(List<? extends Row> rows) {
        int count = 0;
        long bytes = Utf8View.of(insert).length();
        for (Row row : rows) {
            for (int column = 0; column < row.size(); column++) {
                bytes += row.length(column) + BYTES_AROUND_VALUE;
            }
            if (bytes >= mostBytes || (count + 1) * columns.size() > MOST_PARAMETERS) {
                break;
            }
            count++;
        }
        return Math.max(1, Integer.highestOneBit(count));
    }

    private List<Value> values(List<? extends Row> rows) {
        if (cancelled) {
            throw RelayError.cancelled();
        }
        List<Value> values = new ArrayList<>(rows.size() * columns.size());
        for (Row row : rows) {
            if (row.size() != columns.size()) {
                throw new RelayError(
                        ErrorKind.INVALID_INPUT,
                        "a row has %d values for %d columns".formatted(row.size(), columns.size()));
            }
            for (int index = 0; index < row.size(); index++) {
                // The server converts the rest from text itself, as it would a literal.
                boolean isBinary = columns.get(index).type() == ValueType.BINARY;
                values.add(new Value(isBinary ? ValueType.BINARY : ValueType.UNKNOWN, row.bytes(index)));
            }
        }
        return values;
    }

    /** An insert fails as a whole. Its bad row is found by trying again, but only if the server undid all of it. */
    private CompletableFuture<Void> locate(RelayError failure, List<? extends Row> rows, long before) {
        if (cancelled || !conversation.isInTransaction()) {
            throw failure;
        }
        return conversation.run("ROLLBACK TO SAVEPOINT sqlrelay_batch").thenCompose(undone -> {
            if (undone.warnings() > 0) {
                throw failure;
            }
            stored = before;
            return insert(rows, 1).exceptionally(again -> {
                throw RelayError.from(again).withPosition(stored < Integer.MAX_VALUE ? (int) stored + 1 : 0);
            });
        });
    }

    private CompletableFuture<Void> undo(RelayError reason) {
        boolean isOpen = failed == null && conversation.isInTransaction();
        failed = reason;
        return isOpen
                ? conversation
                        .run(ownsTransaction ? "ROLLBACK" : "ROLLBACK TO SAVEPOINT sqlrelay_load")
                        .handle((undone, lost) -> {
                            throw reason;
                        })
                : conversation.failLater(reason);
    }
}
