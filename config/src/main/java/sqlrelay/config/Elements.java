package sqlrelay.config;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The elements of {@code sqlrelay.conf}: one entry each. Their attributes are in {@link Settings}. */
public final class Elements {
    private static final List<Element> ALL = new ArrayList<>();

    public static final Element ROOT = add(null, "instances", "The root of the file.");
    public static final Element INSTANCE =
            add(ROOT, "instance", "A pool of database connections, with its listeners and users.");
    public static final Element LISTENER = add(
            INSTANCE,
            "listeners/listener",
            "An endpoint for clients. With none, the instance has one sqlrclient listener.");
    public static final Element USER = add(
            INSTANCE,
            "users/user",
            "A login to the relay. With no users and no auths, the connect strings' logins are used.");
    public static final Element CONNECTION = add(INSTANCE, "connections/connection", "A database server.");
    public static final Element AUTH =
            add(INSTANCE, "auths/auth", "A way to check logins.").formerly("authentications/authentication");
    public static final Element AUTH_USER =
            add(AUTH, "user", "A login in a userlist module.").withSettingsOf(USER);
    public static final Element PASSWORD_ENCRYPTION = add(
            INSTANCE,
            "passwordencryptions/passwordencryption",
            "A cipher or digest that passwords name with passwordencryptionid.");
    public static final Element SESSION_START = add(
                    INSTANCE, "session/start/runquery", "SQL to run when a session starts.")
            .holdingText();
    public static final Element SESSION_END = add(INSTANCE, "session/end/runquery", "SQL to run when a session ends.")
            .holdingText();
    public static final Element TRANSLATION = add(
                    INSTANCE,
                    "querytranslations/querytranslation",
                    "A module that rewrites clients' SQL. They run in order.")
            .formerly("translations/translation");
    public static final Element PATTERN = add(TRANSLATION, "pattern", "A replacement in a patterns module.");
    public static final Element NESTED_PATTERN = add(
                    PATTERN, "pattern", "A replacement within what its parent matches.")
            .withSettingsOf(PATTERN);
    public static final Element INNERMOST_PATTERN = add(
                    NESTED_PATTERN, "pattern", "A replacement at the third and last depth.")
            .withSettingsOf(PATTERN);

    public static final Element ROUTER =
            add(INSTANCE, "routers/router", "A rule that sends statements to a member. The first that matches counts.");
    public static final Element ROUTER_PATTERN = add(ROUTER, "pattern", "SQL that a regex router takes.");
    public static final Element ROUTER_USER = add(ROUTER, "user", "A login that a userlist router takes.");
    public static final Element ROUTER_CLIENT = add(ROUTER, "client", "Addresses that a clientiplist router takes.");
    public static final Element ROUTER_CLIENT_INFO =
            add(ROUTER, "clientinfo", "Client info that a clientinfolist router takes.");
    public static final Element ROUTE = add(
                    INSTANCE,
                    "router/route",
                    "The older way to write a connection and its regex router. Without port and socket it refuses.")
            .formerly("router/filter");
    public static final Element ROUTE_QUERY = add(ROUTE, "query", "SQL that a route takes.");

    public static final Element CACHE = add(INSTANCE, "cache", "The result cache. It keeps only what a rule takes.");
    public static final Element CACHE_RULE = add(CACHE, "rule", "Reads to cache. The first rule that matches counts.");

    public static final Element SHARD =
            add(INSTANCE, "shards/shard", "A member that holds a share of the rows. The order is part of the map.");
    public static final Element SHARDED_TABLE =
            add(INSTANCE, "shards/table", "How a table is spread. One that is not listed is on the first shard.");
    public static final Element SHARD_PART =
            add(SHARDED_TABLE, "part", "The keys of a range or list that a shard gets.");

    public static final Element SOURCE =
            add(INSTANCE, "sources/source", "A member whose tables can be queried together with those of the others.");

    public static final Element FILTER = add(INSTANCE, "filters/filter", "A module that refuses matching SQL.");
    public static final Element FILTER_PATTERN = add(FILTER, "pattern", "What a patterns filter refuses.");
    public static final Element SCHEDULE = add(INSTANCE, "schedules/schedule", "When some users may work.");
    public static final Element SCHEDULED_USER = add(SCHEDULE, "users/user", "A user whom the schedule is for.");
    public static final Element ALLOW_RULE =
            add(SCHEDULE, "rules/allow", "Times at which they may work. The last rule that applies decides.");
    public static final Element DENY_RULE =
            add(SCHEDULE, "rules/deny", "Times at which they may not.").withSettingsOf(ALLOW_RULE);
    public static final Element RESTRICTION =
            add(INSTANCE, "restrictions/restriction", "Limits for every user, or for one whom the database checks.");

    static {
        // Without these the database would run other SQL than the file's author intends.
        refuse("bindvariabletranslations/*", "Bind translations", "send values that the database understands");
        refuse("triggers/*", "Triggers", "handle retries and upserts in the application");
        refuse("resultsettranslations/*", "Result translations", "format or mask values in SQL or a view");
        refuse("resultsetrowtranslations/*", "Row translations", "format or mask values in SQL or a view");
        refuse("resultsetrowblocktranslations/*", "Row block translations", "format values in SQL or a view");
        refuse("resultsetheadertranslations/*", "Header translations", "name the columns in SQL");
        ignore("errortranslations/*", "Error translations", "clients get the database's own errors");
        ignore("directives/*", "Directives", "comments in SQL reach the database as they are");
        ignore("loggers/*", "Logger modules", "the relay writes its own log");
        ignore("notifications/*", "Notifications", "watch the relay's log instead");
        ignore("queries/*", "Status queries", "use relayctl status or relayctl top");
        ignore("moduledatas/*", "Module data", "no module needs it");
        ignore("parser", "Parser modules", "the relay has its own lexer");
    }

    private Elements() {}

    public static List<Element> all() {
        return Collections.unmodifiableList(ALL);
    }

    private static Element add(@Nullable Element parent, String path, String help) {
        Element element = new Element(parent, path, help);
        ALL.add(element);
        return element;
    }

    private static Element refuse(String path, String feature, String wayForward) {
        return add(INSTANCE, path, feature).refused(wayForward);
    }

    private static void ignore(String path, String feature, String consequence) {
        add(INSTANCE, path, feature).ignored(consequence);
    }
}
