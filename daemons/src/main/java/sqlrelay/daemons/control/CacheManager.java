package sqlrelay.daemons.control;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.client.cache.CacheFolder;
import sqlrelay.config.ConfigFiles;

/** Removes clients' expired result files, at its start and then at intervals. */
public final class CacheManager implements AutoCloseable {
    public static final int DEFAULT_SECONDS = 30;
    public static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(DEFAULT_SECONDS);

    private static final Logger LOG = LoggerFactory.getLogger(CacheManager.class);

    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("cache-manager", true));
    private final List<Path> folders;
    private final Duration interval;

    public CacheManager(List<Path> folders, Duration interval) {
        this.folders = folders;
        this.interval = interval;
    }

    public void start() {
        thread.scheduleWithFixedDelay(
                () -> folders.forEach(CacheManager::scan), 0, interval.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }

    private static void scan(Path folder) {
        try {
            LOG.debug("removed {} expired results from {}", CacheFolder.removeExpired(folder), folder);
        } catch (IOException e) {
            LOG.debug("can't scan {}: {}", folder, ConfigFiles.reason(e));
        }
    }
}
