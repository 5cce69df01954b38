package sqlrelay.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Draws docs/headline.svg from the results against PgBouncer that docs/performance.md records. */
public final class ChartBench {
    private static final Path DOCS = Path.of(System.getProperty("sqlrelay.checkout"), "docs");
    private static final int LEFT = 190;
    private static final int TOP = 62;
    private static final int ROW_HEIGHT = 30;
    private static final int PIXELS_FOR_ONE = 110;

    /** A bar's label, and the first cell of its row in the results. */
    private record Bar(String label, String row) {}

    private static final List<Bar> BARS = List.of(
            new Bar("Point selects, 64 clients", "`-S -c 64`"),
            new Bar("… extended protocol", "The same, `-M extended`"),
            new Bar("… over TLS", "`-S -c 64` over TLS"),
            new Bar("… 1,000 clients", "`-S -c 1000`"),
            new Bar("… one client", "`-S -c 1`"),
            new Bar("ORM-style reads", "Five ORM-style reads, 64 clients"),
            new Bar("Write transactions", "TPC-B, `-c 64`"));

    private ChartBench() {}

    public static void main(String[] arguments) throws IOException {
        List<String> results = Files.readAllLines(DOCS.resolve("performance.md"));
        int bottom = TOP + BARS.size() * ROW_HEIGHT;
        StringBuilder bars = new StringBuilder();
        for (int index = 0; index < BARS.size(); index++) {
            Bar bar = BARS.get(index);
            double ratio = ratio(results, bar.row());
            long width = Math.round(ratio * PIXELS_FOR_ONE);
            int top = TOP + index * ROW_HEIGHT;
            bars.append(String.format(
                    Locale.ROOT,
                    """
                    <text x="%d" y="%d" text-anchor="end">%s</text>
                    <rect x="%d" y="%d" width="%d" height="20" fill="#2f6fb5"/>
                    <text x="%7$d" y="%2$d">%8$.2f×</text>
                    """,
                    LEFT - 8,
                    top + 15,
                    bar.label(),
                    LEFT,
                    top,
                    width,
                    LEFT + Math.max(width, PIXELS_FOR_ONE) + 6,
                    ratio));
        }
        Files.writeString(DOCS.resolve("headline.svg"), """
                <svg xmlns="http://www.w3.org/2000/svg" width="720" height="%d" font-family="sans-serif" font-size="13">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="16" y="26" font-size="16" font-weight="bold">Throughput, as a multiple of PgBouncer’s</text>
                %s<line x1="%3$d" x2="%3$d" y1="%4$d" y2="%5$d" stroke="black" stroke-dasharray="4 3"/>
                <text x="%3$d" y="%6$d" text-anchor="middle">PgBouncer</text>
                </svg>
                """.formatted(
                        bottom + 8, bars, LEFT + PIXELS_FOR_ONE, TOP - 8, bottom, TOP - 12));
    }

    private static double ratio(List<String> results, String row) {
        return results.stream()
                .filter(line -> line.startsWith("| " + row + " |"))
                .mapToDouble(line -> Double.parseDouble(line.split("\\|", -1)[5].strip()))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("docs/performance.md has no row " + row));
    }
}
