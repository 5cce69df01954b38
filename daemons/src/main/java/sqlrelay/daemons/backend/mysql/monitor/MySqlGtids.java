package sqlrelay.daemons.backend.mysql.monitor;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import sqlrelay.daemons.topology.Position;

/** MySQL's {@code gtid_executed}: for each server's UUID, with any tag, the numbers of its transactions. */
record MySqlGtids(Map<String, List<Range>> executed) implements Position {
    record Range(long first, long last) {}

    static MySqlGtids parse(String text) {
        Map<String, List<Range>> executed = new HashMap<>();
        for (String set : text.split(",", -1)) {
            String[] parts = set.strip().split(":", -1);
            String origin = parts[0];
            for (int index = 1; index < parts.length; index++) {
                if (parts[index].matches("\\d+(-\\d+)?")) {
                    String[] ends = parts[index].split("-", -1);
                    executed.computeIfAbsent(origin, absent -> new ArrayList<>())
                            .add(new Range(Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1])));
                } else {
                    origin = parts[0] + ":" + parts[index];
                }
            }
        }
        return new MySqlGtids(executed);
    }

    /** The server merges ranges that touch, so each must lie within one. */
    @Override
    public boolean covers(Position other) {
        return other instanceof MySqlGtids wanted
                && wanted.executed.entrySet().stream()
                        .allMatch(origin -> origin.getValue().stream().allMatch(range -> has(origin.getKey(), range)));
    }

    /** Nothing here says which came last. */
    Map<String, Long> absorbed() {
        Map<String, Long> absorbed = new HashMap<>();
        executed.keySet().forEach(origin -> absorbed.put(origin, 1L));
        return absorbed;
    }

    private boolean has(String origin, Range wanted) {
        return executed.getOrDefault(origin, List.of()).stream()
                .anyMatch(range -> range.first <= wanted.first && wanted.last <= range.last);
    }
}
