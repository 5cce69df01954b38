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

    private static final long BRIEF_SECONDS = 20;
    private static final int FATAL_PERCENT = Integer.getInteger("sqlrelay.soak.fatal", 20);
    private static final long SECONDS = Long.getLong("sqlrelay.soak.seconds", 5);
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
            sites.forEach(site -> site.secure(SEED + sites.indexOf(site)));
            try (RelayProcess relay = new RelayProcess(folder, disk, sites, journal);
                    Soak soak = new Soak(estate, sites, relay, disk, SEED, journal)) {
                if (SECONDS < BRIEF_SECONDS) {
                    weather(soak, Storm.Kind.BRIEF, SECONDS, journal);
                } else {
                    // The relay is killed only at the end, since a new process would hide what the old one had leaked.
                    long fatal = SECONDS * FATAL_PERCENT / 100;
                    weather(soak, Storm.Kind.FULL, SECONDS - fatal, journal);
                    weather(soak, Storm.Kind.FATAL, fatal, journal);
                }
            }
        } finally {
            journal.printCounts();
        }
        assertThat(journal.findings()).as("findings with the seed %d", SEED).isEmpty();
    }

    /** Only the storms count towards the seconds, and not the reckonings between them. */
    private static void weather(Soak soak, Storm.Kind kind, long seconds, Journal journal) {
        long storms = (seconds + LONGEST_STORM.toSeconds() - 1) / LONGEST_STORM.toSeconds();
        for (int storm = 0; storm < storms; storm++) {
            Duration length = Duration.ofSeconds(seconds).dividedBy(storms);
            journal.note("a %s storm of %d s begins".formatted(kind, length.toSeconds()));
            soak.storm(new Storm(kind, System.nanoTime(), length, BUSY_PERCENT));
            soak.reckon();
        }
    }
}
