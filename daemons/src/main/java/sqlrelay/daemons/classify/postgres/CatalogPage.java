package sqlrelay.daemons.classify.postgres;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.classify.postgres.Code.Link;

/**
 * The objects whose ids fall in one part of the catalog, with all that belongs to them. It refers to other objects by id
 * alone, so DDL replaces only the pages that it touched. It changes only while it is being built.
 */
final class CatalogPage {
    /** The first is for what came with the server. Each of the others has runs of ids, as DDL takes them in turn. */
    static final int COUNT = 62;

    /** The page of this id also has what belongs to no one object: schemas, operators, casts and event triggers. */
    static final long COMMON = PgCatalog.FIRST_USER_OID;

    static final CatalogPage UNREAD = new CatalogPage("");

    private static final int RUN_BITS = 8;

    /** One of the objects that have a name, and through {@code next} the others. */
    record Candidate(long oid, long schema, @Nullable Candidate next) {}

    final String checksum;
    final Map<Long, String> schemas = new HashMap<>();
    final Map<Long, Type> types = new HashMap<>();
    final Map<Long, Relation> relations = new HashMap<>();
    final Map<Long, Routine> routines = new HashMap<>();
    final Map<Link, List<Consumer<Code>>> parts = new HashMap<>();
    private final Map<Use.Space, Map<String, Candidate>> names = new EnumMap<>(Use.Space.class);

    CatalogPage(String checksum) {
        this.checksum = checksum;
    }

    static int numberOf(long oid) {
        return oid < PgCatalog.FIRST_USER_OID ? 0 : 1 + (int) ((oid >> RUN_BITS) % (COUNT - 1));
    }

    /** The same in SQL. */
    static String numberOf(String oid) {
        return "CASE WHEN %1$s < %2$s THEN 0 ELSE 1 + ((%1$s)::int8 >> %3$s) %% %4$s END"
                .formatted(oid, PgCatalog.FIRST_USER_OID, RUN_BITS, COUNT - 1);
    }

    void addName(Use.Space space, String name, long oid, long schema) {
        names.computeIfAbsent(space, absent -> new HashMap<>())
                .compute(name, (same, others) -> new Candidate(oid, schema, others));
    }

    @Nullable
    Candidate named(Use.Space space, String name) {
        Map<String, Candidate> inSpace = names.get(space);
        return inSpace == null ? null : inSpace.get(name);
    }

    void addParts(Link link, Code code) {
        parts.getOrDefault(link, List.of()).forEach(part -> part.accept(code));
    }
}
