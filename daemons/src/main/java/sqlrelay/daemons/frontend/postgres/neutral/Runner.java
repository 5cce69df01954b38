package sqlrelay.daemons.frontend.postgres.neutral;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.Column;
import sqlrelay.daemons.frontend.Turns;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Batches;

/** Runs portals: in the database, or in the relay if the statement is one of its own commands. */
final class Runner {
    private final Turns turns;
    private final Transactions transactions;
    private final Replies replies;

    Runner(Turns turns, Transactions transactions, Replies replies) {
        this.turns = turns;
        this.transactions = transactions;
        this.replies = replies;
    }

    /** {@code rowLimit} is 0 for none, or {@link Delivery#SIMPLE}. {@code isLast} says that a Sync comes next. */
    CompletableFuture<Void> run(Portal portal, int rowLimit, boolean isLast, Batches.Lookahead lookahead) {
        Statement statement = portal.statement;
        transactions.refuseIfFailed(statement);
        if (portal.isFinished) {
            return runAgain(portal);
        }
        if (statement.command() != null) {
            return runCommand(portal, statement.command(), rowLimit == Delivery.SIMPLE);
        }
        if (portal.results != null) {
            return turns.until(new Delivery(portal, portal.results, replies, rowLimit)::advance);
        }
        return transactions
                .before(statement, isLast)
                .thenCompose(ready -> {
                    portal.results =
                            turns.start(statement.request(portal.values), !transactions.hasWritten(), lookahead);
                    return turns.until(new Delivery(portal, portal.results, replies, rowLimit)::advance);
                })
                .thenCompose(sent -> portal.isFinished ? transactions.after(statement) : completedFuture(null));
    }

    private CompletableFuture<Void> runAgain(Portal portal) {
        List<Column> columns = portal.statement.toldColumns();
        if (columns == null || columns.isEmpty()) {
            throw Errors.of("55000", "the portal has been run to its end");
        }
        replies.complete("SELECT 0");
        return completedFuture(null);
    }

    private CompletableFuture<Void> runCommand(Portal portal, Command command, boolean isSimple) {
        RowWriter writer = new RowWriter(command.columns(), command.columns(), portal.formats);
        boolean hasRow = !command.column().isEmpty();
        if (portal.owesDescription || (isSimple && hasRow)) {
            writer.describe(replies.out());
        }
        portal.owesDescription = false;
        portal.statement.tell(command.columns());
        return command.action().get().thenAccept(outcome -> {
            portal.isFinished = true;
            if (hasRow) {
                writer.write(ArrayRow.ofTexts(outcome), replies.out());
                replies.complete(portal.statement.verb().equals("show") ? "SHOW" : "SELECT 1");
            } else if (outcome.isEmpty()) {
                replies.empty(PgProtocol.EMPTY_QUERY);
            } else {
                replies.complete(outcome);
            }
        });
    }
}
