package sqlrelay.daemons.replication.plan;

import java.util.HashSet;
import java.util.Set;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.replication.plan.Words.Span;

/** What the text of an UPDATE or DELETE on one table says about its keys. */
final class KeyedWrite {
    static final String JOINS = "it joins tables, and a row may have several matches";

    private static final Set<String> OTHER_SOURCES = Words.setOf("from using join straight_join");
    private static final Set<String> ENDS_TABLES = Words.setOf("set where returning order");
    private static final Set<String> HIDES_AND = Words.setOf("or xor between case |");
    private static final Set<String> ENDS_CONDITION = Words.setOf("returning order limit");

    private KeyedWrite() {}

    /** Whether it has other tables beside its target, which may give one row several matches. */
    static boolean joins(Words words, int afterTable) {
        int where = words.find(afterTable, Set.of("where"));
        int end = words.find(afterTable, ENDS_TABLES);
        while (words.is(end, "order") && words.is(end - 1, "for")) {
            end = words.find(end + 1, ENDS_TABLES);
        }
        int source = words.find(afterTable, OTHER_SOURCES);
        return (source < where && !words.is(source - 1, "distinct")) || words.find(afterTable, Set.of(",")) < end;
    }

    /** Whether its WHERE fixes every column of a unique key to a constant. */
    static boolean namesOneRow(Words words, int afterTable, Relation table) {
        int where = words.find(afterTable, Set.of("where"));
        int end = words.find(where, ENDS_CONDITION);
        if (where == words.size() || joins(words, afterTable)) {
            return false;
        }
        int from = where + 1;
        while (words.is(from, "(") && words.closer(from) == end - 1) {
            from++;
            end--;
        }
        if (words.find(from, HIDES_AND) < end) {
            return false;
        }
        Set<String> fixed = new HashSet<>();
        for (Span term : words.split(from, end, "and")) {
            int equals = words.afterPath(term.from());
            if (words.isName(term.from()) && words.is(equals, "=") && isConstant(words, equals + 1, term.to())) {
                fixed.add(words.name(equals - 1));
            }
        }
        return table.keys.values().stream().anyMatch(fixed::containsAll);
    }

    static boolean keepsKeys(Words words, int afterTable, Relation table) {
        int set = words.find(afterTable, Set.of("set"));
        for (Span assignment : words.split(set + 1, words.find(set, Set.of("where", "returning")), ",")) {
            String column = words.name(words.afterPath(assignment.from()) - 1);
            if (column.isEmpty() || table.keys.values().stream().anyMatch(key -> key.contains(column))) {
                return false;
            }
        }
        return true;
    }

    private static boolean isConstant(Words words, int from, int to) {
        int at = words.is(from, "-") ? from + 1 : from;
        boolean inBrackets = words.is(at, "(") && words.is(at + 2, ")");
        int value = inBrackets ? at + 1 : at;
        TokenKind kind = words.kind(value);
        int next = inBrackets ? at + 3 : at + 1;
        return (kind == TokenKind.NUMBER
                        || kind == TokenKind.STRING
                        || kind == TokenKind.PARAMETER
                        || words.is(value, "?"))
                && (next == to || (words.is(next, "::") && words.afterPath(next + 1) == to));
    }
}
