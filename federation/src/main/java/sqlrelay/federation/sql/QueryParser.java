package sqlrelay.federation.sql;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.federation.sql.Expression.SortKey;
import sqlrelay.federation.sql.Expression.Window;
import sqlrelay.federation.sql.ParsedStatement.Mode;
import sqlrelay.federation.sql.Query.Alias;
import sqlrelay.federation.sql.Query.From;
import sqlrelay.federation.sql.Query.Item;
import sqlrelay.federation.sql.Query.JoinKind;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Texts;
import sqlrelay.federation.value.Type;

/** Reads queries in PostgreSQL's grammar, in one pass and without going back. */
public final class QueryParser {
    private static final int MOST_GROUPING_SETS = 64;
    private static final Alias NO_ALIAS = new Alias("", List.of());

    private final Tokens tokens;
    private final ExpressionParser expressions;

    private QueryParser(String sql) {
        tokens = new Tokens(sql);
        expressions = new ExpressionParser(tokens, this);
    }

    public static ParsedStatement parse(String sql) {
        return new QueryParser(sql).statement();
    }

    private ParsedStatement statement() {
        Mode mode = tokens.accept("explain") ? explainOptions() : Mode.RUN;
        Query.Named target = null;
        if (tokens.accept("insert", "into")) {
            int position = tokens.position();
            List<String> name = tokens.qualifiedName();
            target = new Query.Named(name, new Alias("", startsQuery() ? List.of() : columnNames()), position);
        }
        int start = tokens.peek(0).start();
        Query query = query();
        tokens.refuse("on", "ON CONFLICT");
        tokens.refuse("returning", "RETURNING");
        while (tokens.kind() != TokenKind.END) {
            tokens.expect(";");
        }
        return new ParsedStatement(mode, target, query, start);
    }

    private Mode explainOptions() {
        boolean analyzes = tokens.accept("analyze") || tokens.accept("analyse");
        if (!analyzes && tokens.isAt(0, "(") && !startsQuery()) {
            analyzes =
                    tokens.inParentheses(() -> tokens.list(this::asksToAnalyze)).contains(true);
        }
        tokens.accept("verbose");
        return analyzes ? Mode.ANALYZE : Mode.EXPLAIN;
    }

    private boolean asksToAnalyze() {
        String option = tokens.label();
        String value = tokens.isAny(",", ")") ? "true" : tokens.take().text();
        if (option.equals("format") && !value.equals("text")) {
            throw Errors.unsupported("EXPLAIN's format " + value, "Leave the option out.");
        }
        return option.startsWith("analy")
                && Texts.read(value, Type.BOOL).orElseThrow().equals("t");
    }

    /** Whether a query comes next, perhaps after opening parentheses. */
    boolean startsQuery() {
        int ahead = 0;
        while (tokens.isAt(ahead, "(")) {
            ahead++;
        }
        return startsQueryAt(ahead);
    }

    boolean startsQueryAt(int ahead) {
        return tokens.isAt(ahead, "select")
                || tokens.isAt(ahead, "with")
                || tokens.isAt(ahead, "table")
                || (tokens.isAt(ahead, "values") && tokens.isAt(ahead + 1, "("));
    }

    boolean continuesQuery() {
        return tokens.isAny("union", "intersect", "except", "order", "limit", "offset", "fetch");
    }

    Query query() {
        return tokens.nested(() -> {
            List<Query.Common> with = List.of();
            if (tokens.accept("with")) {
                tokens.refuse("recursive", "WITH RECURSIVE");
                with = tokens.list(this::common);
            }
            return queryFrom(term()).adding(with, List.of(), null, null);
        });
    }

    /** The rest of a query whose first term has been read. */
    Query queryFrom(Query first) {
        Query query = intersections(first);
        while (tokens.isAny("union", "except")) {
            tokens.deepen();
            query = Query.of(new Query.SetOperation(tokens.take().text(), quantifier(), query, intersections(term())));
        }
        // MySQL's clients write ORDER BY NULL to sort by nothing.
        List<SortKey> order = expressions.calls().orderBy().stream()
                .filter(key -> !key.value().equals(new Expression.Untyped(null)))
                .toList();
        Expression offset = null;
        Expression limit = null;
        while (tokens.isAny("limit", "offset", "fetch")) {
            if (offset == null && tokens.accept("offset")) {
                offset = expressions.expression();
                rowsWord();
            } else if (limit == null && tokens.accept("limit")) {
                limit = tokens.accept("all") ? new Expression.Untyped(null) : expressions.expression();
            } else if (limit == null && tokens.accept("fetch")) {
                limit = fetch();
            } else {
                throw tokens.unexpected();
            }
        }
        tokens.refuse("for", "locking rows");
        return query.adding(List.of(), order, offset, limit);
    }

    private Expression fetch() {
        tokens.oneOf("first", "next");
        Expression count = tokens.isAny("row", "rows") ? new Expression.Numeral("1") : expressions.expression();
        rowsWord();
        tokens.refuse("with", "FETCH WITH TIES");
        tokens.expect("only");
        return count;
    }

    private void rowsWord() {
        if (tokens.isAny("row", "rows")) {
            tokens.take();
        }
    }

    private Query intersections(Query first) {
        Query query = first;
        while (tokens.accept("intersect")) {
            tokens.deepen();
            query = Query.of(new Query.SetOperation("intersect", quantifier(), query, term()));
        }
        return query;
    }

    private boolean quantifier() {
        return !tokens.accept("distinct") && tokens.accept("all");
    }

    private Query.Common common() {
        Alias alias = new Alias(tokens.name(), columnNames());
        tokens.expect("as");
        if (!tokens.accept("not", "materialized")) {
            tokens.accept("materialized");
        }
        if (tokens.isAt(0, "(") && !startsQuery()) {
            throw Errors.unsupported("changing data inside WITH");
        }
        return new Query.Common(alias, tokens.inParentheses(this::query));
    }

    private Query term() {
        if (tokens.isAt(0, "(")) {
            return tokens.inParentheses(this::query);
        }
        if (tokens.accept("values")) {
            return Query.of(new Query.ValuesList(tokens.list(() -> tokens.inParentheses(expressions::list))));
        }
        if (tokens.accept("table")) {
            List<Item> all = List.of(new Item(new Expression.Star(List.of()), ""));
            return Query.of(new Query.Select(false, List.of(), all, named(), null, List.of(), null, Map.of()));
        }
        tokens.expect("select");
        return Query.of(select());
    }

    private Query.Select select() {
        boolean isDistinct = !tokens.accept("all") && tokens.accept("distinct");
        List<Expression> on = isDistinct && tokens.accept("on") ? tokens.inParentheses(expressions::list) : List.of();
        List<Item> items = tokens.isAt(0, "from") ? List.of() : tokens.list(this::item);
        tokens.refuse("into", "SELECT INTO");
        From from = tokens.accept("from") ? fromList() : null;
        Expression where = tokens.accept("where") ? expressions.expression() : null;
        List<List<Expression>> groups = tokens.accept("group", "by") ? groupBy() : List.of();
        Expression having = tokens.accept("having") ? expressions.expression() : null;
        Map<String, Window> windows = new HashMap<>();
        while (windows.isEmpty() ? tokens.accept("window") : tokens.accept(",")) {
            String name = tokens.name();
            tokens.expect("as");
            windows.put(name, expressions.calls().window());
        }
        return new Query.Select(isDistinct && on.isEmpty(), on, items, from, where, groups, having, windows);
    }

    private Item item() {
        if (tokens.accept("*")) {
            return new Item(new Expression.Star(List.of()), "");
        }
        Expression value = expressions.expression();
        return new Item(value, tokens.accept("as") ? tokens.label() : tokens.isName() ? tokens.name() : "");
    }

    private List<List<Expression>> groupBy() {
        tokens.refuse("distinct", "GROUP BY DISTINCT");
        tokens.accept("all");
        List<List<Expression>> sets = List.of(List.of());
        for (List<List<Expression>> element : tokens.list(this::groupingElement)) {
            sets = product(sets, element);
        }
        return sets;
    }

    private List<List<Expression>> groupingElement() {
        if (tokens.accept("(", ")")) {
            return List.of(List.of());
        }
        if (tokens.accept("grouping", "sets")) {
            return tokens.inParentheses(() -> tokens.list(this::groupingElement)).stream()
                    .flatMap(List::stream)
                    .toList();
        }
        if (!tokens.isAny("rollup", "cube") || !tokens.isAt(1, "(")) {
            return List.of(groupingUnit());
        }
        boolean isCube = tokens.take().text().equals("cube");
        List<List<Expression>> sets = List.of(List.of());
        for (List<Expression> unit : tokens.inParentheses(() -> tokens.list(this::groupingUnit))) {
            List<List<Expression>> longer = product(isCube ? sets : sets.subList(0, 1), List.of(unit));
            sets = product(Stream.concat(longer.stream(), sets.stream()).toList(), List.of(List.of()));
        }
        return sets;
    }

    private List<Expression> groupingUnit() {
        Expression unit = expressions.expression();
        return unit instanceof Expression.Tuple tuple ? tuple.values() : List.of(unit);
    }

    private static List<List<Expression>> product(List<List<Expression>> left, List<List<Expression>> right) {
        if (left.size() * right.size() > MOST_GROUPING_SETS) {
            throw Errors.tooComplex("it has over " + MOST_GROUPING_SETS + " grouping sets");
        }
        return left.stream()
                .flatMap(one -> right.stream()
                        .map(other ->
                                Stream.concat(one.stream(), other.stream()).toList()))
                .toList();
    }

    private From fromList() {
        From from = joins(table());
        while (tokens.accept(",")) {
            tokens.deepen();
            from = new Query.Joined(JoinKind.INNER, from, joins(table()), null, List.of(), false);
        }
        return from;
    }

    private From joins(From first) {
        From from = first;
        while (startsJoin()) {
            tokens.deepen();
            boolean isNatural = tokens.accept("natural");
            boolean isCross = tokens.accept("cross");
            JoinKind kind = tokens.isAny("inner", "left", "right", "full")
                    ? JoinKind.valueOf(tokens.take().text().toUpperCase(Locale.ROOT))
                    : JoinKind.INNER;
            tokens.accept("outer");
            tokens.expect("join");
            if (isNatural || isCross) {
                from = new Query.Joined(kind, from, table(), null, List.of(), isNatural);
                continue;
            }
            From right = joins(table());
            from = tokens.oneOf("on", "using").equals("on")
                    ? new Query.Joined(kind, from, right, expressions.expression(), List.of(), false)
                    : new Query.Joined(kind, from, right, null, names(), false);
            tokens.refuse("as", "an alias after USING");
        }
        return from;
    }

    private boolean startsJoin() {
        return tokens.isAny("join", "inner", "left", "right", "full", "cross", "natural");
    }

    private From table() {
        boolean isLateral = tokens.accept("lateral");
        if (!tokens.isAt(0, "(")) {
            tokens.refuse("only", "ONLY");
            return tokens.isAt(1, "(")
                    ? new Query.Produced(expressions.calls().call("", tokens.name()), alias())
                    : named();
        }
        From inside = tokens.inParentheses(this::parenthesized);
        if (inside instanceof Query.Derived derived) {
            return new Query.Derived(derived.query(), alias(), isLateral);
        }
        Alias alias = alias();
        if (alias.name().isEmpty()) {
            return inside;
        }
        List<Item> all = List.of(new Item(new Expression.Star(List.of()), ""));
        Query.Select select = new Query.Select(false, List.of(), all, inside, null, List.of(), null, Map.of());
        return new Query.Derived(Query.of(select), alias, false);
    }

    /** A query or a join; when a further parenthesis opens, only what follows it tells which. */
    private From parenthesized() {
        if (startsQueryAt(0)) {
            return new Query.Derived(query(), NO_ALIAS, false);
        }
        From first = table();
        return first instanceof Query.Derived derived && continuesQuery()
                ? new Query.Derived(queryFrom(derived.query()), NO_ALIAS, false)
                : joins(first);
    }

    private From named() {
        int position = tokens.position();
        List<String> parts = tokens.qualifiedName();
        Query.Named named = new Query.Named(parts, alias(), position);
        tokens.refuse("tablesample", "TABLESAMPLE");
        return named;
    }

    private Alias alias() {
        if (tokens.isAt(1, "ordinality")) {
            tokens.refuse("with", "WITH ORDINALITY");
        }
        return tokens.accept("as") || tokens.isName() ? new Alias(tokens.name(), columnNames()) : NO_ALIAS;
    }

    private List<String> columnNames() {
        return tokens.isAt(0, "(") ? names() : List.of();
    }

    private List<String> names() {
        return tokens.inParentheses(() -> tokens.list(tokens::name));
    }
}
