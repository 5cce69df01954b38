package sqlrelay.daemons.frontend.mysql.neutral;

import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_MULTI_STATEMENTS;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_MORE_RESULTS_EXISTS;

import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Dbase;
import sqlrelay.core.Value;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.daemons.database.LastStatement;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.frontend.Sequence;
import sqlrelay.daemons.session.Batches;
import sqlrelay.daemons.session.Request;

/** Runs statements: in the database, or in the relay if only a MySQL server would know them. */
final class Statements {
    private final Context context;
    private final LastStatement last = new LastStatement();
    private boolean allowsSeveral;

    Statements(Context context) {
        this.context = context;
        this.allowsSeveral = context.startup.has(CLIENT_MULTI_STATEMENTS);
    }

    void allowSeveral(boolean allowed) {
        allowsSeveral = allowed;
    }

    /** Answers COM_QUERY. */
    CompletableFuture<Void> query(String text, Batches.Lookahead lookahead) {
        SqlText known = recall(text);
        if (known != null) {
            return answer(known, 0, lookahead);
        }
        List<String> statements = split(text, allowsSeveral);
        if (statements.size() == 1) {
            return answer(read(text, statements.get(0)), 0, lookahead);
        }
        Iterator<String> later = statements.iterator();
        return Sequence.each(statements, statement -> {
            later.next();
            SqlText sql = SqlText.of(statement, context.database.rules());
            return later.hasNext()
                    ? answer(sql, SERVER_MORE_RESULTS_EXISTS, Batches.Lookahead.NONE)
                    : answer(sql, 0, lookahead);
        });
    }

    private CompletableFuture<Void> answer(SqlText sql, int flags, Batches.Lookahead lookahead) {
        LocalCommand command = sql.changesRows() ? null : LocalCommands.find(context, sql);
        return command != null
                ? run(command, false, flags)
                : startText(sql, lookahead).thenCompose(delivery -> deliver(delivery, () -> delivery.advance(flags)));
    }

    private @Nullable SqlText recall(String text) {
        SqlText known = last.recall(text, context.database.rules());
        if (known != null) {
            Quoting.requireOneReading(text, context.database.rules());
        }
        return known;
    }

    private SqlText read(String text, String onlyStatement) {
        SqlText sql = SqlText.of(onlyStatement, context.database.rules());
        last.remember(text, context.database.rules(), sql);
        return sql;
    }

    /** The request that {@link #query} will make of a text, if that is one change of rows; or else null. */
    @Nullable
    Request foresee(byte[] bytes) {
        String text = context.variables.client().decode(bytes);
        SqlText known = recall(text);
        SqlText sql = known != null ? known : read(text, split(text, false).get(0));
        return sql.changesRows() && HexLiterals.find(context, sql) == null ? request(sql, List.of()) : null;
    }

    /** A text with no statement is kept whole, since it may be one of MySQL's executable comments. */
    List<String> split(String text, boolean mayBeSeveral) {
        if (text.isBlank()) {
            throw Errors.of(1065, "42000", "Query was empty");
        }
        Quoting.requireOneReading(text, context.database.rules());
        boolean rulesSeeComments = context.source.instance().config().dbase() == Dbase.ROUTER;
        List<StatementSplitter.Statement> statements =
                StatementSplitter.split(text, context.database.rules(), rulesSeeComments);
        if (statements.size() > 1 && !mayBeSeveral) {
            throw Errors.of(
                    1064, "42000", "Several statements in one request need the driver's multi-statement option");
        }
        return statements.isEmpty()
                ? List.of(text)
                : statements.stream().map(statement -> statement.text(text)).toList();
    }

    CompletableFuture<Void> run(LocalCommand command, boolean isBinary, int flags) {
        return command.action().get().thenAccept(rows -> {
            if (command.columns().isEmpty()) {
                context.diagnostics.clear();
                context.replies.ok(flags);
                return;
            }
            RowWriter writer = context.writerOf(command.columns(), isBinary);
            writer.start(context.replies, 0);
            rows.forEach(row -> context.replies.packet(out -> writer.write(row, out)));
            context.replies.eof(flags);
        });
    }

    CompletableFuture<Delivery> start(SqlText sql, List<Value> values, boolean isBinary, Batches.Lookahead lookahead) {
        context.diagnostics.clear();
        Request request = request(sql, values);
        return (context.source.isConsole() ? context.turns.next() : context.transactions.before(sql))
                .thenApply(ready -> {
                    // On PostgreSQL a cancel would fail the whole transaction.
                    boolean mayBeStopped = sql.isQuery() && !sql.mayWrite() && !context.turns.isInTransaction();
                    long limit =
                            sql.isQuery() && !sql.mentions("limit") ? context.variables.selectLimit() : Long.MAX_VALUE;
                    return new Delivery(
                            context, context.turns.start(request, mayBeStopped, lookahead), isBinary, limit);
                });
    }

    private static Request request(SqlText sql, List<Value> values) {
        return Request.of(sql.text(), values, sql.isInsert());
    }

    private CompletableFuture<Delivery> startText(SqlText sql, Batches.Lookahead lookahead) {
        HexLiterals lifted = HexLiterals.find(context, sql);
        return lifted == null
                ? start(sql, List.of(), false, lookahead)
                : lifted.bind(context).thenCompose(values -> start(lifted.sql(), values, false, lookahead));
    }

    /** Completes when the step is done. */
    CompletableFuture<Void> deliver(Delivery delivery, BooleanSupplier step) {
        return context.turns.until(step).whenComplete((done, failure) -> {
            if (failure != null) {
                delivery.abandon();
            }
        });
    }
}
