package sqlrelay.daemons.frontend.sqlrclient;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Row;

/** The extension's bulk load, which is all or nothing. */
final class Loads {
    private final SessionAccess access;
    private final Replies replies;
    private final Transactions transactions;
    private @Nullable BulkLoad load;
    private int columns;
    private @Nullable RelayError failure;

    Loads(SessionAccess access, Replies replies, Transactions transactions) {
        this.access = access;
        this.replies = replies;
        this.transactions = transactions;
    }

    boolean isRunning() {
        return load != null;
    }

    CompletableFuture<Void> begin(Message.LoadBegin request) {
        if (request.columns().isEmpty()) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "a load names no columns", "", "Name the table's columns.");
        }
        return transactions
                .beforeStatement()
                .thenCompose(ready -> access.call(session -> session.load(request.table(), request.columns())))
                .thenAccept(started -> {
                    load = started;
                    columns = request.columns().size();
                    failure = null;
                    replies.ok();
                });
    }

    CompletableFuture<Void> add(Message.LoadRows request) {
        BulkLoad running = running();
        if (failure != null) {
            throw failure;
        }
        return running.add(rows(request)).whenComplete((added, cause) -> {
            if (cause == null) {
                replies.ok();
            } else {
                failure = RelayError.from(cause);
            }
        });
    }

    CompletableFuture<Void> end(boolean store) {
        BulkLoad running = running();
        RelayError failed = failure;
        if (store && failed == null) {
            load = null;
            return running.finish().thenAccept(stored -> replies.ok().writeLong(stored));
        }
        return abort().thenRun(() -> {
            if (store) {
                throw failed;
            }
            replies.ok().writeLong(0);
        });
    }

    /** Discards the running load, if there is one. */
    CompletableFuture<Void> abort() {
        BulkLoad running = load;
        load = null;
        return running == null ? SessionAccess.DONE : running.abort();
    }

    private BulkLoad running() {
        if (load == null) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "no load is running", "", "Begin one first.");
        }
        return load;
    }

    private List<Row> rows(Message.LoadRows request) {
        ByteBuffer in = ByteBuffer.wrap(request.values());
        List<Row> rows = new ArrayList<>();
        while (in.hasRemaining()) {
            byte[][] values = new byte[columns][];
            for (int column = 0; column < columns; column++) {
                int length = in.remaining() < Integer.BYTES ? Integer.MAX_VALUE : in.getInt();
                if (length < -1 || length > in.remaining()) {
                    throw Errors.malformed("a loaded value runs past the end of its message");
                }
                if (length >= 0) {
                    values[column] = new byte[length];
                    in.get(values[column]);
                }
            }
            rows.add(new ArrayRow(values));
        }
        if (rows.size() != request.rows()) {
            throw Errors.malformed("a message has %d rows and announces %d".formatted(rows.size(), request.rows()));
        }
        return rows;
    }
}
