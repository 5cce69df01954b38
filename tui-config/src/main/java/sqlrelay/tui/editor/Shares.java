package sqlrelay.tui.editor;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.MetricShares;
import sqlrelay.config.PoolConfig;
import sqlrelay.config.ServerConfig;
import sqlrelay.config.Settings;
import sqlrelay.config.edit.Node;
import sqlrelay.tui.kit.Canvas;
import sqlrelay.tui.kit.Style;

/** How an instance's connections fall to its servers, following a metric as it is typed. */
final class Shares {
    private static final int MOST_SHOWN = 4;
    private static final int NAME_WIDTH = 12;
    private static final int FIGURES_WIDTH = 20;

    private Shares() {}

    /** Draws at the foot of an area, and returns the part that is left. */
    static Canvas drawBelow(Canvas area, Draft draft, Node connection, @Nullable Entry entry) {
        Optional<InstanceConfig> instance = draft.instanceOf(connection);
        List<ServerConfig> servers = instance.map(InstanceConfig::servers).orElse(List.of());
        if (instance.isEmpty() || connection.index() >= servers.size()) {
            return area;
        }
        List<Integer> metrics =
                new ArrayList<>(servers.stream().map(ServerConfig::metric).toList());
        if (entry != null
                && entry.field().name().equals(Settings.METRIC.name())
                && !entry.value().isEmpty()
                && entry.fault().isEmpty()) {
            metrics.set(connection.index(), Math.max(1, Settings.METRIC.type().parse(entry.value())));
        }
        PoolConfig pool = instance.get().pool();
        List<Integer> atStart = MetricShares.of(pool.connections(), metrics);
        List<Integer> atMost = MetricShares.of(pool.maxConnections(), metrics);
        int shown = Math.min(MOST_SHOWN, servers.size());
        int first = Math.max(0, connection.index() - shown + 1);
        Canvas foot = area.rows(area.height() - shown - 1, shown + 1);
        Form.drawHeading(foot, "Share of connections");
        int barWidth = Math.max(0, foot.width() - NAME_WIDTH - FIGURES_WIDTH - 2);
        for (int i = first; i < first + shown; i++) {
            Canvas line = foot.rows(1 + i - first, 1);
            boolean own = i == connection.index();
            int filled = Math.round((float) barWidth * atMost.get(i) / pool.maxConnections());
            line.area(0, 0, NAME_WIDTH, 1).put(0, 0, servers.get(i).id(), own ? Style.STRONG : Style.PLAIN);
            int x = line.put(NAME_WIDTH + 1, 0, "■".repeat(filled), own ? Style.ACCENT : Style.PLAIN);
            line.put(x, 0, "·".repeat(barWidth - filled), Style.FAINT);
            line.putRight(0, "%d at start, up to %d".formatted(atStart.get(i), atMost.get(i)), Style.PLAIN);
        }
        return area.rows(0, area.height() - shown - 1);
    }
}
