package sqlrelay.config;

import static sqlrelay.config.SettingType.FLAG;
import static sqlrelay.config.SettingType.SECONDS;
import static sqlrelay.config.SettingType.TEXT;

import java.time.Duration;

/** The settings of read/write splitting and failover, on PostgreSQL, MySQL and MariaDB. */
public final class ReplicaSettings {
    static final SettingsTable TABLE = new SettingsTable();

    /** Whose writes a client is sure to see when it reads from a replica. */
    public enum Writers {
        LOGIN,
        CLIENT
    }

    public static final Setting<Boolean> READ_FROM_REPLICAS = TABLE.instance(
            "readfromreplicas", FLAG, "yes", "Send proven reads to the servers that follow the primary.");
    public static final Setting<Writers> READ_YOUR_WRITES = TABLE.instance(
            "readyourwrites",
            SettingType.oneOf(Writers.class),
            "login",
            "Whose writes a read on a replica must see: those of the whole login, or only the client's own.");
    public static final Setting<Duration> MAX_REPLICA_LAG = TABLE.instance(
            "maxreplicalag", SECONDS, "5", "A replica that is further behind gets no reads; 0 for no limit.");
    public static final Setting<Duration> SERVER_TIMEOUT = TABLE.instance(
            "servertimeout",
            SECONDS,
            "10",
            "Close the connections to a PostgreSQL or MySQL server that shows no sign of life for so long; 0 for never.");
    public static final Setting<String> FAILOVER_COMMAND = TABLE.instance(
            "failovercommand", TEXT, "", "A shell command to run when the primary is lost, to promote a replica.");
    public static final Setting<Duration> FAILOVER_DELAY = TABLE.instance(
            "failoverdelay", SECONDS, "3", "How long the primary must stay lost before failovercommand runs.");

    private ReplicaSettings() {}
}
