package sqlrelay.config;

import static sqlrelay.config.Elements.ROUTE;
import static sqlrelay.config.Elements.ROUTER;
import static sqlrelay.config.SettingType.FLAG;
import static sqlrelay.config.SettingType.PATTERN;
import static sqlrelay.config.SettingType.TEXT;

import java.util.Map;

/** The routers' part of the settings table. */
final class RouterSettings {
    static final SettingsTable TABLE = new SettingsTable();

    static final Setting<RouterRules.Module> MODULE = TABLE.add(
                    ROUTER,
                    "module",
                    SettingType.oneOf(RouterRules.Module.class)
                            .without(Map.of(
                                    "usedatabase",
                                    "that module is not implemented; give each member a listener of its own")),
                    "regex",
                    "What the rule looks at: the SQL, the login, the client's address or its client info.")
            .required();
    static final Setting<String> CONNECTION_ID = TABLE.add(
                    ROUTER, "connectionid", TEXT, "", "The connection that gets what the rule matches.")
            .required();
    static final Setting<Boolean> ENABLED = TABLE.add(ROUTER, "enabled", FLAG, "yes", "Whether the rule is used.");
    static final Setting<String> SQL_PATTERN = sqlPattern(Elements.ROUTER_PATTERN);
    static final Setting<String> USER = TABLE.add(
                    Elements.ROUTER_USER, "user", TEXT, "", "The login's name, or * for all.")
            .required();
    static final Setting<String> IP = TABLE.add(
                    Elements.ROUTER_CLIENT,
                    "ip",
                    SettingType.of("addresses", text -> {
                        AddressRange.parse(text);
                        return text;
                    }),
                    "*",
                    "Four octets, each a number, a range or *; or * for all.")
            .required();
    static final Setting<String> INFO_PATTERN = TABLE.add(
                    Elements.ROUTER_CLIENT_INFO,
                    "pattern",
                    PATTERN,
                    "",
                    "Found in the client info, application_name or program name.")
            .required();

    static final Setting<String> ROUTE_HOST = TABLE.add(ROUTE, "host", TEXT, "", "With port: the member's address.");
    static final Setting<String> ROUTE_PORT = TABLE.add(ROUTE, "port", TEXT, "", "A port that the member listens on.");
    static final Setting<String> ROUTE_SOCKET =
            TABLE.add(ROUTE, "socket", TEXT, "", "A socket that the member listens on.");
    static final Setting<String> ROUTE_USER = TABLE.add(ROUTE, "user", TEXT, "", "The login to the member.");
    static final Setting<String> ROUTE_PASSWORD =
            TABLE.add(ROUTE, "password", TEXT, "", "Its password, or [file].").secret();
    static final Setting<String> QUERY_PATTERN = sqlPattern(Elements.ROUTE_QUERY);

    private RouterSettings() {}

    private static Setting<String> sqlPattern(Element element) {
        return TABLE.add(element, "pattern", PATTERN, "", "Found in the statement, in any letter case.")
                .required();
    }
}
