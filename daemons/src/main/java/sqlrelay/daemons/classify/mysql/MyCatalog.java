package sqlrelay.daemons.classify.mysql;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import sqlrelay.daemons.classify.CodeGraph;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.mysql.Code.Link;
import sqlrelay.daemons.classify.mysql.Code.Use;
import sqlrelay.daemons.session.Recall;

/** An immutable snapshot of what one login can see of a server's catalog, in every database. */
public final class MyCatalog {
    /** Knows no names, so it proves next to nothing. */
    public static final MyCatalog EMPTY = new MyCatalog(ServerVersion.UNKNOWN, Map.of(), true, true);

    static final Set<String> SYSTEM_DATABASES = Words.of("information_schema performance_schema mysql sys");

    /** Adds what one use of an object does. */
    interface Part extends BiConsumer<Code, MyCatalog> {}

    private final ServerVersion server;
    private final Map<Link, List<Part>> parts;
    private final boolean seesEverything;
    private final boolean seesLoadableFunctions;
    /** For a name without a database: each object that it could mean. */
    private final Map<Link, List<Link>> candidates = new HashMap<>();

    private final CodeGraph<Link, Code> graph = new CodeGraph<>(this::read);

    /** @param parts has every table under {@link Use#READ}, and a loadable function under the empty database */
    MyCatalog(
            ServerVersion server, Map<Link, List<Part>> parts, boolean seesEverything, boolean seesLoadableFunctions) {
        this.server = server;
        this.parts = parts;
        this.seesEverything = seesEverything;
        this.seesLoadableFunctions = seesLoadableFunctions;
        for (Link link : parts.keySet()) {
            Link bare = new Link(link.use(), new Name("", link.name().name()));
            candidates.computeIfAbsent(bare, key -> new ArrayList<>(1)).add(link);
        }
        // An application's table named user or event is not the server's.
        for (List<Link> links : candidates.values()) {
            if (!links.stream().allMatch(MyCatalog::isSystem)) {
                links.removeIf(MyCatalog::isSystem);
            }
        }
    }

    ServerVersion server() {
        return server;
    }

    boolean takesInsertsPlainly(Name table) {
        return candidates.containsKey(new Link(Use.READ, table))
                && !candidates.containsKey(new Link(Use.INSERT, table));
    }

    /** All that a client's code does, by itself and through everything that it reaches. */
    Code follow(Code own) {
        Code outcome = new Code("");
        graph.walk(own, code -> {
            outcome.include(code);
            outcome.runsUnseenText |= code.runsUnseenText;
            outcome.spellsKill |= code.spellsKill;
            List<Link> links = new ArrayList<>();
            for (Link mention : code.mentions) {
                List<Name> found = find(mention, code.home);
                found.forEach(name -> links.add(new Link(mention.use(), name)));
                if (mention.use().isCall() && !mention.name().database().isEmpty()) {
                    // Either part of the name may be a package's.
                    for (String part :
                            List.of(mention.name().database(), mention.name().name())) {
                        links.addAll(candidates.getOrDefault(new Link(Use.PACKAGE, new Name("", part)), List.of()));
                    }
                }
                if (found.isEmpty() && !code.mayBeMissing(mention)) {
                    addMissing(mention, code, outcome);
                }
            }
            return links;
        });
        return outcome;
    }

    /** The counts and conditions of the request before it that a client's code, or what that reaches, asks for. */
    Set<Recall> inheritedBy(Code own) {
        Set<Recall> asked = EnumSet.noneOf(Recall.class);
        for (Recall recall : Recall.values()) {
            graph.walk(own, code -> {
                if (code.inheritance.asked.contains(recall)) {
                    asked.add(recall);
                }
                return code.mentions.stream()
                        .filter(mention -> code.inheritance.passesOn(recall, mention))
                        .flatMap(
                                mention -> find(mention, code.home).stream().map(name -> new Link(mention.use(), name)))
                        .toList();
            });
        }
        return Collections.unmodifiableSet(asked);
    }

    private List<Name> find(Link mention, String home) {
        Use kind = mention.use().isCall() ? mention.use() : Use.READ;
        Name name = mention.name();
        if (!parts.containsKey(new Link(kind, name))) {
            name = name.within(home);
        }
        if (parts.containsKey(new Link(kind, name))) {
            return List.of(name);
        }
        return candidates.getOrDefault(new Link(kind, name), List.of()).stream()
                .map(Link::name)
                .toList();
    }

    /** A client can't use what its login can't see, but stored code can, with its definer's rights. */
    private void addMissing(Link mention, Code code, Code outcome) {
        outcome.unproven = true;
        outcome.unrepeatable = true;
        outcome.writesUnknown |= mention.use() != Use.READ;
        if (!code.isStored()) {
            outcome.add(Effect.UNKNOWN_NAMES);
            if (!mention.use().isCall()) {
                outcome.relations.add(mention.name().name());
            }
        }
        boolean mayBeLoadable =
                mention.use() == Use.FUNCTION && mention.name().database().isEmpty() && !seesLoadableFunctions;
        if (mayBeLoadable || (code.isStored() && !seesEverything)) {
            outcome.opaque(mention.name() + ", which the relay's login can't see");
        }
    }

    private Code read(Link link) {
        Code code = new Code(link.name().database());
        if (!link.use().isCall()) {
            code.relations.add(link.name().name());
        }
        if (!link.use().isCall() && link.use() != Use.READ) {
            code.written.add(link.name().name());
            code.writesUnknown |= isSystem(link);
            // A write to a view is a write to the tables under it.
            Code query = read(new Link(Use.READ, link.name()));
            query.mentions.stream()
                    .filter(mention -> !mention.use().isCall())
                    .forEach(mention -> code.mention(link.use(), mention.name()));
            code.localNames.addAll(query.localNames);
            code.mention(Use.READ, link.name());
        }
        parts.getOrDefault(link, List.of()).forEach(part -> part.accept(code, this));
        return code;
    }

    private static boolean isSystem(Link link) {
        return SYSTEM_DATABASES.contains(link.name().database());
    }
}
