package sqlrelay.config;

import java.util.List;

/** Whether the relay itself keeps an instance's servers alike. */
public enum Replication {
    NONE,
    /** Every write runs on each server. */
    STATEMENT;

    static final SettingsTable TABLE = new SettingsTable();

    public static final Setting<Replication> SETTING = TABLE.add(
            Elements.INSTANCE,
            "replication",
            SettingType.oneOf(Replication.class),
            "none",
            "statement runs every write on each of the instance's servers, which are independent copies, and balances reads.");

    public static boolean isOn(InstanceConfig instance) {
        return instance.get(SETTING) == STATEMENT;
    }

    static void check(Section instance, List<ServerConfig> servers, PoolConfig pool, Problems problems) {
        if (instance.get(SETTING) == NONE) {
            return;
        }
        Place place = instance.place(SETTING);
        Dbase dbase = instance.get(Settings.DBASE);
        if (dbase != Dbase.POSTGRESQL && dbase != Dbase.MYSQL) {
            problems.error(place, "replication=\"statement\" needs PostgreSQL or MariaDB servers");
        } else if (servers.stream()
                .anyMatch(server -> server.connectString().get("db").isEmpty())) {
            problems.error(place, "replication=\"statement\" needs a db in each connect string");
        }
        if (pool.maxConnections() < 2 * servers.size()) {
            problems.error(
                    place,
                    "a write uses a connection to each of the %d copies; set maxconnections to %d or more"
                            .formatted(servers.size(), 2 * servers.size()));
        }
    }
}
