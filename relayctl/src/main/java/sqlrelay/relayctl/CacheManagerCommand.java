package sqlrelay.relayctl;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import sqlrelay.client.cache.CacheFolder;
import sqlrelay.config.control.PidFile;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.control.CacheManager;

@Command(
        name = "sqlr-cachemanager",
        description = {
            "Remove clients' expired result files, in the background.",
            "A relay does this for its own user's cache folder, so this is for other machines and folders. killsqlr"
                    + " stops it."
        })
final class CacheManagerCommand extends OriginalCommand {
    @Parameters(arity = "0..1", paramLabel = "INTERVAL", description = "The same as -scaninterval.")
    @Nullable
    Integer interval;

    @Option(
            names = "-scaninterval",
            paramLabel = "SECONDS",
            description = "The time between scans. Default: " + CacheManager.DEFAULT_SECONDS + ".")
    int scanInterval = CacheManager.DEFAULT_SECONDS;

    @Option(
            names = "-cachedirs",
            paramLabel = "DIR",
            split = ":",
            description = "The folders to scan. Default: the one that clients use.")
    List<Path> folders = new ArrayList<>();

    @Option(names = "-nodetach", description = "Stay in the foreground.")
    boolean foreground;

    @Override
    public Integer call() {
        int seconds = interval != null ? interval : scanInterval;
        if (seconds < 1) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "the interval is " + seconds + "; expected 1 s or more");
        }
        List<Path> scanned = folders.isEmpty() ? List.of(CacheFolder.standard()) : folders;
        return foreground ? scan(scanned, Duration.ofSeconds(seconds)) : detach(scanned, seconds);
    }

    private int scan(List<Path> scanned, Duration pause) {
        CompletableFuture<Integer> stopped = new CompletableFuture<>();
        Signals.on("TERM", () -> stopped.complete(0));
        Signals.on("INT", () -> stopped.complete(0));
        PidFile claim = PidFile.claim(state(), pidFile(), "the cache manager", "Stop it first, with killsqlr.");
        try (claim;
                CacheManager manager = new CacheManager(scanned, pause)) {
            manager.start();
            return stopped.join();
        }
    }

    private int detach(List<Path> scanned, int seconds) {
        List<String> arguments = new ArrayList<>(List.of(spec.name(), "-nodetach", Integer.toString(seconds)));
        scanned.forEach(folder -> arguments.add("-cachedirs=" + folder));
        return new Background(state(), this).start(arguments, pid -> {
            try {
                if (!PidFile.holder(pidFile()).equals(OptionalLong.of(pid))) {
                    return Optional.empty();
                }
            } catch (IOException e) {
                throw state().unusable(e);
            }
            out().println("the cache manager started (pid " + pid + ")");
            return Optional.of(spec.name());
        });
    }

    /** No instance's pid file can have this name, since an @ in an id is encoded. */
    private Path pidFile() {
        return state().path().resolve("@cachemanager.pid");
    }
}
