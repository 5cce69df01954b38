package sqlrelay.federation.shard.catalog;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import sqlrelay.core.sql.Unquote;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.federation.shard.sql.Outline;

/**
 * What code that runs inside a shard can reach. Code is judged by the words in it, in any language and also within
 * strings, and functions by their names alone. That errs towards refusing.
 */
public final class Routines {
    private static final Pattern WORD =
            Pattern.compile("[\\w\\x80-\\xff][\\w\\x80-\\xff]*+|(?<=\")[^\"\\n]++(?=\")|[-+*/<>=~!@#%^&|`?]++");
    private static final Pattern FIRST_ONLY = Pattern.compile(
            "(next|curr|last|set)val|pg_(try_)?advisory_.*|pg_notify|lo_(creat|get|put|from|open|unlink|import|export).*");
    private static final Pattern VARIES = Pattern.compile(
            "nextval|random(_normal)?|gen_(random_.*|salt)|uuid_generate_v[147].*|uuidv[47]|clock_timestamp|timeofday|array_(shuffle|sample)");
    private static final Pattern RUNS_QUERIES =
            Pattern.compile("(query|table|cursor|schema|database)_to_xml.*|ts_stat|crosstab\\d?|connectby");
    private static final Pattern TOUCHES_ROWS = Pattern.compile(
            "(?i)\\b(insert\\s+into|merge\\s+into|(?<!on\\s)update\\s+\\S+\\s+(\\S+\\s+){0,2}set|perform|call|nextval|setval"
                    + "|execute(?!\\s+(function|procedure))|(from|join)\\s++(?!pg_|information_schema))\\b");
    /** A word without which no statement can name a table. Some functions have a FROM of their own. */
    private static final Pattern LEADS_TO_TABLE =
            Pattern.compile("(?i)\\b(from|table|insert|update|merge|truncate|copy|execute)\\b");

    private static final Pattern OTHER_FROM = Pattern.compile(
            "(?i)\\b(substring|extract|trim|overlay)\\s*\\([^()]*?\\bfrom\\b|\\bis\\s+(not\\s+)?distinct\\s+from\\b");
    private static final Set<String> WRITES = Set.of("insert", "update", "delete", "merge", "truncate", "copy");
    private static final Set<String> DEFINITIONS = Set.of("create", "alter", "drop", "grant", "revoke");

    /**
     * What some code depends on.
     *
     * @param needsFirst whether it uses what only the first shard has: sequences, locks, tables outside the map
     * @param fault why it would be wrong on any one shard, to follow its name in a sentence; or empty
     */
    public record Reach(boolean needsFirst, String fault) {
        public boolean isLocal() {
            return !needsFirst && fault.isEmpty();
        }
    }

    private final Map<String, Set<String>> bodies = new HashMap<>();
    private final Set<String> aggregates = new HashSet<>();
    private final Set<String> sets = new HashSet<>();
    private final Set<String> tableUsers = new HashSet<>();
    private final Set<String> volatiles = new HashSet<>();
    /** The faults of casts and operators, by the names that may lead to them. The empty name stands for any code. */
    private final Map<String, String> hidden = new HashMap<>();

    private final Function<String, List<Relation>> relations;

    Routines(Function<String, List<Relation>> relations) {
        this.relations = relations;
    }

    void add(String name, boolean isAggregate, String body, boolean isVolatile, boolean returnsSet) {
        bodies.computeIfAbsent(name, any -> new HashSet<>()).addAll(words(body));
        if (LEADS_TO_TABLE.matcher(OTHER_FROM.matcher(body).replaceAll("")).find()) {
            tableUsers.add(name);
        }
        if (isAggregate) {
            aggregates.add(name);
        }
        if (isVolatile) {
            volatiles.add(name);
        }
        if (returnsSet) {
            sets.add(name);
        }
    }

    void addHidden(Map<String, String> faults) {
        hidden.putAll(faults);
    }

    /** Whether any of these is an aggregate or a window function. */
    public boolean combinesRows(Collection<String> calls) {
        return !Collections.disjoint(aggregates, calls);
    }

    public boolean returnsSet(String call) {
        return sets.contains(call);
    }

    /** Whether any of these gives, or uses, a random value, a sequence's or the clock's time. */
    public boolean varies(Collection<String> calls) {
        return leadTo(calls, VARIES.asMatchPredicate());
    }

    /** If not, a table's name in their code is only a variable's, or a word in a message. */
    boolean mayUseTables(Collection<String> calls) {
        return leadTo(
                calls,
                FIRST_ONLY
                        .asMatchPredicate()
                        .or(RUNS_QUERIES.asMatchPredicate())
                        .or(tableUsers::contains)
                        .or(hidden::containsKey));
    }

    private boolean leadTo(Collection<String> calls, Predicate<String> isSought) {
        Set<String> seen = new HashSet<>(calls);
        for (Deque<String> names = new ArrayDeque<>(calls); !names.isEmpty(); ) {
            String name = names.pop();
            if (isSought.test(name)) {
                return true;
            }
            bodies.getOrDefault(name, Set.of()).stream().filter(seen::add).forEach(names::add);
        }
        return false;
    }

    public boolean mayWrite(Collection<String> calls) {
        return calls.stream()
                .anyMatch(name ->
                        volatiles.contains(name) || FIRST_ONLY.matcher(name).matches());
    }

    public Reach of(Outline statement) {
        return ofCalls(callsOf(statement));
    }

    /** Of an expression over one row's columns. Its code counts only if that {@link #mayUseTables}. */
    public Reach ofRowExpression(Outline select) {
        Set<String> calls = callsOf(select);
        return ofCalls(mayUseTables(calls) ? calls : Set.of());
    }

    /** With the names by which it may come to a cast or operator that would be wrong on a shard. */
    Set<String> callsOf(Outline statement) {
        if (hidden.isEmpty()) {
            return statement.calls();
        }
        Set<String> calls = new HashSet<>(statement.calls());
        IntStream.range(0, statement.text().size())
                .mapToObj(statement.text()::name)
                .filter(hidden::containsKey)
                .forEach(calls::add);
        return calls;
    }

    public Reach ofCalls(Collection<String> calls) {
        return reach(Set.of(), calls);
    }

    /** Of an expression that has no subquery. */
    public Reach ofExpression(String sql) {
        return ofCalls(words(sql.replaceAll("'[^']*'", "")));
    }

    public Reach ofCode(String code) {
        Set<String> words = words(code);
        return reach(words, words);
    }

    /** Whether the code changes definitions that outlast the session. */
    public static boolean defines(Set<String> words) {
        return !Collections.disjoint(DEFINITIONS, words) && !words.contains("temp") && !words.contains("temporary");
    }

    /** Whether code may read or write a table's rows, rather than only naming the table in DDL. */
    public static boolean touchesRows(String code) {
        return TOUCHES_ROWS.matcher(code).find();
    }

    private static boolean writes(Set<String> words) {
        return !Collections.disjoint(WRITES, words);
    }

    public static Set<String> words(String code) {
        Set<String> words = new HashSet<>();
        for (Matcher word = WORD.matcher(code.replaceAll("(?m)^\\s*--.*", "")); word.find(); ) {
            words.add(word.group());
            words.add(Unquote.lowerCase(word.group()));
        }
        return words;
    }

    private Reach reach(Set<String> code, Collection<String> calls) {
        Reach own = direct(code);
        boolean needsFirst = own.needsFirst();
        String fault = hidden.getOrDefault("", own.fault());
        Set<String> seen = new HashSet<>(calls);
        for (Deque<String> names = new ArrayDeque<>(calls); fault.isEmpty() && !names.isEmpty(); ) {
            String name = names.pop();
            Set<String> body = bodies.getOrDefault(name, Set.of());
            Reach called = direct(body);
            needsFirst |= called.needsFirst() || FIRST_ONLY.matcher(name).matches();
            String reason = RUNS_QUERIES.matcher(name).matches() ? "runs SQL that can't be seen" : called.fault();
            fault = reason.isEmpty()
                    ? hidden.getOrDefault(name, "")
                    : "calls function \"" + Utf8View.toText(name) + "\", which " + reason;
            body.stream().filter(seen::add).forEach(names::add);
        }
        return new Reach(needsFirst, fault);
    }

    private Reach direct(Set<String> words) {
        if (words.contains("execute")) {
            return new Reach(true, "runs SQL that can't be seen");
        }
        if (defines(words)) {
            return new Reach(true, "would change definitions on one shard alone");
        }
        boolean needsFirst = words.contains("notify") || words.contains("temp") || words.contains("temporary");
        for (String word : words) {
            for (Relation relation : relations.apply(word)) {
                if (relation.isSharded() || relation.spread() == Relation.Spread.SPANNING) {
                    return new Reach(true, "names " + relation + ", and would see only one shard's rows of it");
                }
                if (relation.spread() == Relation.Spread.COPIED && writes(words)) {
                    return new Reach(true, "may write to one copy of the reference table " + relation);
                }
                needsFirst |= relation.spread() == Relation.Spread.FIRST;
            }
        }
        return new Reach(needsFirst, "");
    }
}
