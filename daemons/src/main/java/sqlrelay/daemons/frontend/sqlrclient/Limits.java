package sqlrelay.daemons.frontend.sqlrclient;

import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Settings;

/** The sizes that a request's parts may have, in bytes but for the count. */
record Limits(int clientInfo, int sql, int bindCount, int bindName, int stringBind, int lobBind) {
    /** For users, passwords and SCRAM messages, which are read from strangers. */
    static final int LOGIN_BYTES = 4096;

    /** For the names of tables and the like. */
    static final int NAME_BYTES = 65_535;

    static final int REQUEST_BYTES = (1 << 30) + (1 << 28);

    static Limits of(InstanceConfig config) {
        return new Limits(
                config.get(Settings.MAX_CLIENT_INFO_SIZE),
                config.get(Settings.MAX_QUERY_SIZE),
                config.get(Settings.MAX_BIND_COUNT),
                config.get(Settings.MAX_BIND_NAME_SIZE),
                config.get(Settings.MAX_STRING_BIND_VALUE_SIZE),
                config.get(Settings.MAX_LOB_BIND_VALUE_SIZE));
    }
}
