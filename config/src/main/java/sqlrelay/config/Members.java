package sqlrelay.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Joins each router to its members, once all instances have been read. */
final class Members {
    /** The settings, beside those of {@code <routers>}, whose value is a member's id. */
    private static final List<Setting<String>> NAMED = List.of(ShardSettings.INSTANCE, SourceSettings.INSTANCE);

    private static final Set<String> THIS_MACHINE = Set.of("localhost", "127.0.0.1", "::1");

    private record Reference(String name, String id, ConnectString login, Place place) {}

    private final Map<String, InstanceConfig> written;
    private final Problems problems;
    private final Map<String, List<Reference>> references = new HashMap<>();
    private final Set<String> used = new HashSet<>();
    private final Map<String, InstanceConfig> resolved = new HashMap<>();
    private final Set<String> path = new LinkedHashSet<>();

    private Members(Map<String, InstanceConfig> written, Problems problems) {
        this.written = written;
        this.problems = problems;
    }

    /** The same instances in the same order. A router has its members in place of its connections. */
    static List<InstanceConfig> resolve(Map<String, InstanceConfig> written, Problems problems) {
        Members members = new Members(written, problems);
        written.values().forEach(members::findReferences);
        return written.keySet().stream().map(members::resolve).toList();
    }

    private void findReferences(InstanceConfig instance) {
        Problems own = problems.about(instance.id());
        List<Reference> found = new ArrayList<>();
        List<Section> kinds = new ArrayList<>();
        for (Setting<String> setting : NAMED) {
            List<Section> naming = instance.section().children(setting.element());
            naming.stream().limit(1).forEach(kinds::add);
            for (Section section : naming) {
                section.find(setting)
                        .ifPresent(id ->
                                found.add(new Reference(id, id, ConnectString.parse(""), section.place(setting))));
            }
        }
        ShardsConfig.check(instance.section(), own);
        SourceSettings.check(instance.section(), own);
        RouterRules.sections(instance.section()).stream().limit(1).forEach(kinds::add);
        if (instance.dbase() != Dbase.ROUTER) {
            kinds.forEach(kind -> own.error(kind.place(), "this needs dbase=\"router\" on its instance"));
            return;
        }
        checkRouter(instance, kinds, own);
        for (ServerConfig server : instance.servers()) {
            Place place = server.section().place();
            if (found.stream().anyMatch(reference -> reference.login.asMap().isEmpty())) {
                own.error(place, "this router names its members by id, and takes no <connection>; remove it");
                continue;
            }
            instanceAt(server.connectString(), place, own)
                    .ifPresent(id -> found.add(new Reference(server.id(), id, server.connectString(), place)));
        }
        references.put(instance.id(), found);
        found.forEach(reference -> used.add(reference.id));
    }

    private static void checkRouter(InstanceConfig router, List<Section> kinds, Problems own) {
        if (kinds.isEmpty()) {
            own.error(
                    router.section().place(),
                    "the router has nothing to route by; add <routers>, <shards> or <sources>");
        } else if (kinds.size() > 1) {
            own.error(
                    kinds.get(1).place(),
                    "a router has only one of <routers>, <shards> and <sources>; make one router a member of another");
        }
        if (!router.databaseLogins().isEmpty()) {
            own.error(router.section().place(), "a router has no database to check logins; list them in <users>");
        }
        RouterRules.check(router, own);
    }

    /** The original's routers name a member by its socket or port. */
    private Optional<String> instanceAt(ConnectString keys, Place place, Problems own) {
        Optional<Path> socket = keys.get("socket").map(Path::of);
        String port = keys.get("port").orElse("");
        String server = keys.get("server").orElse("localhost");
        Optional<String> found = keys.get("instance")
                .or(() -> withListener(listener -> socket.isPresent() && socket.equals(listener.socket())))
                .or(() -> withListener(listener -> listener.port().isPresent()
                        && port.equals(Integer.toString(listener.port().getAsInt()))
                        && (THIS_MACHINE.contains(server)
                                || listener.addresses().contains(server))));
        if (found.isEmpty()) {
            own.error(
                    place,
                    "no instance in this configuration has that socket or port; a member runs in the same relay, so"
                            + " define it here and name it with instance=ID in the connect string");
        }
        return found;
    }

    private Optional<String> withListener(Predicate<ListenerConfig> wanted) {
        return written.values().stream()
                .filter(instance -> instance.listeners().stream().anyMatch(wanted))
                .map(InstanceConfig::id)
                .findFirst();
    }

    private InstanceConfig resolve(String id) {
        InstanceConfig known = resolved.get(id);
        if (known != null) {
            return known;
        }
        InstanceConfig instance = Objects.requireNonNull(written.get(id));
        path.add(id);
        List<MemberConfig> members = new ArrayList<>();
        for (Reference reference : references.getOrDefault(id, List.of())) {
            member(reference, problems.about(id)).ifPresent(members::add);
        }
        path.remove(id);
        boolean opensNothing = used.contains(id) && !namesEndpoint(instance);
        if (opensNothing) {
            problems.about(id).withdrawWarnings("no one can log in");
        }
        InstanceConfig complete = new InstanceConfig(
                ShardsConfig.withShardDefaults(instance, written.values()),
                opensNothing ? List.of() : instance.listeners(),
                instance.users(),
                instance.databaseLogins(),
                instance.dbase() == Dbase.ROUTER ? List.of() : instance.servers(),
                instance.pool(),
                members);
        resolved.put(id, complete);
        return complete;
    }

    private static boolean namesEndpoint(InstanceConfig member) {
        Section section = member.section();
        return !section.children(Elements.LISTENER).isEmpty()
                || section.find(Settings.PORT).isPresent()
                || section.find(Settings.SOCKET).isPresent();
    }

    private Optional<MemberConfig> member(Reference reference, Problems own) {
        if (!written.containsKey(reference.id)) {
            own.error(
                    reference.place,
                    "there is no instance " + Names.quoted(reference.id)
                            + Names.suggestion(reference.id, List.copyOf(written.keySet())));
            return Optional.empty();
        }
        if (path.contains(reference.id)) {
            List<String> circle =
                    path.stream().dropWhile(id -> !id.equals(reference.id)).toList();
            own.error(
                    reference.place,
                    "a router can't be its own member: %s -> %s".formatted(String.join(" -> ", circle), reference.id));
            return Optional.empty();
        }
        InstanceConfig member = resolve(reference.id);
        String user = reference.login.get("user").orElse("");
        String password = reference.login.get("password").orElse("");
        if (!user.isEmpty()
                && member.users().stream().noneMatch(each -> each.name().equals(user) && each.accepts(password))) {
            own.error(
                    reference.place,
                    "instance %s has no user %s with that password; correct them, or leave both out to pass on each client's name"
                            .formatted(Names.quoted(reference.id), Names.quoted(user)));
        }
        return Optional.of(new MemberConfig(reference.name, member, user));
    }
}
