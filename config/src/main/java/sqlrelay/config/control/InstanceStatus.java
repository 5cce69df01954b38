package sqlrelay.config.control;

import java.util.List;

/**
 * One instance at one moment.
 *
 * @param dbase the kind of database, such as {@code postgresql}
 * @param listeners each as a protocol and an address
 * @param clients those that are not idle come first; cut to the number that was asked for
 * @param statements by total time, the largest first; cut to the number that was asked for
 */
public record InstanceStatus(
        String id,
        String dbase,
        State state,
        List<String> listeners,
        PoolStatus pool,
        Stats stats,
        List<HttpStatus> http,
        CacheStatus cache,
        ReplicationStatus replication,
        ShardsStatus shards,
        PlannerStatus planner,
        List<ServerStatus> servers,
        List<ClientStatus> clients,
        List<StatementStatus> statements,
        List<FirewallStatus> firewall) {

    public enum State {
        SERVING,
        PAUSED,
        /** No server is in service and reachable. */
        DOWN,
        STOPPING
    }

    /** How clients get to it, for a line that announces its start. */
    public String reach() {
        return listeners.isEmpty() ? "reached through its router" : "listening on " + String.join(", ", listeners);
    }
}
