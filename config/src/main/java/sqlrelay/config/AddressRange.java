package sqlrelay.config;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** IPv4 addresses as a clientiplist router writes them: each octet is a number, a range or a star. */
public record AddressRange(List<Octet> octets) {
    private static final Pattern OCTET = Pattern.compile("(\\d{1,3})(?:-(\\d{1,3}))?");
    private static final int OCTETS = 4;
    private static final int HIGHEST = 255;

    public record Octet(int lowest, int highest) {}

    /** A lone star is every client, also one on IPv6 or a Unix socket. */
    public static AddressRange parse(String text) {
        if (text.strip().equals("*")) {
            return new AddressRange(List.of());
        }
        List<Octet> octets = new ArrayList<>();
        for (String part : text.strip().split("\\.", -1)) {
            Matcher range = OCTET.matcher(part.equals("*") ? "0-" + HIGHEST : part);
            if (!range.matches()) {
                throw malformed();
            }
            int lowest = Integer.parseInt(range.group(1));
            int highest = range.group(2) == null ? lowest : Integer.parseInt(range.group(2));
            if (lowest > highest || highest > HIGHEST) {
                throw malformed();
            }
            octets.add(new Octet(lowest, highest));
        }
        if (octets.size() != OCTETS) {
            throw malformed();
        }
        return new AddressRange(octets);
    }

    /** The address may have a port behind it. */
    public boolean contains(String address) {
        String[] parts = address.split("[.:]", -1);
        for (int at = 0; at < octets.size(); at++) {
            if (parts.length < OCTETS || !parts[at].matches("\\d{1,3}")) {
                return false;
            }
            int value = Integer.parseInt(parts[at]);
            if (value < octets.get(at).lowest || value > octets.get(at).highest) {
                return false;
            }
        }
        return true;
    }

    private static IllegalArgumentException malformed() {
        return new IllegalArgumentException(
                "expected * or four octets, each a number, a range or *, as in 10.1.*.0-50");
    }
}
