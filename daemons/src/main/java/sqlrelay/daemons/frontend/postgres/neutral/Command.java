package sqlrelay.daemons.frontend.postgres.neutral;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;

/**
 * A statement that the relay carries out itself.
 *
 * @param column the name of its one result column, or empty if it returns no row
 * @param action gives that column's value; or else the command's tag, which is empty for an empty statement
 */
record Command(String column, boolean mayEndFailure, Supplier<CompletableFuture<String>> action) {
    static final Command EMPTY = new Command("", false, () -> completedFuture(""));

    static Command tagged(String tag, Supplier<CompletableFuture<Void>> action) {
        return new Command("", false, () -> action.get().thenApply(done -> tag));
    }

    static Command immediate(String tag, Runnable action) {
        return tagged(tag, () -> completedFuture(tag).thenRun(action));
    }

    static Command showing(String column, Supplier<CompletableFuture<String>> value) {
        return new Command(column, false, value);
    }

    List<Column> columns() {
        return column.isEmpty() ? List.of() : List.of(Column.of(column, ValueType.TEXT));
    }
}
