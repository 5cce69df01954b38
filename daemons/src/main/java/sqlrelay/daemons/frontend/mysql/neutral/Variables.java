package sqlrelay.daemons.frontend.mysql.neutral;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Settings;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.Databases;

/** The system variables that drivers read and set unasked. Those of transactions are {@link Transactions}' to keep. */
final class Variables {
    /** These can be set, and are reported, but change nothing. */
    private static final Map<String, String> REMEMBERED = Map.ofEntries(
            Map.entry("character_set_connection", "utf8mb4"),
            Map.entry("collation_connection", "utf8mb4_general_ci"),
            Map.entry("interactive_timeout", "28800"),
            Map.entry("net_read_timeout", "30"),
            Map.entry("net_write_timeout", "60"),
            Map.entry("session_track_schema", "0"),
            Map.entry("session_track_system_variables", ""),
            Map.entry("sql_auto_is_null", "0"),
            Map.entry("sql_notes", "1"),
            Map.entry("time_zone", "SYSTEM"),
            Map.entry("wait_timeout", "28800"));

    private static final Map<String, String> FIXED = Map.ofEntries(
            Map.entry("auto_increment_increment", "1"),
            Map.entry("character_set_database", "utf8mb4"),
            Map.entry("character_set_server", "utf8mb4"),
            Map.entry("collation_database", "utf8mb4_general_ci"),
            Map.entry("collation_server", "utf8mb4_general_ci"),
            Map.entry("init_connect", ""),
            Map.entry("license", ""),
            Map.entry("lower_case_table_names", "0"),
            Map.entry("net_buffer_length", "16384"),
            Map.entry("performance_schema", "0"),
            Map.entry("query_cache_size", "0"),
            Map.entry("query_cache_type", "OFF"),
            Map.entry("system_time_zone", "UTC"),
            Map.entry("version", NeutralSource.VERSION));

    private static final String NO_LIMIT = Long.toUnsignedString(-1);

    private final Map<String, String> values = new TreeMap<>(FIXED);
    private Encoding client;
    private Encoding results;
    private long selectLimit = Long.MAX_VALUE;

    Variables(InstanceConfig config, Encoding encoding) {
        Database database = Databases.of(config);
        client = encoding;
        results = encoding;
        values.putAll(REMEMBERED);
        values.put("max_allowed_packet", config.get(Settings.MAX_QUERY_SIZE).toString());
        values.put(
                "sql_mode",
                "STRICT_TRANS_TABLES" + (Quoting.status(database) == 0 ? "" : ",ANSI_QUOTES,NO_BACKSLASH_ESCAPES"));
        values.put("sql_select_limit", NO_LIMIT);
        values.put("version_comment", "SQL Relay in front of " + database.identify());
        setNames(encoding);
    }

    Encoding client() {
        return client;
    }

    Encoding results() {
        return results;
    }

    long selectLimit() {
        return selectLimit;
    }

    /** By name, in order. */
    Map<String, String> all() {
        return Collections.unmodifiableMap(values);
    }

    void setNames(Encoding encoding) {
        for (String name : List.of("character_set_client", "character_set_results", "character_set_connection")) {
            set(name, encoding.name());
        }
    }

    /** The value may be {@code null} or {@code default}, in lower case. */
    void set(String name, String value) {
        boolean isDefault = value.equals("default") || value.equals("null");
        switch (name) {
            case "character_set_client" -> {
                client = isDefault ? Encoding.UTF8 : Encoding.named(value);
                values.put(name, client.name());
            }
            case "character_set_results" -> {
                results = isDefault ? Encoding.UTF8 : Encoding.named(value);
                values.put(name, results.name());
            }
            case "sql_select_limit" -> {
                if (!isDefault && !value.matches("\\d{1,20}")) {
                    throw wrongValue(name, value);
                }
                selectLimit = isDefault || value.length() > 18 ? Long.MAX_VALUE : Long.parseLong(value);
                values.put(name, isDefault ? NO_LIMIT : value);
            }
            case "sql_mode" -> {
                // The database reads SQL as it always does, and drivers must go on being told so.
            }
            default -> {
                if (!REMEMBERED.containsKey(name)) {
                    throw values.containsKey(name)
                            ? Errors.of(1238, "HY000", "Variable '" + name + "' is a read only variable")
                            : unknown(name);
                }
                values.put(name, isDefault ? REMEMBERED.get(name) : value);
            }
        }
    }

    static RelayError unknown(String name) {
        return Errors.of(1193, "HY000", "Unknown system variable '" + name + "'");
    }

    static RelayError wrongValue(String name, String value) {
        return Errors.of(1231, "42000", "Variable '" + name + "' can't be set to the value of '" + value + "'");
    }
}
