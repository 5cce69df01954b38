package sqlrelay.daemons.route.postgres;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import java.util.List;
import sqlrelay.core.Column;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.Spool;
import sqlrelay.daemons.session.SpooledResult;
import sqlrelay.daemons.session.SpooledResults;
import sqlrelay.daemons.sharing.ClientOutput;

/** The DataRows beyond an Execute's limit, where no single member can keep them. They spill to a file. */
final class Remainder {
    private final SpooledResults results;
    private final SpooledResult rows;
    private boolean isBehind;
    private String tag = "";
    private long fetched;

    Remainder(Spool spool, Runnable onProgress) {
        results = new SpooledResults(spool, onProgress::run, () -> {
            isBehind = false;
            onProgress.run();
        });
        results.setAside();
        results.onColumns(List.of(Column.of("message", ValueType.BINARY)));
        rows = requireNonNull(results.result(0));
    }

    void add(ByteBuf message) {
        isBehind |= !results.onRow(new ArrayRow(new byte[][] {Collected.copyOf(message)}));
    }

    boolean isBehind() {
        return isBehind;
    }

    void end(String commandTag) {
        tag = commandTag;
        results.onEnd(null);
    }

    /** Goes on with an Execute, and tells whether that is over. A limit of 0 is none. */
    boolean fetch(ClientOutput output, int limit) {
        while ((limit <= 0 || fetched < limit) && RoutedPgLink.takesMore(output)) {
            Row row = rows.poll();
            if (row == null) {
                return rows.isExhausted() && complete(output);
            }
            row.writeTo(0, output.out());
            fetched++;
        }
        if (limit <= 0 || fetched < limit) {
            return false;
        }
        PgWriter.empty(output.out(), PgProtocol.PORTAL_SUSPENDED);
        fetched = 0;
        return true;
    }

    void discard() {
        results.discard();
    }

    private boolean complete(ClientOutput output) {
        if (rows.loss() != null) {
            throw rows.loss();
        }
        PgWriter.text(output.out(), PgProtocol.COMMAND_COMPLETE, tag.startsWith("SELECT") ? "SELECT " + fetched : tag);
        fetched = 0;
        return true;
    }
}
