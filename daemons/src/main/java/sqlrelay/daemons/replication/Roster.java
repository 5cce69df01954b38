package sqlrelay.daemons.replication;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.UUID;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/**
 * Which copies serve. Every copy stores it as one line: the format's version, the group, the epoch, then each serving
 * copy's id and each other's {@code id=reason}, URL-encoded.
 *
 * @param group tells this set of copies from any other
 * @param epoch of two rosters, the one with the higher counts
 * @param serving the lead, then its successors in order
 */
record Roster(String group, long epoch, List<String> serving, Map<String, String> out) {
    private static final String FORMAT = "1";
    private static final int LONGEST_REASON = 200;

    /** A new lead's roster outranks whatever the old lead stored last. */
    private static final long TERM = 1_000_000;

    static Roster first(String lead) {
        return new Roster(UUID.randomUUID().toString(), 1, List.of(lead), Map.of());
    }

    static Roster parse(String line) {
        List<String> words = List.of(line.split(" "));
        if (words.size() < 4
                || !words.get(0).equals(FORMAT)
                || !words.get(2).matches("\\d{1,18}")
                || words.get(3).contains("=")) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    "the stored list of copies is damaged, or was written by a newer relay",
                    "",
                    "Run the same version in every relay.");
        }
        List<String> serving = new ArrayList<>();
        Map<String, String> out = new TreeMap<>();
        for (String word : words.subList(3, words.size())) {
            String[] parts = word.split("=", 2);
            if (parts.length == 1) {
                serving.add(URLDecoder.decode(word, UTF_8));
            } else {
                out.put(URLDecoder.decode(parts[0], UTF_8), URLDecoder.decode(parts[1], UTF_8));
            }
        }
        return new Roster(words.get(1), Long.parseLong(words.get(2)), List.copyOf(serving), out);
    }

    String lead() {
        return serving.get(0);
    }

    List<String> followers() {
        return serving.subList(1, serving.size());
    }

    boolean succeeds(Roster other) {
        return group.equals(other.group) && epoch > other.epoch;
    }

    Roster without(String id, String reason) {
        Map<String, String> others = new TreeMap<>(out);
        others.put(id, reason.substring(0, Math.min(reason.length(), LONGEST_REASON)));
        List<String> rest = serving.stream().filter(each -> !each.equals(id)).toList();
        return new Roster(group, epoch + (id.equals(lead()) ? TERM : 1), rest, others);
    }

    Roster with(List<String> ids) {
        Map<String, String> others = new TreeMap<>(out);
        ids.forEach(others::remove);
        List<String> all = new ArrayList<>(serving);
        all.addAll(ids);
        return new Roster(group, epoch + 1, List.copyOf(all), others);
    }

    /** It needs no escaping within an SQL string. */
    String line() {
        StringJoiner line = new StringJoiner(" ").add(FORMAT).add(group).add(Long.toString(epoch));
        serving.forEach(id -> line.add(URLEncoder.encode(id, UTF_8)));
        out.forEach((id, reason) -> line.add(URLEncoder.encode(id, UTF_8) + "=" + URLEncoder.encode(reason, UTF_8)));
        return line.toString();
    }
}
