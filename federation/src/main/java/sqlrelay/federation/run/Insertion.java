package sqlrelay.federation.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Row;
import sqlrelay.federation.algebra.Dialect;
import sqlrelay.federation.algebra.Table;
import sqlrelay.federation.value.Texts;
import sqlrelay.federation.value.Type;

/** Loads a query's rows into a source's table, all or nothing. */
public final class Insertion {
    private final Job job;
    private final Table table;
    private final Channel channel;
    private @Nullable BulkLoad load;

    public Insertion(Job job, Table table) {
        this.job = job;
        this.table = table;
        this.channel = job.channel(table.site().source(), 0);
    }

    public long run(Execution execution) {
        job.servers().onWrite(table.site().source());
        try {
            execution.run(
                    rows -> {
                        BulkLoad started = started();
                        List<Row> stored = table.site().dialect() == Dialect.POSTGRES
                                ? rows
                                : rows.stream().map(this::converted).toList();
                        channel.call(session -> started.add(stored));
                    },
                    true);
            BulkLoad started = started();
            return channel.call(session -> {
                load = null;
                return started.finish();
            });
        } finally {
            BulkLoad unfinished = load;
            if (unfinished != null) {
                job.always(unfinished::abort)
                        .exceptionally(secondFailure -> null)
                        .join();
            }
        }
    }

    private BulkLoad started() {
        if (load == null) {
            List<String> names = table.fields().stream()
                    .map(field -> table.site().database().quote(field.original()))
                    .toList();
            load = channel.call(session -> session.load(table.sql(), names));
        }
        return load;
    }

    /** Other databases have numbers for truth values, and pad texts themselves or not at all. */
    private Row converted(Row row) {
        byte[][] values = new byte[row.size()][];
        for (int column = 0; column < values.length; column++) {
            Type type = table.fields().get(column).type();
            String text = type.is(Type.Kind.BOOL) || type.is(Type.Kind.BPCHAR) ? row.text(column) : null;
            values[column] = text == null
                    ? row.bytes(column)
                    : (type.is(Type.Kind.BPCHAR) ? Texts.withoutPadding(text) : text.equals("t") ? "1" : "0")
                            .getBytes(UTF_8);
        }
        return new ArrayRow(values);
    }
}
