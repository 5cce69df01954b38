package sqlrelay.config;

import static sqlrelay.config.Elements.FILTER;
import static sqlrelay.config.Elements.FILTER_PATTERN;
import static sqlrelay.config.Elements.RESTRICTION;
import static sqlrelay.config.Elements.SCHEDULE;
import static sqlrelay.config.SettingType.FLAG;
import static sqlrelay.config.SettingType.TEXT;
import static sqlrelay.config.SettingType.atLeast;
import static sqlrelay.config.SettingType.oneOf;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;

/** The firewall's part of the settings table. */
public final class FirewallSettings {
    static final SettingsTable TABLE = new SettingsTable();

    /** A slip in one of these names would leave a user free. */
    static final List<String> RESTRICTING = List.of("readonly", "allowlist");

    /** What the allow-list does for a user. */
    public enum ListMode {
        OFF,
        LEARN,
        ENFORCE
    }

    /** The settings that restrict a user, as one kind of element has them. */
    public record Limits(
            Setting<Boolean> readOnly,
            Setting<ListMode> allowList,
            Setting<Integer> maxClients,
            Setting<Integer> maxRate,
            Setting<Duration> maxStatementTime) {
        private static Limits of(Element element) {
            return new Limits(
                    TABLE.add(element, "readonly", FLAG, "no", "Whether the user may only read."),
                    TABLE.add(
                            element,
                            "allowlist",
                            oneOf(ListMode.class),
                            "off",
                            "Whether the user's statements are added to allowlistfile, or must be in it."),
                    TABLE.add(
                            element,
                            "maxclients",
                            atLeast(0),
                            "0",
                            "Clients logged in at once as the user; 0 is no limit."),
                    TABLE.add(
                            element,
                            "maxrate",
                            atLeast(0),
                            "0",
                            "Statements a second from all of them; 0 is no limit."),
                    TABLE.add(
                            element,
                            "maxstatementtime",
                            SettingType.SECONDS,
                            "0",
                            "Seconds after which the user's statement is cancelled; 0 is no limit."));
        }
    }

    /** What a filter or a pattern looks for, and the error that a match gives. */
    public record Match(
            Setting<String> pattern, Setting<String> scope, Setting<Integer> number, Setting<String> error) {
        private static Match of(Element element) {
            return new Match(
                    TABLE.add(element, "pattern", TEXT, "", "What a statement may not hold.")
                            .common(),
                    TABLE.add(
                            element,
                            "scope",
                            oneOf("code", "outsidequotes", "insidequotes", "anywhere"),
                            "code",
                            "Where it is looked for; code is outside string literals, unless the pattern has a quote."),
                    TABLE.add(
                            element, "errornumber", atLeast(0), "0", "The refusal's number for MySQL and sqlrclient."),
                    TABLE.add(element, "error", TEXT, "", "The refusal's message."));
        }
    }

    public static final Setting<String> ALLOW_LIST_FILE = TABLE.add(
            Elements.INSTANCE,
            "allowlistfile",
            SettingType.PATH,
            "",
            "The statements that users with allowlist may send.");

    public static final Limits OF_USER = Limits.of(Elements.USER);
    public static final Setting<String> RESTRICTED_USER = TABLE.add(
                    RESTRICTION, "user", TEXT, "", "The user's name, or * for every user.")
            .required()
            .naming();
    public static final Limits OF_RESTRICTION = Limits.of(RESTRICTION);

    public static final Setting<String> FILTER_MODULE = TABLE.add(
                    FILTER,
                    "module",
                    oneOf("string", "regex", "patterns")
                            .without(Map.of("tag", "it is not implemented, and no module here reads tags")),
                    "patterns",
                    "Whether it holds one text, one regular expression, or several patterns.")
            .required();
    public static final Match OF_FILTER = Match.of(FILTER);
    public static final Setting<Boolean> IGNORE_CASE = TABLE.add(
            FILTER, "ignorecase", FLAG, "no", "Ignore case inside string literals too; in code it never counts.");
    static final Setting<String> FILTER_WHEN =
            TABLE.add(FILTER, "when", oneOf("after", "before"), "after", "Filters run after any query translations.");
    public static final Match OF_PATTERN = Match.of(FILTER_PATTERN);
    public static final Setting<String> PATTERN_TYPE = TABLE.add(
            FILTER_PATTERN,
            "type",
            oneOf("string", "cistring", "regex"),
            "string",
            "Text, text in any case even inside literals, or a regular expression.");

    public static final Setting<String> SCHEDULE_DEFAULT = TABLE.add(
                    SCHEDULE, "default", oneOf("allow", "deny"), "allow", "What holds when no rule applies.")
            .common();
    public static final Setting<String> TIME_ZONE = TABLE.add(
                    SCHEDULE,
                    "timezone",
                    SettingType.of("time zone", FirewallSettings::zone),
                    "",
                    "The zone of the rules' times, such as Europe/Paris.")
            .defaultShownAs("the machine's");
    public static final Setting<String> SCHEDULED_USER = TABLE.add(
                    Elements.SCHEDULED_USER, "user", TEXT, "", "The user's name, or * for every user.")
            .required()
            .naming();
    public static final Setting<Times> WHEN = TABLE.add(
                    Elements.ALLOW_RULE,
                    "when",
                    SettingType.of("times", Times::parse),
                    "* * * * *",
                    "Years, months, days of the month, days of the week (1 is Sunday) and times of day.")
            .required();

    static {
        TABLE.add(SCHEDULE, "module", oneOf("cron_userlist"), "cron_userlist", "The kind of schedule.");
        for (Element module : List.of(FILTER, SCHEDULE)) {
            TABLE.add(module, "enabled", FLAG, "yes", "Whether the module is used.");
        }
    }

    private FirewallSettings() {}

    private static String zone(String text) {
        try {
            return text.isEmpty() ? "" : ZoneId.of(text.strip()).getId();
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("expected a time zone such as UTC or Europe/Paris", e);
        }
    }
}
