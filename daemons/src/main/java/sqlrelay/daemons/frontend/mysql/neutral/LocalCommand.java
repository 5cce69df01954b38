package sqlrelay.daemons.frontend.mysql.neutral;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.session.Row;

/** A statement that the relay answers itself. Without columns, its answer is OK. */
record LocalCommand(List<Column> columns, Supplier<CompletableFuture<List<Row>>> action) {
    static LocalCommand doing(Supplier<CompletableFuture<?>> work) {
        return new LocalCommand(List.of(), () -> work.get().thenApply(done -> List.of()));
    }

    static LocalCommand running(Runnable work) {
        return doing(() -> {
            work.run();
            return completedFuture(null);
        });
    }

    static List<Column> texts(String... names) {
        return Stream.of(names).map(name -> Column.of(name, ValueType.VARCHAR)).toList();
    }
}
