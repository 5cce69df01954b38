package sqlrelay.relayctl;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import sqlrelay.client.cache.CacheFolder;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.LoadResult;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.control.CacheManager;
import sqlrelay.daemons.control.Daemon;
import sqlrelay.daemons.log.Logging;

/** Runs a relay in this process until it is stopped. */
record Foreground(Target target, LogOptions log, boolean detached) {
    /** The arguments of {@code relayctl run} for these instances and options. */
    static List<String> arguments(Target target, LogOptions log) {
        List<String> arguments = new ArrayList<>();
        arguments.add("--config=" + target.configFile().toAbsolutePath());
        if (!target.id.isEmpty()) {
            arguments.add("--id=" + target.id);
        }
        arguments.addAll(log.toArguments());
        return arguments;
    }

    int run(PrintWriter err) {
        LoadResult loaded = target.load();
        loaded.warnings().forEach(err::println);
        List<InstanceConfig> chosen = loaded.orThrow().instances();
        target.state.create();
        List<InstanceConfig> instances = notRunning(chosen, err);
        Logging.Options logging = log.resolve(target.state.file(instances.get(0).id(), ".log"), !detached);
        Logging.start(logging);
        // Set before anyone can learn that the relay is up. SIGHUP's default would end the process.
        CompletableFuture<Daemon> started = new CompletableFuture<>();
        Thread.setDefaultUncaughtExceptionHandler(Foreground::onThreadDied);
        handleSignals(started);
        try (Daemon daemon = Daemon.start(launch(logging.file()), instances);
                CacheManager cacheManager =
                        new CacheManager(List.of(CacheFolder.standard()), CacheManager.DEFAULT_INTERVAL)) {
            cacheManager.start();
            started.complete(daemon);
            daemon.ended().join();
            return 0;
        } finally {
            Logging.stop();
        }
    }

    /** Those that no other process runs; or all, if that leaves none, so that a double start is refused. */
    private List<InstanceConfig> notRunning(List<InstanceConfig> chosen, PrintWriter err) {
        List<InstanceConfig> free = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        for (InstanceConfig instance : chosen) {
            target.state
                    .holderOf(instance.id())
                    .ifPresentOrElse(
                            pid -> notes.add(instance.id() + ": already running (pid " + pid + "), and left as it is"),
                            () -> free.add(instance));
        }
        if (free.isEmpty()) {
            return chosen;
        }
        notes.forEach(err::println);
        return free;
    }

    private Daemon.Launch launch(Path logFile) {
        return new Daemon.Launch(
                target.state, target.configFile(), target.idOrNull(), logFile.toString(), arguments(target, log));
    }

    private static void handleSignals(CompletableFuture<Daemon> started) {
        Signals.on("HUP", () -> {
            try {
                started.join().reload("");
            } catch (RelayError alreadyLogged) {
                // The old settings remain, and a signal has nobody to answer to.
            }
        });
        AtomicBoolean asked = new AtomicBoolean();
        Runnable stop = () -> {
            Duration patience = asked.getAndSet(true) ? Duration.ZERO : Daemon.DRAIN_TIME;
            try {
                started.get(1, TimeUnit.SECONDS).stop("", patience);
            } catch (TimeoutException | InterruptedException | ExecutionException stillStarting) {
                // No client is in yet, and a database that doesn't answer is not worth waiting for.
                System.exit(1);
            }
        };
        Signals.on("TERM", stop);
        Signals.on("INT", stop);
    }

    /** A relay that has lost an event loop would hold its ports and serve nobody, so it ends and can be restarted. */
    private static void onThreadDied(Thread thread, Throwable cause) {
        try {
            System.err.println("thread " + thread.getName() + " ended: " + cause);
            if (cause instanceof OutOfMemoryError || cause.getCause() instanceof OutOfMemoryError) {
                System.err.println("The relay is out of memory. Raise -Xmx in SQLRELAY_JAVA_OPTS and start it again.");
            }
        } finally {
            if (cause instanceof VirtualMachineError) {
                Runtime.getRuntime().halt(1);
            }
        }
    }
}
