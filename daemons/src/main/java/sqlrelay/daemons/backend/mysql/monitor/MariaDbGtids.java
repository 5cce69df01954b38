package sqlrelay.daemons.backend.mysql.monitor;

import java.util.HashMap;
import java.util.Map;
import sqlrelay.daemons.topology.Position;

/**
 * A MariaDB server's last transaction in each replication domain.
 *
 * @param server its server_id
 * @param applied those that reached it by replication
 * @param logged those in its binary log, where a replica's own stray writes also count up
 */
record MariaDbGtids(String server, Map<Long, Gtid> applied, Map<Long, Gtid> logged) implements Position {
    record Gtid(String server, long sequence) {}

    static MariaDbGtids parse(String server, String slavePosition, String binlogPosition) {
        return new MariaDbGtids(server, parse(slavePosition), parse(binlogPosition));
    }

    @Override
    public boolean covers(Position other) {
        if (!(other instanceof MariaDbGtids wanted)) {
            return false;
        }
        Map<Long, Gtid> last = new HashMap<>(wanted.applied);
        wanted.logged.forEach((domain, gtid) ->
                last.merge(domain, gtid, (left, right) -> left.sequence > right.sequence ? left : right));
        return equals(wanted) || last.entrySet().stream().allMatch(entry -> has(entry.getKey(), entry.getValue()));
    }

    Map<String, Long> absorbed() {
        Map<String, Long> absorbed = new HashMap<>();
        applied.values().forEach(gtid -> absorbed.merge(gtid.server, gtid.sequence, Math::max));
        return absorbed;
    }

    /**
     * Numbers count only between one server's transactions: a later primary may give the same numbers again. The log
     * vouches only for a former primary's own, since a replica logs a transaction before it commits it.
     */
    private boolean has(long domain, Gtid wanted) {
        Gtid reached = applied.get(domain);
        return (wanted.server.equals(server) && wanted.equals(logged.get(domain)))
                || (reached != null && reached.server.equals(wanted.server) && reached.sequence >= wanted.sequence);
    }

    private static Map<Long, Gtid> parse(String position) {
        Map<Long, Gtid> gtids = new HashMap<>();
        for (String gtid : position.split(",", -1)) {
            if (!gtid.isBlank()) {
                String[] parts = gtid.strip().split("-", -1);
                gtids.put(Long.valueOf(parts[0]), new Gtid(parts[1], Long.parseLong(parts[2])));
            }
        }
        return gtids;
    }
}
