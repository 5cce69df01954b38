package sqlrelay.config;

import java.util.List;

/** Shares connections among servers by their {@code metric}. */
public final class MetricShares {
    private MetricShares() {}

    /**
     * Every server gets one connection before any gets a second, heaviest first; after that the shares follow the
     * metrics as closely as whole numbers can (Webster's method). Raising {@code connections} never lowers a share, so a
     * growing pool only ever opens connections.
     */
    public static List<Integer> of(int connections, List<Integer> metrics) {
        Integer[] shares = metrics.stream().map(metric -> 0).toArray(Integer[]::new);
        for (int given = 0; given < connections && shares.length > 0; given++) {
            int next = 0;
            for (int server = 1; server < shares.length; server++) {
                if (claim(metrics.get(server), shares[server]) > claim(metrics.get(next), shares[next])) {
                    next = server;
                }
            }
            shares[next]++;
        }
        return List.of(shares);
    }

    private static double claim(int metric, int share) {
        return share == 0 ? (double) Integer.MAX_VALUE + metric : metric / (share + 0.5);
    }
}
