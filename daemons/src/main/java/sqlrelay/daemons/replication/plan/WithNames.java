package sqlrelay.daemons.replication.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Where the names that a text's WITH clauses give hide the tables of those names. In doubt, the table is meant. */
final class WithNames {
    /** A WITH that belongs to an insert's query doesn't reach the insert's later clauses, nor one in FOR the loop's body. */
    private static final Set<String> ENDS_SCOPE = Words.setOf("; loop conflict duplicate returning");

    private static final Set<String> BEFORE_QUERY = Words.setOf("not materialized");

    private record Scope(String name, int from, int to) {}

    private final Words words;
    private final List<Scope> scopes = new ArrayList<>();
    private final List<Words.Span> definitions = new ArrayList<>();

    WithNames(Words words) {
        this.words = words;
    }

    void onWith(int with) {
        boolean isRecursive = words.is(with + 1, "recursive");
        int at = isRecursive ? with + 1 : with;
        do {
            int name = at + 1;
            int as = words.is(name + 1, "(") ? words.closer(name + 1) + 1 : name + 1;
            int query = words.skip(as + 1, BEFORE_QUERY);
            if (!words.is(as, "as") || !words.is(query, "(")) {
                return;
            }
            at = words.closer(query) + 1;
            definitions.add(new Words.Span(with, at));
            scopes.add(new Scope(words.name(name), isRecursive ? query : at, words.find(at, ENDS_SCOPE)));
        } while (words.is(at, ","));
    }

    /** Whether the unqualified name here is one of them. */
    boolean areMeantAt(int at) {
        return scopes.stream()
                .anyMatch(scope -> at >= scope.from()
                        && at < scope.to()
                        && scope.name().equals(words.name(at))
                        && !isInInnerDefinition(scope, at));
    }

    /** There MariaDB may overlook an outer WITH, and read the table. */
    private boolean isInInnerDefinition(Scope scope, int at) {
        return definitions.stream()
                .anyMatch(inner -> inner.from() >= scope.from() && at > inner.from() && at < inner.to());
    }
}
