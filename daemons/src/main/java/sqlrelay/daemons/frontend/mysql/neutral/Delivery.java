package sqlrelay.daemons.frontend.mysql.neutral;

import static java.util.Objects.requireNonNull;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_MORE_RESULTS_EXISTS;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_CURSOR_EXISTS;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_LAST_ROW_SENT;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.SpooledResult;
import sqlrelay.daemons.session.SpooledResults;

/** Writes one statement's results as they come, at the client's pace. Each step says whether it is done. */
final class Delivery {
    private static final Pattern INSERT_ID = Pattern.compile("\\d{1,18}");

    private final Context context;
    private final SpooledResults results;
    private final boolean isBinary;
    private final long limit;
    private @Nullable RowWriter writer;
    private int index;
    private long toFetch;

    Delivery(Context context, SpooledResults results, boolean isBinary, long limit) {
        this.context = context;
        this.results = results;
        this.isBinary = isBinary;
        this.limit = limit;
    }

    /** Sends everything. {@code lastFlags} go in the packet that ends it. */
    boolean advance(int lastFlags) {
        while (true) {
            SpooledResult result = results.result(index);
            toFetch = Long.MAX_VALUE;
            if ((result != null && !sendRows(result)) || (results.result(index + 1) == null && !results.hasEnded())) {
                context.replies.flush();
                return false;
            }
            boolean isLast = results.result(index + 1) == null;
            if (isLast) {
                throwFailure();
            }
            end(result, isLast ? lastFlags : SERVER_MORE_RESULTS_EXISTS);
            if (isLast) {
                return true;
            }
            index++;
            writer = null;
        }
    }

    /** Sends only the columns, if the statement has any; otherwise all. */
    boolean openCursor() {
        SpooledResult result = results.result(0);
        if (result == null || result.columns().isEmpty()) {
            return advance(0);
        }
        writer = context.writerOf(result.columns(), isBinary);
        writer.start(context.replies, SERVER_STATUS_CURSOR_EXISTS);
        context.turns.forgive(); // A later failure belongs to a fetch, not to the next statement.
        return true;
    }

    boolean isOpenCursor() {
        return writer != null && index == 0;
    }

    void request(long rows) {
        toFetch = rows;
    }

    boolean fetch() {
        SpooledResult result = requireNonNull(results.result(0));
        boolean isExhausted = sendRows(result);
        if (isExhausted && (results.hasEnded() || results.result(1) != null)) {
            throwFailure();
            context.replies.eof(SERVER_STATUS_LAST_ROW_SENT);
            writer = null;
            abandon();
            return true;
        }
        if (toFetch == 0) {
            context.replies.eof(SERVER_STATUS_CURSOR_EXISTS);
            return true;
        }
        context.replies.flush();
        return false;
    }

    void abandon() {
        context.turns.abandon(results);
    }

    /** True once there are no more. */
    private boolean sendRows(SpooledResult result) {
        if (result.columns().isEmpty()) {
            return true;
        }
        if (writer == null) {
            writer = context.writerOf(result.columns(), isBinary);
            writer.start(context.replies, 0);
        }
        while (toFetch > 0 && result.rowsTaken() < limit && context.replies.takesMore()) {
            Row row = result.poll();
            if (row == null) {
                break;
            }
            write(writer, row);
            toFetch--;
        }
        if (result.rowsTaken() >= limit) {
            result.discard();
        }
        RelayError loss = result.loss();
        if (loss != null && result.isExhausted()) {
            throw loss;
        }
        return result.isExhausted();
    }

    private void end(@Nullable SpooledResult result, int flags) {
        Completion completion = result == null ? null : result.completion();
        if (writer != null) {
            writer = null;
            context.replies.eof(flags);
        } else if (completion == null) {
            context.replies.ok(flags);
        } else {
            context.acknowledge(Math.max(0, completion.rowCount()), insertId(completion), flags);
        }
    }

    /** Its first generated key, or 0 if it has none that is a number. */
    static long insertId(Completion completion) {
        String key = completion.generatedKeys().isEmpty()
                ? null
                : completion.generatedKeys().get(0).text();
        return key != null && INSERT_ID.matcher(key).matches() ? Long.parseLong(key) : 0;
    }

    private void throwFailure() {
        RelayError failure = results.failure();
        if (failure != null) {
            throw failure;
        }
    }

    private void write(RowWriter to, Row row) {
        context.replies.packet(out -> to.write(row, out));
    }
}
