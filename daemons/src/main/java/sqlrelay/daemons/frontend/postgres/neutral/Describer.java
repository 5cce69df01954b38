package sqlrelay.daemons.frontend.postgres.neutral;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.frontend.Sequence;
import sqlrelay.daemons.frontend.Turns;
import sqlrelay.daemons.pgwire.PgType;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Session;

/** Has the database check a statement, and settles the types of its parameters. */
final class Describer {
    private final Turns turns;
    private final Database database;

    Describer(Turns turns, Database database) {
        this.turns = turns;
        this.database = database;
    }

    /** Gives the columns of the statement's result. */
    CompletableFuture<List<Column>> describe(Statement statement) {
        if (statement.command() != null) {
            return completedFuture(statement.command().columns());
        }
        List<ValueType> types = new ArrayList<>();
        for (int index = 0; index < statement.parameterCount(); index++) {
            types.add(PgType.valueTypeOf(statement.parameterType(index)));
        }
        return turns.next()
                .thenCompose(session -> session.describe(statement.bound().sql(), statement.inDatabaseOrder(types))
                        .exceptionally(failure -> {
                            throw statement.explain(RelayError.from(failure));
                        })
                        .thenCompose(description -> settle(session, statement, types, description)
                                .thenApply(settled -> description.columns())));
    }

    private CompletableFuture<Void> settle(
            Session session, Statement statement, List<ValueType> types, Description description) {
        if (statement.typesAreSettled()) {
            return completedFuture(null);
        }
        for (int at = 0;
                at < Math.min(description.parameters().size(), statement.bound().parameterCount());
                at++) {
            if (types.get(statement.bound().bindOf(at)) == ValueType.UNKNOWN) {
                types.set(statement.bound().bindOf(at), description.parameters().get(at));
            }
        }
        CompletableFuture<Void> inferred =
                types.contains(ValueType.UNKNOWN) ? infer(session, statement, types) : completedFuture(null);
        return inferred.thenRun(() -> statement.settleTypes(types));
    }

    private CompletableFuture<Void> infer(Session session, Statement statement, List<ValueType> types) {
        ParameterClues clues = new ParameterClues(statement.sql(), database.rules());
        List<List<Column>> columns = new ArrayList<>();
        return Sequence.each(
                        clues.tables(),
                        table -> session.describe("select * from " + table, List.of())
                                .handle((description, failure) -> {
                                    // What looked like a table may be a function, or a name from a WITH clause.
                                    if (failure != null
                                            && RelayError.from(failure).kind() != ErrorKind.DATABASE) {
                                        throw RelayError.from(failure);
                                    }
                                    return columns.add(failure == null ? description.columns() : List.of());
                                }))
                .thenRun(() -> clues.infer(types, columns));
    }
}
