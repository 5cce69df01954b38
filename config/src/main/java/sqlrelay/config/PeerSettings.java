package sqlrelay.config;

import static sqlrelay.config.Elements.LISTENER;
import static sqlrelay.config.SettingType.LIST;
import static sqlrelay.config.SettingType.TEXT;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The settings for several relays behind one load balancer. */
public final class PeerSettings {
    static final SettingsTable TABLE = new SettingsTable();

    /** A client's id has six bits for its relay. */
    private static final int MOST_PEERS = 63;

    private static final int SHORTEST_SECRET = 16;
    private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
    private static final Pattern NETWORK =
            Pattern.compile("((?:%s\\.){3}%<s|\\p{XDigit}*:[\\p{XDigit}:.]+)(?:/(\\d{1,3}))?".formatted(OCTET));
    private static final Pattern PLACE = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+]):(\\d{1,5})");
    private static final int HIGHEST_PORT = 65_535;

    /** The addresses that share their first bits with this one. */
    public record Network(InetAddress address, int bits) {}

    public static final Setting<List<Network>> PROXIES = TABLE.add(
            LISTENER,
            "proxies",
            SettingType.of(
                    "addresses",
                    text -> LIST.parse(text).stream().map(PeerSettings::network).toList()),
            "",
            "Load balancers, as addresses or networks, whose connections must begin with a PROXY protocol header.");
    public static final Setting<List<InetSocketAddress>> PEERS = TABLE.add(
            LISTENER,
            "peers",
            SettingType.of(
                    "list",
                    text -> LIST.parse(text).stream().map(PeerSettings::peer).toList()),
            "",
            "For a peer listener: host:port of every relay's, its own included, in the same order on each.");
    public static final Setting<Integer> PEER_ID = TABLE.add(
                    LISTENER,
                    "peerid",
                    SettingType.number(1, MOST_PEERS),
                    "1",
                    "For a peer listener: this relay's place in peers, from 1.")
            .defaultShownAs("");
    public static final Setting<String> SECRET = TABLE.add(
                    LISTENER, "secret", TEXT, "", "For a peer listener: what all the relays share, or [file].")
            .secret();

    private PeerSettings() {}

    /** Checks a peer listener, and reads its secret. */
    static Section read(Section listener, Secrets secrets, Problems problems) {
        for (Setting<?> needed : List.of(PEERS, PEER_ID, SECRET)) {
            if (listener.isFaulty(needed)) {
                return listener;
            }
            if (listener.find(needed).isEmpty()) {
                problems.error(listener.place(), "a peer listener needs peers, peerid and secret; add " + needed);
                return listener;
            }
        }
        if (listener.get(PEER_ID) > listener.get(PEERS).size()) {
            problems.error(listener.place(PEER_ID), "peerid is past the end of peers; list this relay there too");
        }
        try {
            String secret = secrets.fetch(listener.get(SECRET));
            if (secret.length() < SHORTEST_SECRET) {
                problems.error(listener.place(SECRET), "secret needs at least " + SHORTEST_SECRET + " characters");
            }
            return listener.with(SECRET, secret);
        } catch (IllegalArgumentException e) {
            problems.error(listener.place(SECRET), String.valueOf(e.getMessage()));
            return listener;
        }
    }

    private static Network network(String text) {
        String expected = "expected addresses or networks, such as 10.0.0.5 or 10.0.0.0/24";
        Matcher parts = NETWORK.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException(expected);
        }
        try {
            InetAddress address = InetAddress.getByName(parts.group(1));
            int most = address.getAddress().length * Byte.SIZE;
            int bits = parts.group(2) == null ? most : Integer.parseInt(parts.group(2));
            if (bits > most) {
                throw new IllegalArgumentException(expected);
            }
            return new Network(address, bits);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(expected, e);
        }
    }

    private static InetSocketAddress peer(String text) {
        Matcher parts = PLACE.matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > HIGHEST_PORT) {
            throw new IllegalArgumentException("expected host:port for each relay");
        }
        return InetSocketAddress.createUnresolved(parts.group(1), Integer.parseInt(parts.group(2)));
    }
}
