package sqlrelay.config;

import static sqlrelay.config.Elements.FILTER;
import static sqlrelay.config.Elements.FILTER_PATTERN;
import static sqlrelay.config.Elements.INSTANCE;
import static sqlrelay.config.Elements.RESTRICTION;
import static sqlrelay.config.Elements.SCHEDULE;
import static sqlrelay.config.SettingType.FLAG;
import static sqlrelay.config.SettingType.TEXT;
import static sqlrelay.config.SettingType.atLeast;
import static sqlrelay.config.SettingType.oneOf;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The firewall's part of the settings table. */
public final class FirewallSettings {
    private static final List<Setting<?>> ALL = new ArrayList<>();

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
                    add(element, "readonly", FLAG, "no", "Whether the user may only read."),
                    add(
                            element,
                            "allowlist",
                            oneOf(ListMode.class),
                            "off",
                            "Whether the user's statements are added to allowlistfile, or must be in it."),
                    add(element, "maxclients", atLeast(0), "0", "Clients logged in at once as the user; 0 is no limit."),
                    add(element, "maxrate", atLeast(0), "0", "Statements a second from all of them; 0 is no limit."),
                    add(
                            element,
                            "maxstatementtime",
                            SettingType.SECONDS,
                            "0",
                            "Seconds after which the user's statement is cancelled; 0 is no limit."));
        }
    }

    /** What a filter or a pattern looks for, and the error that a match gives. */
    public record Match(Setting<String> pattern, Setting<String> scope, Setting<Integer> number, Setting<String> error) {
        private static Match of(Element element) {
            return new Match(
                    add(element, "pattern", TEXT, "", "What a statement may not hold.")
                            .common(),
                    add(
                            element,
                            "scope",
                            oneOf("code", "outsidequotes", "insidequotes", "anywhere"),
                            "code",
                            "Where it is looked for; code is outside string literals, unless the pattern has a quote."),
                    add(element, "errornumber", atLeast(0), "0", "The refusal's number for MySQL and sqlrclient."),
                    add(element, "error", TEXT, "", "The refusal's message."));
        }
    }

    public static final Setting<String> ALLOW_LIST_FILE = add(
            INSTANCE, "allowlistfile", SettingType.PATH, "", "The statements that users with allowlist may send.");

    public static final Limits OF_USER = Limits.of(Elements.USER);
    public static final Setting<String> RESTRICTED_USER = add(
                    RESTRICTION, "user", TEXT, "", "The user's name, or * for every user.")
            .required()
            .naming();
    public static final Limits OF_RESTRICTION = Limits.of(RESTRICTION);

    public static final Setting<String> FILTER_MODULE = add(
                    FILTER,
                    "module",
                    oneOf("string", "regex", "patterns")
                            .without(Map.of("tag", "it is not implemented, and no module here reads tags")),
                    "patterns",
                    "Whether it holds one text, one regular expression, or several patterns.")
            .required();
    public static final Match OF_FILTER = Match.of(FILTER);
    public static final Setting<Boolean> IGNORE_CASE =
            add(FILTER, "ignorecase", FLAG, "no", "Ignore case inside string literals too; in code it never counts.");
    static final Setting<String> FILTER_WHEN =
            add(FILTER, "when", oneOf("after", "before"), "after", "Filters run after any query translations.");
    public static final Match OF_PATTERN = Match.of(FILTER_PATTERN);
    public static final Setting<String> PATTERN_TYPE = add(
            FILTER_PATTERN,
            "type",
            oneOf("string", "cistring", "regex"),
            "string",
            "Text, text in any case even inside literals, or a regular expression.");

    public static final Setting<String> SCHEDULE_DEFAULT = add(
                    SCHEDULE, "default", oneOf("allow", "deny"), "allow", "What holds when no rule applies.")
            .common();
    public static final Setting<String> TIME_ZONE = add(
                    SCHEDULE,
                    "timezone",
                    SettingType.of("time zone", FirewallSettings::zone),
                    "",
                    "The zone of the rules' times, such as Europe/Paris.")
            .defaultShownAs("the machine's");
    public static final Setting<String> SCHEDULED_USER = add(
                    Elements.SCHEDULED_USER, "user", TEXT, "", "The user's name, or * for every user.")
            .required()
            .naming();
    public static final Setting<Times> WHEN = add(
                    Elements.ALLOW_RULE,
                    "when",
                    SettingType.of("times", Times::parse),
                    "* * * * *",
                    "Years, months, days of the month, days of the week (1 is Sunday) and times of day.")
            .required();

    static {
        add(SCHEDULE, "module", oneOf("cron_userlist"), "cron_userlist", "The kind of schedule.");
        for (Element module : List.of(FILTER, SCHEDULE)) {
            add(module, "enabled", FLAG, "yes", "Whether the module is used.");
        }
    }

    private FirewallSettings() {}

    static List<Setting<?>> all() {
        return ALL;
    }

    private static String zone(String text) {
        try {
            return text.isEmpty() ? "" : ZoneId.of(text.strip()).getId();
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("expected a time zone such as UTC or Europe/Paris", e);
        }
    }

    private static <T> Setting<T> add(
            Element element, String name, SettingType<T> type, String defaultText, String help) {
        Setting<T> setting = new Setting<>(element, name, type, defaultText, help);
        ALL.add(setting);
        return setting;
    }
}
