package sqlrelay.relayctl.soak;

import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a run did and found. Events are printed as they happen, so that they can be read beside the relay's log. */
final class Journal {
    private final List<String> findings = new ArrayList<>();
    private final Map<String, Integer> counts = new TreeMap<>();

    void note(String event) {
        System.out.println(LocalTime.now(ZoneId.systemDefault()).truncatedTo(ChronoUnit.MILLIS) + " " + oneLine(event));
    }

    /** A broken promise. The run goes on, and fails at its end. */
    synchronized void found(String finding) {
        if (count("FOUND " + finding) <= 3) {
            findings.add(finding);
            note("FOUND " + finding);
        }
    }

    /** Events that differ only in their numbers count as one kind. Returns how many of it there have been. */
    synchronized int count(String event) {
        String kind = oneLine(event).replaceAll("(?<![\\[\\w])\\d+", "N");
        int count = counts.merge(kind.substring(0, Math.min(200, kind.length())), 1, Integer::sum);
        if (count == 1 && !kind.startsWith("FOUND")) {
            note("the first " + event);
        }
        return count;
    }

    synchronized void printCounts() {
        counts.forEach((kind, count) -> System.out.printf("%7d %s%n", count, kind));
    }

    synchronized List<String> findings() {
        return List.copyOf(findings);
    }

    private static String oneLine(String text) {
        return text.strip().replaceAll("\\s+", " ");
    }
}
