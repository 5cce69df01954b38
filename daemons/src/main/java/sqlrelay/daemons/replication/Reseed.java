package sqlrelay.daemons.replication;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Pipes a database's own dump program into its client. */
final class Reseed {
    private static final int LONGEST_COMPLAINT = 2000;
    private static final Executor OWN_THREAD = task -> {
        Thread thread = new Thread(task, "reseed");
        thread.setDaemon(true);
        thread.start();
    };

    private Reseed() {}

    static CompletableFuture<Void> run(List<ProcessBuilder> programs) {
        return CompletableFuture.supplyAsync(() -> start(programs), OWN_THREAD).thenCompose(processes -> {
            CompletableFuture<String> dump = complaintOf(processes.get(0));
            return complaintOf(processes.get(1)).thenAcceptBoth(dump, (loading, dumping) -> {
                if (!loading.isEmpty() || !dumping.isEmpty()) {
                    throw new RelayError(
                            ErrorKind.DATABASE,
                            "the reseed failed, and the copy stays out: " + (loading + " " + dumping).strip(),
                            "",
                            "Remove the cause and run it again; or copy the database by other means, and verify it.");
                }
            });
        });
    }

    private static List<Process> start(List<ProcessBuilder> programs) {
        programs.get(1).redirectOutput(ProcessBuilder.Redirect.DISCARD);
        try {
            return ProcessBuilder.startPipeline(programs);
        } catch (IOException e) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    "a reseed needs %s and %s"
                            .formatted(
                                    programs.get(0).command().get(0),
                                    programs.get(1).command().get(0)),
                    String.valueOf(e.getMessage()),
                    "Install the database's client programs where the relay runs.");
        }
    }

    /** Empty if it ends well. */
    private static CompletableFuture<String> complaintOf(Process process) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try (var errors = process.getErrorStream()) {
                        String said = new String(errors.readNBytes(LONGEST_COMPLAINT), UTF_8).strip();
                        errors.transferTo(OutputStream.nullOutputStream());
                        int status = process.onExit().join().exitValue();
                        return status == 0 ? "" : said.isEmpty() ? "exit status " + status : said;
                    } catch (IOException e) {
                        return e.toString();
                    }
                },
                OWN_THREAD);
    }
}
