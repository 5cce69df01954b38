package sqlrelay.daemons.replication;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.channel.EventLoop;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import sqlrelay.config.ReplicaSettings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pool.SignsOfLife;
import sqlrelay.daemons.replication.engine.Engine;

/** Pipes a database's own dump program into its client. */
final class Reseed {
    private static final int LONGEST_COMPLAINT = 2000;
    private static final Executor OWN_THREAD = task -> {
        Thread thread = new Thread(task, "reseed");
        thread.setDaemon(true);
        thread.start();
    };

    private Reseed() {}

    /** The programs know no timeout, and writers wait for them. So they are ended if either server stops answering. */
    static CompletableFuture<Void> run(Engine engine, Copy lead, Copy copy, EventLoop loop) {
        List<ProcessBuilder> programs = engine.reseed(
                lead.server.config().connectString(), copy.server.config().connectString());
        return CompletableFuture.supplyAsync(() -> start(programs), OWN_THREAD).thenCompose(processes -> {
            CompletableFuture<Void> ended = complaintOf(processes.get(1))
                    .thenAcceptBoth(complaintOf(processes.get(0)), (loading, dumping) -> {
                        if (!loading.isEmpty() || !dumping.isEmpty()) {
                            throw failure((loading + " " + dumping).strip());
                        }
                    });
            List.of(lead, copy).forEach(each -> failOnSilence(ended, each, loop));
            return ended.whenComplete(
                    (done, failure) -> processes.forEach(each -> each.toHandle().destroyForcibly()));
        });
    }

    /** A server that is merely busy gives its monitor a sign once in each {@code servertimeout}. */
    private static void failOnSilence(CompletableFuture<Void> ended, Copy copy, EventLoop loop) {
        Duration timeout = copy.config().get(ReplicaSettings.SERVER_TIMEOUT);
        if (ended.isDone() || timeout.isZero()) {
            return;
        }
        SignsOfLife signs = copy.server.signsOfLife();
        long mark = signs.mark();
        Runnable judge = () -> {
            if (signs.anySince(mark)) {
                failOnSilence(ended, copy, loop);
            } else {
                ended.completeExceptionally(failure("\"%s\" has stopped answering".formatted(copy.id())));
            }
        };
        loop.schedule(judge, 2 * timeout.toNanos(), TimeUnit.NANOSECONDS);
    }

    private static RelayError failure(String why) {
        return new RelayError(
                ErrorKind.DATABASE,
                "the reseed failed, and the copy stays out: " + why,
                "",
                "Remove the cause and run it again; or copy the database by other means, and verify it.");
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
