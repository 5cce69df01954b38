package sqlrelay.daemons.classify.postgres;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import sqlrelay.daemons.classify.CodeGraph;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.postgres.Code.Link;
import sqlrelay.daemons.classify.postgres.Code.Mention;

/**
 * An immutable snapshot of a database's catalog, as a graph: each use of each object runs some code, which uses other
 * objects. An object's code is read when a statement first reaches it.
 */
public final class PgCatalog {
    /** Knows no names, so it proves next to nothing. */
    public static final PgCatalog EMPTY = new PgCatalog(Map.of(), Map.of(), Map.of(), Map.of());

    /** Objects below this came with the server. */
    static final long FIRST_USER_OID = 16384;

    record NameKey(Use.Space space, String name) {}

    record Candidate(String schema, long oid) {}

    private final Map<NameKey, List<Candidate>> names;
    private final Map<Long, Relation> relations;
    private final Map<Long, Routine> routines;
    private final Map<Link, List<Consumer<Code>>> parts;
    private final CodeGraph<Link, Code> graph = new CodeGraph<>(this::read);

    PgCatalog(
            Map<NameKey, List<Candidate>> names,
            Map<Long, Relation> relations,
            Map<Long, Routine> routines,
            Map<Link, List<Consumer<Code>>> parts) {
        this.names = names;
        this.relations = relations;
        this.routines = routines;
        this.parts = parts;
    }

    /** Whether each connection takes this sequence's values in blocks, and so holds some that it has not handed out. */
    public boolean isCachedSequence(long oid) {
        Relation sequence = relations.get(oid);
        return sequence != null && sequence.cachesValues;
    }

    /** Every relation that the name could mean, under any search path. */
    List<Relation> relations(Name name) {
        return find(Use.Space.RELATIONS, name).stream().map(relations::get).toList();
    }

    /** All that a client's code does, by itself and through everything that it reaches. */
    Code follow(Code own) {
        Code outcome = new Code();
        graph.walk(own, code -> {
            outcome.addOutcome(code);
            List<Link> links = new ArrayList<>(code.links);
            code.mentions.forEach((mention, certain) -> {
                if (!resolve(mention, links) && certain) {
                    addMissing(mention, code.equals(own), outcome);
                }
            });
            return links;
        });
        return outcome;
    }

    private boolean resolve(Mention mention, List<Link> links) {
        List<Long> found = find(mention.use().space(), mention.name());
        found.forEach(oid -> links.add(new Link(mention.use(), oid)));
        return !found.isEmpty()
                || mention.name().name().equals(Name.ANY)
                || (mention.use() == Use.CALL
                        && !find(Use.Space.TYPES, mention.name()).isEmpty());
    }

    /** A stored body may well name what never shows here, such as a temporary table, so that is no news. */
    private static void addMissing(Mention mention, boolean ownText, Code outcome) {
        outcome.unproven = true;
        outcome.unrepeatable = true;
        outcome.writesUnknown |= mention.use() != Use.READ && mention.use() != Use.DRAW && mention.use() != Use.PEEK;
        if (ownText) {
            outcome.add(Effect.UNKNOWN_NAMES);
        }
        if (mention.use() == Use.DRAW || mention.use() == Use.INSERT) {
            outcome.add(Effect.DRAWS_UNNAMED_SEQUENCES);
        }
    }

    private List<Long> find(Use.Space space, Name name) {
        List<Long> found = new ArrayList<>();
        for (Candidate candidate : names.getOrDefault(new NameKey(space, name.name()), List.of())) {
            if (name.mayBeIn(candidate.schema())) {
                found.add(candidate.oid());
            }
        }
        return found;
    }

    private Code read(Link link) {
        Code code = new Code();
        switch (link.use().space()) {
            case RELATIONS -> {
                Relation relation = relations.get(link.oid());
                if (relation != null) {
                    relation.addTo(code, link.use());
                } else if (link.use() == Use.DRAW) {
                    code.add(Effect.DRAWS_UNNAMED_SEQUENCES);
                }
            }
            case FUNCTIONS, UNARY_FUNCTIONS, OPERATORS -> {
                Routine routine = routines.get(link.oid());
                if (routine != null) {
                    routine.addTo(code, link.use(), routines);
                    code.link(Use.SIGNATURE, link.oid());
                }
            }
            case TYPES, NONE -> {}
        }
        parts.getOrDefault(link, List.of()).forEach(part -> part.accept(code));
        return code;
    }
}
