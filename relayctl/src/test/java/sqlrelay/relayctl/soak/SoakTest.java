package sqlrelay.relayctl.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Money transfers through every protocol and topology, under faults. docs/operations.md lists the properties. */
class SoakTest {
    static final Duration LONGEST_STORM = Duration.ofMinutes(2);

    private static final long SECONDS = Long.getLong("sqlrelay.soak.seconds", 6);
    private static final long SEED = Long.getLong("sqlrelay.seed", 1);
    private static final int BUSY_PERCENT = Integer.getInteger("sqlrelay.soak.busy", 100);
    private static final String SITES = System.getProperty("sqlrelay.soak.sites", ".*");

    @Test
    @Timeout(value = 7, unit = TimeUnit.DAYS) // Each of its waits has a limit of its own.
    void faultsLoseNothingAndLeaveNothingBehind(@TempDir Path folder) throws Exception {
        Journal journal = new Journal();
        journal.note("starting with the seed " + SEED);
        try (Estate estate = new Estate();
                StateDisk disk = new StateDisk(folder.resolve("state"))) {
            journal.note("the servers are up, and the disk fills by " + disk);
            List<Site> sites = estate.sites().stream()
                    .filter(site -> site.id().matches(SITES))
                    .toList();
            try (RelayProcess relay = new RelayProcess(folder, disk, sites, journal);
                    Soak soak = new Soak(estate, sites, relay, disk, SEED, journal)) {
                // Faults that outlast the relay's timeouts need more time than a short run has.
                int longestFault = SECONDS < 20 ? 1000 : 5000;
                for (long left = SECONDS; left > 0; left -= LONGEST_STORM.toSeconds()) {
                    Duration length = Duration.ofSeconds(Math.min(left, LONGEST_STORM.toSeconds()));
                    soak.storm(new Storm(System.nanoTime(), length, BUSY_PERCENT, longestFault));
                    soak.reckon();
                }
            }
        } finally {
            journal.printCounts();
        }
        assertThat(journal.findings()).as("findings with the seed %d", SEED).isEmpty();
    }
}
