package sqlrelay.backupschema;

import java.io.PrintWriter;
import java.util.Locale;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.backupschema.archive.Table;
import sqlrelay.sqlrsh.format.Printable;

/** A bar on one line of a terminal. It counts rows, of which the total may be a guess. */
final class Progress implements AutoCloseable {
    private static final int BAR = 24;
    private static final long NANOS_BETWEEN = 100_000_000;

    private final @Nullable PrintWriter screen;
    private long total;
    private long finished;
    private long drawnAt = System.nanoTime() - NANOS_BETWEEN;

    /** With null it shows nothing. */
    Progress(@Nullable PrintWriter screen) {
        this.screen = screen;
    }

    /** The total is only worked out if it will be shown. */
    void start(LongSupplier rows) {
        total = screen == null ? 0 : rows.getAsLong();
        finished = 0;
    }

    /** Shows this many rows of the present table. */
    void show(Table table, long rows) {
        if (screen == null || System.nanoTime() - drawnAt < NANOS_BETWEEN) {
            return;
        }
        drawnAt = System.nanoTime();
        long done = finished + rows;
        int percent = (int) Math.min(100, 100.0 * done / Math.max(1, total));
        String name = Printable.text(table.label()).replaceAll("\\s", " ");
        screen.printf(
                Locale.ROOT,
                "\r[%-" + BAR + "s] %3d%% %,d rows  %.24s\u001b[K",
                "#".repeat(BAR * percent / 100),
                percent,
                done,
                name);
        screen.flush();
    }

    void finishTable(long rows) {
        finished += rows;
    }

    @Override
    public void close() {
        if (screen != null) {
            screen.print("\r\u001b[K");
            screen.flush();
        }
    }
}
