package sqlrelay.relayctl.soak;

import java.util.List;
import java.util.Map;

/** What the relay's process holds while it has no clients, as the {@link Probe} counts it. */
record Holdings(Map<String, Long> amounts) {
    List<String> excessOver(Holdings atFirst) {
        return amounts.keySet().stream()
                .filter(what -> of(what) > atFirst.of(what) + allowance(what, atFirst))
                .map(what -> "%d %s, and %d at first".formatted(of(what), what, atFirst.of(what)))
                .toList();
    }

    private long of(String what) {
        return amounts.getOrDefault(what, 0L);
    }

    private static long allowance(String what, Holdings atFirst) {
        if (what.startsWith(Probe.THREADS) && atFirst.of(what) == 0) {
            return 1; // A lone thread that starts at its first use.
        }
        if (what.contains(".sqlite")) {
            return 8; // SQLite keeps a closed connection's descriptor for the next, since closing it would drop all
            // locks.
        }
        return switch (what) {
            case Probe.HEAP -> 24 << 20; // Classes that only a fault loads, and caches that are bounded.
            case Probe.DIRECT -> 9 << 20; // Netty may keep one more chunk of 4 MB in each arena.
            case Probe.BUFFERS -> 16 << 10; // What the server connections have in hand.
            default -> 0;
        };
    }

    @Override
    public String toString() {
        return amounts.toString();
    }
}
