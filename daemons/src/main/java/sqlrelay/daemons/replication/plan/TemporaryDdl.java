package sqlrelay.daemons.replication.plan;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import sqlrelay.daemons.replication.plan.Words.Span;

/**
 * What a statement does to temporary objects, which exist on the lead alone.
 *
 * @param intoAt the INTO of PostgreSQL's SELECT, or the end
 */
record TemporaryDdl(Words words, int verbAt, String verb, int intoAt) {
    private static final Set<String> TEMPORARY = Words.setOf("temp temporary");
    private static final Set<String> BEFORE_TEMPORARY = Words.setOf("or replace global local");
    private static final Set<String> BEFORE_NAME = Words.setOf("temp temporary table view sequence if not exists");
    private static final Set<String> BEFORE_INDEX = Words.setOf("concurrently if exists");
    private static final Set<String> ATTACHES_CODE = Words.setOf("view trigger rule policy including inherits");

    /** The temporary object that it makes, or empty. */
    String name() {
        int at = verb.equals("create") ? words.skip(verbAt + 1, BEFORE_TEMPORARY) : intoAt + 1;
        int nameAt = words.skip(at, BEFORE_NAME);
        boolean isTemporary = TEMPORARY.contains(words.word(at))
                || (words.name(nameAt).equals("pg_temp") && words.is(nameAt + 1, "."));
        return isTemporary ? words.name(words.afterPath(nameAt) - 1) : "";
    }

    /** Whether it is DDL on none but these. */
    boolean isOn(Set<String> temporaries) {
        return !temporaries.isEmpty() && Vocabulary.SCHEMA_VERBS.contains(verb) && temporaries.containsAll(subjects());
    }

    /** The tables or indexes that its DDL is about, if it is about such. */
    List<String> subjects() {
        int on = words.find(verbAt, Set.of("on", "as"));
        if (verb.equals("create") || (verb.equals("drop") && words.is(on, "on"))) {
            return List.of(words.is(on, "on") ? words.name(words.afterPath(on + 1) - 1) : "");
        }
        return paths().map(path -> words.name(path.to() - 1)).toList();
    }

    /** The indexes that PostgreSQL is to drop, alter or rebuild, or the table that it is to index concurrently, as spelled. */
    List<String> indexSubjects() {
        if (verb.equals("create") && words.is(words.skip(verbAt + 1, Set.of("unique", "index")), "concurrently")) {
            int table = words.find(verbAt, Set.of("on")) + 1;
            return List.of(words.text(table, words.afterPath(table)));
        }
        return isOnIndex()
                ? paths().map(path -> words.text(path.from(), path.to())).toList()
                : List.of();
    }

    private boolean isOnIndex() {
        return !verb.equals("create") && words.is(verbAt + 1, "index");
    }

    private Stream<Span> paths() {
        int first = isOnIndex() ? words.skip(verbAt + 2, BEFORE_INDEX) : words.skip(verbAt + 1, BEFORE_NAME);
        return words.split(first, verb.equals("drop") ? Math.max(first + 1, words.size()) : first + 1, ",").stream()
                .map(item -> new Span(item.from(), words.afterPath(item.from())));
    }

    void noteCode(Effects effects) {
        boolean writes = !SchemaChange.setOffBy(words, verbAt, effects).writers.isEmpty();
        if (writes && words.is(verbAt + 1, "constraint")) {
            effects.refusal = "at the commit, a temporary table's trigger would write on one server only";
        }
        effects.plan.definesTemporaryCode = writes
                || words.hasAny(verbAt, words.size(), ATTACHES_CODE)
                || effects.eventTriggers(any -> true).stores();
    }
}
