package sqlrelay.backupschema;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import sqlrelay.backupschema.archive.BackupWriter;
import sqlrelay.backupschema.archive.Manifest;
import sqlrelay.backupschema.database.Dialect;
import sqlrelay.backupschema.database.Patterns;
import sqlrelay.client.RelayConnection;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.tool.ConnectionOptions;
import sqlrelay.sqlrsh.tool.ExitStatus;

/** The {@code backupschema} command. */
@Command(
        name = "backupschema",
        description = "Writes one consistent snapshot of a database's definitions and rows to a folder.",
        customSynopsis = {
            "backupschema " + ConnectionOptions.WORDS + " --output DIR [OPTIONS]",
            "       backupschema OPTIONS --output DIR"
        },
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:The backup is whole.",
            "1:The command line is wrong.",
            "2:The folder could not be written.",
            "3:The relay or its database could not be reached.",
            "4:The backup failed, and any earlier one is untouched.",
            "5:The backup was written, but without the objects that were named."
        },
        modelTransformer = ConnectionOptions.Parsing.class)
public final class BackupSchema extends Tool {
    /** The backup was written, without some objects. */
    static final int INCOMPLETE = 5;

    @Option(
            names = "--output",
            required = true,
            paramLabel = "DIR",
            description = "A new or empty folder, or one with a backup, which is replaced once the new one is whole.")
    private Path output = Path.of("");

    @Option(
            names = "--include",
            paramLabel = "PATTERN",
            description = "Take only these objects, and what they need: NAME or SCHEMA.NAME, with * and ?. May repeat.")
    private List<String> includes = new ArrayList<>();

    @Option(names = "--exclude", paramLabel = "PATTERN", description = "Leave these objects out. May repeat.")
    private List<String> excludes = new ArrayList<>();

    @Option(names = "--gzip", description = "Compress the rows.")
    private boolean gzip;

    @Option(
            names = "--format",
            paramLabel = "NAME",
            description =
                    "csv (the default), or sqlloader to add a control file for Oracle's SQL*Loader to each table.")
    private String format = "csv";

    @Option(names = "--accept-incomplete", description = "Exit with 0 even if some objects can't be carried.")
    private boolean acceptIncomplete;

    @Override
    int run() throws IOException {
        boolean controlFiles = format.equalsIgnoreCase("sqlloader");
        if (!controlFiles && !format.equalsIgnoreCase("csv")) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT, "there is no format \"" + format + "\"", "", "Use csv or sqlloader.");
        }
        if (controlFiles && gzip) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT, "SQL*Loader can't read compressed rows", "", "Leave out --gzip.");
        }
        Manifest manifest;
        try (RelayConnection connection = connect();
                BackupWriter writer = BackupWriter.open(output);
                Progress progress = progress()) {
            manifest = new Backup(Dialect.of(connection), writer, progress)
                    .take(new Patterns(includes, excludes), gzip ? ".csv.gz" : ".csv", controlFiles);
        }
        manifest.omitted().forEach(line -> report("not carried: " + line));
        summarize("Backed up", manifest);
        if (manifest.omitted().isEmpty() || acceptIncomplete) {
            return ExitStatus.SUCCESS;
        }
        report("the backup is incomplete. To accept that, --exclude those objects or add --accept-incomplete.");
        return INCOMPLETE;
    }
}
