package sqlrelay.config;

import static sqlrelay.config.FirewallSettings.OF_FILTER;
import static sqlrelay.config.FirewallSettings.OF_PATTERN;
import static sqlrelay.config.FirewallSettings.OF_RESTRICTION;
import static sqlrelay.config.FirewallSettings.OF_USER;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import sqlrelay.config.FirewallSettings.Limits;
import sqlrelay.config.FirewallSettings.ListMode;
import sqlrelay.core.RelayError;

/** What one user is held to. Zero is no limit. */
public record Restrictions(
        boolean readOnly, ListMode allowList, int maxClients, int maxRate, Duration maxStatementTime) {
    public static final Restrictions NONE = new Restrictions(false, ListMode.OFF, 0, 0, Duration.ZERO);
    public static final String EVERYONE = "*";

    /** Each setting comes from the user's own element, else from a restriction of that name, else from one for all. */
    public static Restrictions of(Section instance, String user) {
        return new Restrictions(
                lookUp(instance, user, Limits::readOnly),
                lookUp(instance, user, Limits::allowList),
                lookUp(instance, user, Limits::maxClients),
                lookUp(instance, user, Limits::maxRate),
                lookUp(instance, user, Limits::maxStatementTime));
    }

    /** Whether the instance has any rule of the firewall's. */
    public static boolean areIn(Section instance) {
        return !instance.children(Elements.FILTER).isEmpty()
                || !instance.children(Elements.SCHEDULE).isEmpty()
                || !instance.children(Elements.RESTRICTION).isEmpty()
                || users(instance)
                        .anyMatch(user -> !of(instance, user.get(Settings.USER)).equals(NONE));
    }

    static void check(Section instance, Problems problems) {
        instance.children(Elements.FILTER).forEach(filter -> checkFilter(instance, filter, problems));
        for (Section schedule : instance.children(Elements.SCHEDULE)) {
            if (schedule.children(Elements.SCHEDULED_USER).isEmpty()) {
                problems.error(schedule.place(), "<schedule> names no one; add <users><user user=\"*\"/></users>");
            }
        }
        checkAllowList(instance, problems);
    }

    private static void checkAllowList(Section instance, Problems problems) {
        List<ListMode> modes = Stream.concat(
                        users(instance).map(user -> user.get(OF_USER.allowList())),
                        instance.children(Elements.RESTRICTION).stream()
                                .map(restriction -> restriction.get(OF_RESTRICTION.allowList())))
                .filter(mode -> mode != ListMode.OFF)
                .toList();
        Optional<String> file = instance.find(FirewallSettings.ALLOW_LIST_FILE);
        Place place = instance.place(FirewallSettings.ALLOW_LIST_FILE);
        if (file.isEmpty() && !modes.isEmpty()) {
            problems.error(place, "allowlist needs allowlistfile=\"...\" on the instance");
        } else if (file.isPresent() && modes.isEmpty()) {
            problems.warning(place, "allowlistfile has no effect until a user has allowlist=\"learn\" or \"enforce\"");
        } else if (file.isPresent()) {
            try {
                AllowListFile.read(Path.of(file.get()), modes.contains(ListMode.LEARN));
            } catch (RelayError unreadable) {
                problems.error(place, unreadable.fullText());
            }
        }
    }

    private static void checkFilter(Section instance, Section filter, Problems problems) {
        String module = filter.get(FirewallSettings.FILTER_MODULE);
        List<Section> patterns = filter.children(Elements.FILTER_PATTERN);
        if (!module.equals("patterns")) {
            checkPattern(filter, OF_FILTER.pattern(), module, problems);
        }
        if (module.equals("patterns")
                ? patterns.isEmpty() || filter.find(OF_FILTER.pattern()).isPresent()
                : !patterns.isEmpty()) {
            problems.error(
                    filter.place(),
                    "<filter> takes <pattern> elements with module=\"patterns\", and otherwise pattern=\"...\"");
        }
        for (Section pattern : patterns) {
            checkPattern(pattern, OF_PATTERN.pattern(), pattern.get(FirewallSettings.PATTERN_TYPE), problems);
        }
        if (filter.get(FirewallSettings.FILTER_WHEN).equals("before")
                && !Translations.of(instance).isEmpty()) {
            problems.error(
                    filter.place(FirewallSettings.FILTER_WHEN),
                    "filters see what the database would run; write this one for the translated SQL, and remove when");
        }
    }

    private static void checkPattern(Section owner, Setting<String> pattern, String type, Problems problems) {
        try {
            if (owner.get(pattern).isEmpty()) {
                problems.error(
                        owner.place(),
                        "<%s> needs pattern=\"...\"".formatted(pattern.element().name()));
            } else if (type.equals("regex")) {
                Pattern.compile(owner.get(pattern));
            }
        } catch (PatternSyntaxException e) {
            problems.error(owner.place(pattern), "the pattern is not a regular expression: " + e.getDescription());
        }
    }

    private static <T> T lookUp(Section instance, String user, Function<Limits, Setting<T>> setting) {
        Stream<T> own = users(instance)
                .filter(each -> each.get(Settings.USER).equals(user))
                .flatMap(each -> each.find(setting.apply(OF_USER)).stream());
        Stream<T> given = Stream.of(user, EVERYONE)
                .flatMap(name -> instance.children(Elements.RESTRICTION).stream()
                        .filter(each ->
                                each.get(FirewallSettings.RESTRICTED_USER).equals(name)))
                .flatMap(each -> each.find(setting.apply(OF_RESTRICTION)).stream());
        return Stream.concat(own, given)
                .findFirst()
                .orElse(setting.apply(OF_USER).defaultValue());
    }

    private static Stream<Section> users(Section instance) {
        return Stream.concat(
                instance.children(Elements.USER).stream(),
                instance.children(Elements.AUTH).stream()
                        .filter(auth -> auth.get(Settings.AUTH_ENABLED))
                        .flatMap(auth -> auth.children(Elements.AUTH_USER).stream()));
    }
}
