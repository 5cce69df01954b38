package sqlrelay.daemons.frontend.postgres.neutral;

import static java.util.Objects.requireNonNull;

import java.util.List;
import sqlrelay.core.Column;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.SpooledResult;
import sqlrelay.daemons.session.SpooledResults;

/** Sends a portal's results for one Execute or one statement of a Query, at the client's pace. */
final class Delivery {
    /** In place of a row limit: a simple Query, which describes and sends every result. */
    static final int SIMPLE = -1;

    private final Portal portal;
    private final SpooledResults results;
    private final Replies replies;
    private final int rowLimit;
    private int index;
    private long rows;

    Delivery(Portal portal, SpooledResults results, Replies replies, int rowLimit) {
        this.portal = portal;
        this.results = results;
        this.replies = replies;
        this.rowLimit = rowLimit;
    }

    /** Sends what it can. True means that the portal is finished or suspended; false, that it must wait. */
    boolean advance() {
        for (SpooledResult result = results.result(index); result != null; result = results.result(index)) {
            RowWriter writer = portal.writer == null ? begin(result.columns()) : portal.writer;
            if (!sendRows(result, writer)) {
                return suspendIfAtLimit();
            }
            if (result.loss() != null) {
                throw result.loss();
            }
            boolean isLast = rowLimit != SIMPLE || results.resultCount() == index + 1;
            if (isLast && !awaitEnd()) {
                return false;
            }
            replies.complete(tag(result, requireNonNull(result.completion())));
            if (isLast) {
                portal.isFinished = true;
                return true;
            }
            index++;
            rows = 0;
            portal.writer = null;
        }
        if (awaitEnd()) {
            begin(List.of());
            replies.empty(PgProtocol.EMPTY_QUERY);
            portal.isFinished = true;
        }
        return portal.isFinished;
    }

    private RowWriter begin(List<Column> columns) {
        List<Column> told = portal.statement.toldColumns();
        boolean describes = rowLimit == SIMPLE ? !columns.isEmpty() : portal.owesDescription;
        if (describes || told == null || rowLimit == SIMPLE) {
            told = columns;
            portal.statement.tell(columns);
        } else if (told.size() != columns.size()) {
            throw Errors.unsupported("cached plan must not change result type", "Prepare the statement again.");
        }
        RowWriter writer = new RowWriter(told, columns, portal.formats);
        if (describes) {
            writer.describe(replies.out());
        }
        portal.owesDescription = false;
        portal.writer = writer;
        return writer;
    }

    /** Whether the result has no more rows. */
    private boolean sendRows(SpooledResult result, RowWriter writer) {
        while (!isAtLimit() && replies.hasRoom()) {
            Row row = result.poll();
            if (row == null) {
                return result.isExhausted();
            }
            writer.write(row, replies.out());
            rows++;
        }
        return false;
    }

    private boolean isAtLimit() {
        return rowLimit > 0 && rows == rowLimit;
    }

    private boolean suspendIfAtLimit() {
        if (isAtLimit()) {
            replies.empty(PgProtocol.PORTAL_SUSPENDED);
        }
        return isAtLimit();
    }

    /** Success is reported only once the request has ended, because its commit can still fail. */
    private boolean awaitEnd() {
        for (int further = index + 1; further < results.resultCount(); further++) {
            if (!requireNonNull(results.result(further)).columns().isEmpty()) {
                throw Errors.unsupported(
                        "the statement has run and returned several results, which the extended protocol can't carry",
                        "Send it as a simple query.");
            }
        }
        if (results.failure() != null) {
            throw portal.statement.explain(results.failure());
        }
        return results.hasEnded();
    }

    private String tag(SpooledResult result, Completion completion) {
        long count = result.columns().isEmpty() ? Math.max(0, completion.rowCount()) : rows;
        return switch (completion.command()) {
            case "INSERT", "REPLACE" -> "INSERT 0 " + count;
            case "UPDATE", "DELETE", "MERGE", "SELECT" -> completion.command() + " " + count;
            default -> result.columns().isEmpty() ? completion.command() : "SELECT " + count;
        };
    }
}
