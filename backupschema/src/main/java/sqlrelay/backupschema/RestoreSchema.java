package sqlrelay.backupschema;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import sqlrelay.backupschema.archive.BackupFolder;
import sqlrelay.backupschema.database.Dialect;
import sqlrelay.client.RelayConnection;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.tool.ConnectionOptions;
import sqlrelay.sqlrsh.tool.ExitStatus;

/** The {@code restoreschema} command. */
@Command(
        name = "restoreschema",
        description =
                "Verifies a backup, and restores it into a database of the same kind, or its tables into any other.",
        customSynopsis = {
            "restoreschema " + ConnectionOptions.WORDS + " --input DIR [OPTIONS]",
            "       restoreschema OPTIONS --input DIR"
        },
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:The backup was restored.",
            "1:The command line is wrong.",
            "2:The backup is missing, unfinished or damaged.",
            "3:The relay or its database could not be reached.",
            "4:The restore was refused, or failed."
        },
        modelTransformer = ConnectionOptions.Parsing.class)
public final class RestoreSchema extends Tool {
    /** Up to this size, logging in and reading the catalog go on meanwhile. Beyond it the session would idle. */
    private static final long QUICKLY_VERIFIED_BYTES = 1L << 29;

    @Option(names = "--input", required = true, paramLabel = "DIR", description = "The folder that backupschema wrote.")
    private Path input = Path.of("");

    @Option(names = "--overwrite", description = "First drop the objects that have the names of the backup's.")
    private boolean overwrite;

    @Option(
            names = "--no-owners",
            description = "Leave out owners and privileges, for a PostgreSQL without the same roles.")
    private boolean noOwners;

    @Option(names = "--verify", description = "Only verify the backup. This needs no relay.")
    private boolean verifyOnly;

    @Override
    int run() throws IOException {
        failure = ExitStatus.UNREADABLE;
        BackupFolder backup = BackupFolder.open(input);
        backup.manifest().omitted().forEach(line -> report("not in the backup: " + line));
        if (verifyOnly || backup.bytes() > QUICKLY_VERIFIED_BYTES) {
            backup.awaitVerification();
        }
        if (!verifyOnly) {
            restore(backup).forEach(this::report);
        }
        summarize(verifyOnly ? "Verified" : "Restored", backup.manifest());
        return ExitStatus.SUCCESS;
    }

    private List<String> restore(BackupFolder backup) {
        try (RelayConnection connection = connect();
                Progress progress = progress()) {
            return new Restore(backup, Dialect.of(connection), progress).run(overwrite, !noOwners);
        } catch (RelayError error) {
            // Damage is the first thing to mend, whatever else went wrong.
            int status = failure;
            failure = ExitStatus.UNREADABLE;
            backup.awaitVerification();
            failure = status;
            throw error;
        }
    }
}
