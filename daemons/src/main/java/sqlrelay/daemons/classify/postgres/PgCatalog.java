package sqlrelay.daemons.classify.postgres;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import sqlrelay.daemons.classify.CodeGraph;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.postgres.CatalogPage.Candidate;
import sqlrelay.daemons.classify.postgres.Code.Link;
import sqlrelay.daemons.classify.postgres.Code.Mention;

/**
 * An immutable snapshot of a database's catalog, as a graph: each use of each object runs some code, which uses other
 * objects. An object's code is read when a statement first reaches it.
 */
public final class PgCatalog {
    /** Knows no names, so it proves next to nothing. */
    public static final PgCatalog EMPTY = new PgCatalog(Collections.nCopies(CatalogPage.COUNT, CatalogPage.UNREAD));

    /** Objects below this came with the server. */
    static final long FIRST_USER_OID = 16384;

    private final List<CatalogPage> pages;
    private final CodeGraph<Link, Code> graph = new CodeGraph<>(this::read);

    PgCatalog(List<CatalogPage> pages) {
        this.pages = pages;
    }

    List<CatalogPage> pages() {
        return pages;
    }

    List<String> checksums() {
        return pages.stream().map(page -> page.checksum).toList();
    }

    /** Whether each connection takes this sequence's values in blocks, and so holds some that it has not handed out. */
    public boolean isCachedSequence(long oid) {
        Relation sequence = pageOf(oid).relations.get(oid);
        return sequence != null && sequence.cachesValues;
    }

    /** Every relation that the name could mean, under any search path. */
    List<Relation> relations(Name name) {
        return find(Use.Space.RELATIONS, name).stream()
                .map(oid -> pageOf(oid).relations.get(oid))
                .toList();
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
        Map<Long, String> schemas = pageOf(CatalogPage.COMMON).schemas;
        for (CatalogPage page : pages) {
            for (Candidate each = page.named(space, name.name()); each != null; each = each.next()) {
                if (name.mayBeIn(schemas.getOrDefault(each.schema(), ""))) {
                    found.add(each.oid());
                }
            }
        }
        return found;
    }

    private Code read(Link link) {
        Code code = new Code();
        CatalogPage page = pageOf(link.oid());
        switch (link.use().space()) {
            case RELATIONS -> {
                Relation relation = page.relations.get(link.oid());
                if (relation != null) {
                    relation.addTo(code, link.use());
                } else if (link.use() == Use.DRAW) {
                    code.add(Effect.DRAWS_UNNAMED_SEQUENCES);
                }
            }
            case FUNCTIONS, UNARY_FUNCTIONS, OPERATORS -> {
                Routine routine = page.routines.get(link.oid());
                if (routine != null) {
                    routine.addTo(code, link.use(), pageOf(0).routines);
                    code.link(Use.SIGNATURE, link.oid());
                }
            }
            case TYPES -> {
                Type type = page.types.get(link.oid());
                if (type != null) {
                    type.addTo(code, link.use());
                }
            }
            case NONE -> {}
        }
        page.addParts(link, code);
        if (page != pageOf(CatalogPage.COMMON)) {
            pageOf(CatalogPage.COMMON).addParts(link, code);
        }
        return code;
    }

    private CatalogPage pageOf(long oid) {
        return pages.get(CatalogPage.numberOf(oid));
    }
}
