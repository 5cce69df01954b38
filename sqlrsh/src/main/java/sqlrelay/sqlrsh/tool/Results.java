package sqlrelay.sqlrsh.tool;

import java.io.UncheckedIOException;
import sqlrelay.client.RelayResult;
import sqlrelay.client.Row;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.format.Cells;
import sqlrelay.sqlrsh.format.ResultWriter;

/** Joins the client's results to the output formats. */
public final class Results {
    private Results() {}

    /** Writes the rows that are left and gives their number. If the statement fails, those before it are written. */
    public static long write(RelayResult result, ResultWriter writer) {
        Cells cells = cells(result.row());
        long count = 0;
        try {
            for (; result.next(); count++) {
                writer.row(cells);
            }
        } catch (RelayError error) {
            try {
                writer.abandon();
            } catch (UncheckedIOException alsoFailed) {
                error.addSuppressed(alsoFailed);
            }
            throw error;
        }
        writer.finish();
        return count;
    }

    /** A view that follows the result from row to row, and copies nothing. */
    public static Cells cells(Row row) {
        return new Cells() {
            @Override
            public int length(int column) {
                return row.length(column);
            }

            @Override
            public byte[] array(int column) {
                return row.array();
            }

            @Override
            public int offset(int column) {
                return row.offset(column);
            }
        };
    }
}
