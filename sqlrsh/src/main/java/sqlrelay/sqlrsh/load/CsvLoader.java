package sqlrelay.sqlrsh.load;

import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongConsumer;
import sqlrelay.client.BulkLoader;
import sqlrelay.client.RelayConnection;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.load.CsvFormat.BlankRows;

/** Loads CSV records into a table in bulk: all of them, or none and an error that names the line. */
public final class CsvLoader {
    private static final int PROGRESS_ROWS = 1024;

    /**
     * The column that one of the file's columns goes into.
     *
     * @param sql its name, quoted as SQL needs it
     */
    public record Target(String sql, CellRule rule) {
        /** For a column of the file that is not loaded. */
        public static final Target SKIPPED = new Target("", CellRule.TEXT);

        public boolean isLoaded() {
            return !sql.isEmpty();
        }
    }

    private final CsvRows rows;
    private final Target[] targets;
    private final LineIndex lines = new LineIndex();

    private CsvLoader(CsvRows rows, List<Target> targets) {
        this.rows = rows;
        this.targets = targets.toArray(new Target[0]);
    }

    /**
     * Loads the records that are left, so a header must have been read already.
     *
     * @param progress is told the number of rows sent, now and then and at the end; it may throw to abandon the load
     * @return the number of rows stored
     */
    public static long load(
            RelayConnection connection, String quotedTable, List<Target> targets, CsvRows rows, LongConsumer progress) {
        CsvLoader loader = new CsvLoader(rows, targets);
        List<String> columns =
                targets.stream().filter(Target::isLoaded).map(Target::sql).toList();
        try (BulkLoader load = connection.load(quotedTable, columns)) {
            long sent = 0;
            while (rows.next()) {
                if (loader.isData()) {
                    loader.send(load);
                    if (++sent % PROGRESS_ROWS == 0) {
                        progress.accept(sent);
                    }
                }
            }
            progress.accept(sent);
            return load.finish();
        } catch (RelayError error) {
            throw loader.locate(error);
        }
    }

    private boolean isData() {
        if (targets.length > 1 && rows.isEmptyLine()) {
            return false;
        }
        if (rows.isBlank()) {
            BlankRows choice = rows.format().blankRows();
            if (choice == BlankRows.SKIP) {
                return false;
            }
            if (choice == BlankRows.REFUSE) {
                throw rows.error(
                        "the row is blank",
                        "",
                        "Add \"blank skip\" to leave such rows out, or \"blank load\" to store them.");
            }
        }
        if (rows.size() != targets.length) {
            throw rows.error(
                    "expected " + targets.length + " values, but found " + rows.size(),
                    "",
                    rows.separatorHint(
                            "Every row needs a value for each column; quote those that hold the separator."));
        }
        return true;
    }

    private void send(BulkLoader load) {
        lines.addRow(rows.line());
        for (int column = 0; column < targets.length; column++) {
            if (!targets[column].isLoaded()) {
                continue;
            }
            int length = rows.length(column);
            if (length < 0) {
                load.addNull();
                continue;
            }
            try {
                targets[column].rule().add(rows.array(column), rows.offset(column), length, load);
            } catch (RelayError error) {
                // The database's errors surface here too, but are about some earlier row.
                throw error.kind() != ErrorKind.INVALID_INPUT || error.position() > 0
                        ? error
                        : rows.error(
                                "column " + targets[column].sql() + ": " + error.getMessage(),
                                error.detail(),
                                error.hint());
            }
        }
    }

    private RelayError locate(RelayError error) {
        if (error.position() == 0) {
            return error;
        }
        OptionalLong line = lines.lineOf(error.position());
        String place = line.isPresent() ? ", line " + line.getAsLong() : ", row " + error.position();
        return new RelayError(
                        error.kind(), rows.name() + place + ": " + error.getMessage(), error.detail(), error.hint())
                .withCodes(error.sqlState(), error.number());
    }
}
