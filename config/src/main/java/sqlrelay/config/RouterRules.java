package sqlrelay.config;

import static sqlrelay.config.RouterSettings.CONNECTION_ID;
import static sqlrelay.config.RouterSettings.MODULE;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The rules of {@code <routers>}, and of the older {@code <router>}. */
public final class RouterRules {
    /** What a rule looks at. The names are the original's modules. */
    public enum Module {
        REGEX,
        USERLIST,
        CLIENTIPLIST,
        CLIENTINFOLIST;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * One rule, which applies if any of its values matches.
     *
     * @param member a {@link MemberConfig#name}, or empty to refuse what matches
     */
    public record Rule(Module module, List<String> values, String member, Place place) {}

    private static final Map<Module, Setting<String>> VALUES = Map.of(
            Module.REGEX, RouterSettings.SQL_PATTERN,
            Module.USERLIST, RouterSettings.USER,
            Module.CLIENTIPLIST, RouterSettings.IP,
            Module.CLIENTINFOLIST, RouterSettings.INFO_PATTERN);

    private RouterRules() {}

    /** In the order in which they are tried. */
    public static List<Rule> of(InstanceConfig router) {
        List<Rule> rules = new ArrayList<>();
        int routes = 0;
        for (Section section : sections(router.section())) {
            if (section.is(Elements.ROUTER)) {
                Module module = section.get(MODULE);
                rules.add(new Rule(
                        module, values(section, valueOf(module)), section.get(CONNECTION_ID), section.place()));
            } else {
                String member = leadsSomewhere(section) ? routeName(routes++) : "";
                rules.add(
                        new Rule(Module.REGEX, values(section, RouterSettings.QUERY_PATTERN), member, section.place()));
            }
        }
        return rules;
    }

    static List<Section> sections(Section instance) {
        return instance.children().stream()
                .filter(child ->
                        child.is(Elements.ROUTE) || (child.is(Elements.ROUTER) && child.get(RouterSettings.ENABLED)))
                .toList();
    }

    /** Each old {@code <route>} is also a connection. */
    static List<ServerConfig> routesAsServers(Section instance, Secrets secrets, Problems problems) {
        List<ServerConfig> servers = new ArrayList<>();
        for (Section route : instance.children(Elements.ROUTE)) {
            if (!leadsSomewhere(route)) {
                continue;
            }
            ConnectString keys = ConnectString.parse("")
                    .with("server", route.get(RouterSettings.ROUTE_HOST))
                    .with("port", route.get(RouterSettings.ROUTE_PORT))
                    .with("socket", route.get(RouterSettings.ROUTE_SOCKET));
            try {
                if (route.find(RouterSettings.ROUTE_USER).isPresent()) {
                    keys = keys.with("user", route.get(RouterSettings.ROUTE_USER))
                            .with("password", secrets.fetch(route.get(RouterSettings.ROUTE_PASSWORD)));
                }
            } catch (IllegalArgumentException e) {
                problems.error(route.place(RouterSettings.ROUTE_PASSWORD), String.valueOf(e.getMessage()));
            }
            servers.add(new ServerConfig(routeName(servers.size()), keys, 1, route));
        }
        return servers;
    }

    static void check(InstanceConfig router, Problems problems) {
        List<String> names = router.servers().stream().map(ServerConfig::id).toList();
        List<Section> sections = sections(router.section());
        if (!sections.isEmpty() && names.isEmpty()) {
            problems.error(
                    sections.get(0).place(),
                    "the router has no member; add <connections><connection connectionid=\"NAME\" string=\"instance=ID\"/>");
            return;
        }
        for (Section rule : sections) {
            if (!rule.is(Elements.ROUTER)) {
                continue;
            }
            rule.find(CONNECTION_ID)
                    .filter(name -> !names.contains(name))
                    .ifPresent(name -> problems.error(
                            rule.place(CONNECTION_ID),
                            "there is no connection " + Names.quoted(name) + "; expected " + Names.either(names)));
            if (rule.find(MODULE).isPresent()) {
                checkValues(rule, problems);
            }
        }
    }

    /** A rule that matched nothing, or less than it seems to, would quietly send work to the wrong database. */
    private static void checkValues(Section rule, Problems problems) {
        Element wanted = valueOf(rule.get(MODULE)).element();
        Stream<Section> misplaced = rule.children().isEmpty()
                ? Stream.of(rule)
                : rule.children().stream().filter(child -> !child.is(wanted));
        misplaced.forEach(section -> problems.error(
                section.place(), "a %s router lists <%s> elements".formatted(rule.get(MODULE), wanted.name())));
    }

    private static Setting<String> valueOf(Module module) {
        return Objects.requireNonNull(VALUES.get(module));
    }

    private static List<String> values(Section rule, Setting<String> setting) {
        return rule.children(setting.element()).stream()
                .map(child -> child.get(setting))
                .toList();
    }

    private static boolean leadsSomewhere(Section route) {
        return route.find(RouterSettings.ROUTE_PORT).isPresent()
                || route.find(RouterSettings.ROUTE_SOCKET).isPresent();
    }

    private static String routeName(int index) {
        return "route-" + index;
    }
}
