package sqlrelay.backupschema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import sqlrelay.backupschema.archive.BackupWriter;
import sqlrelay.backupschema.archive.Definition;
import sqlrelay.backupschema.archive.Manifest;
import sqlrelay.backupschema.archive.Table;
import sqlrelay.backupschema.database.Catalog;
import sqlrelay.backupschema.database.Dialect;
import sqlrelay.backupschema.database.Patterns;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.RelayResult;
import sqlrelay.client.Row;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.sqlrsh.format.Cells;
import sqlrelay.sqlrsh.format.Format;
import sqlrelay.sqlrsh.format.ResultWriter;
import sqlrelay.sqlrsh.format.Style;
import sqlrelay.sqlrsh.tool.Results;

/** Takes one backup. */
final class Backup {
    private static final int PROGRESS_ROWS = 1024;

    private final Dialect dialect;
    private final BackupWriter writer;
    private final Progress progress;

    Backup(Dialect dialect, BackupWriter writer, Progress progress) {
        this.dialect = dialect;
        this.writer = writer;
        this.progress = progress;
    }

    Manifest take(Patterns patterns, String ending, boolean controlFiles) throws IOException {
        String version = dialect.sql().connection().dbVersion();
        dialect.beginSnapshot(patterns);
        String created = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        Catalog.Choice choice = dialect.readCatalog().choose(patterns);
        progress.start(
                () -> choice.tables().stream().mapToLong(dialect::estimateRows).sum());
        List<Manifest.StoredFile> files = new ArrayList<>();
        files.add(writer.write("schema.sql", script(choice.definitions()).getBytes(UTF_8)));
        List<Manifest.Contents> tables = new ArrayList<>();
        for (Table listed : choice.tables()) {
            String stem = BackupWriter.stem(tables.size() + 1, listed.name());
            try {
                Table table = dialect.inspect(listed);
                AtomicLong rows = new AtomicLong();
                Manifest.StoredFile file = writer.write(stem + ending, out -> rows.set(writeRows(table, out)));
                tables.add(new Manifest.Contents(table, rows.get(), file));
                if (controlFiles) {
                    files.add(writer.write(
                            stem + ".ctl", ControlFile.of(table, stem + ending).getBytes(UTF_8)));
                }
            } catch (RelayError error) {
                throw Tool.about("could not read " + listed.title(), error, error.hint());
            }
        }
        Manifest manifest =
                new Manifest(dialect.kind(), version, created, choice.definitions(), tables, files, choice.omitted());
        writer.commit(manifest);
        return manifest;
    }

    private static String script(List<Definition> definitions) {
        return definitions.stream()
                .flatMap(definition -> definition.sql().stream())
                .map(statement -> statement.strip() + ";\n\n")
                .collect(joining(
                        "",
                        "-- For reading. restoreschema runs these from manifest.json, with the rows in between.\n\n",
                        ""));
    }

    private long writeRows(Table table, OutputStream out) {
        List<Column> columns = table.columns().stream()
                .map(column -> Column.of(column.name(), column.type()))
                .toList();
        RelayConnection connection = dialect.sql().connection();
        RelayCursor cursor = connection.cursor();
        RelayResult result = cursor.sendQuery(dialect.select(table));
        int[] texts = IntStream.range(0, columns.size())
                .filter(index -> columns.get(index).type() != ValueType.BINARY
                        && !columns.get(index).type().isNumber())
                .toArray();
        ResultWriter csv = Format.CSV.open(columns, out, new Style().header(true));
        Row row = result.row();
        Cells cells = Results.cells(row);
        long count = 0;
        // On a failure the cursor stays open: closing it would read the rest of the table, and hanging up does not.
        for (; result.next(); count++) {
            for (int index : texts) {
                checkText(row, index, columns.get(index).name());
            }
            csv.row(cells);
            if (count % PROGRESS_ROWS == 0) {
                progress.show(table, count);
            }
        }
        csv.finish();
        cursor.close();
        progress.finishTable(count);
        return count;
    }

    /** SQLite stores any bytes as text, and MySQL halves of surrogate pairs. A restore could not read them. */
    private static void checkText(Row row, int column, String name) {
        int length = row.length(column);
        if (length <= 0) {
            return;
        }
        byte[] bytes = row.array();
        int at = row.offset(column);
        int end = at + length;
        while (at < end && bytes[at] >= 0) {
            at++;
        }
        try {
            if (at < end) {
                UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, at, end - at));
            }
        } catch (CharacterCodingException malformed) {
            throw Dialect.notText(name, "UTF-8");
        }
    }
}
