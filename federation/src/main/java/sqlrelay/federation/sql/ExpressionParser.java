package sqlrelay.federation.sql;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.database.Database;
import sqlrelay.federation.sql.Expression.Call;
import sqlrelay.federation.sql.Expression.Operator;
import sqlrelay.federation.sql.Expression.Special;
import sqlrelay.federation.sql.Expression.Untyped;
import sqlrelay.federation.value.Errors;

/** Reads expressions, with PostgreSQL's precedence of operators. */
final class ExpressionParser {
    private static final String OPERATOR_CHARACTERS = "+-*/<>=~!@#%^&|`?";
    private static final String[] PREDICATES = {"between", "in", "like", "ilike", "similar"};
    private static final Set<String> SESSION_VALUES = Set.of("""
            current_date current_time current_timestamp localtime localtimestamp current_user current_role session_user
            user current_catalog current_schema""".split("\\s"));
    private static final Set<String> LONG_TYPE_WORDS = Set.of("with", "without", "precision", "varying");

    /** From the loosest to the tightest. */
    enum Level {
        NONE,
        OR,
        AND,
        NOT,
        IS,
        COMPARISON,
        PREDICATE,
        OTHER,
        SUM,
        PRODUCT,
        POWER,
        ZONE,
        COLLATE,
        SIGN,
        SUFFIX
    }

    private final Tokens tokens;
    private final QueryParser queries;
    private final CallParser calls;

    ExpressionParser(Tokens tokens, QueryParser queries) {
        this.tokens = tokens;
        this.queries = queries;
        this.calls = new CallParser(tokens, this);
    }

    CallParser calls() {
        return calls;
    }

    Expression expression() {
        return tighterThan(Level.NONE);
    }

    List<Expression> list() {
        return tokens.list(this::expression);
    }

    Expression tighterThan(Level floor) {
        return tokens.nested(() -> {
            Expression value = prefixed();
            tokens.refuse("overlaps", "OVERLAPS");
            for (Level level = nextLevel(); level.compareTo(floor) > 0; level = nextLevel()) {
                tokens.deepen();
                value = infix(value, level);
            }
            return value;
        });
    }

    private Level nextLevel() {
        Tokens.Token next = tokens.peek(0);
        if (next.kind() != TokenKind.WORD && next.kind() != TokenKind.SYMBOL) {
            return Level.NONE;
        }
        return switch (next.text()) {
            case "or" -> Level.OR;
            case "and" -> Level.AND;
            case "is", "isnull", "notnull" -> Level.IS;
            case "=", "<>", "!=", "<", ">", "<=", ">=" -> Level.COMPARISON;
            case "between", "in", "like", "ilike", "similar" -> Level.PREDICATE;
            case "not" ->
                Arrays.stream(PREDICATES).anyMatch(word -> tokens.isAt(1, word)) ? Level.PREDICATE : Level.NONE;
            case "+", "-" -> Level.SUM;
            case "*", "/", "%" -> Level.PRODUCT;
            case "^" -> Level.POWER;
            case "at" -> tokens.isAt(1, "time") ? Level.ZONE : Level.NONE;
            case "collate" -> Level.COLLATE;
            case "::", "[" -> Level.SUFFIX;
            default -> isOperator() ? Level.OTHER : Level.NONE;
        };
    }

    private boolean isOperator() {
        return tokens.kind() == TokenKind.SYMBOL
                && OPERATOR_CHARACTERS.indexOf(tokens.peek(0).text().charAt(0)) >= 0;
    }

    private Expression infix(Expression left, Level level) {
        String word = tokens.take().text();
        return switch (level) {
            case OR, AND -> {
                List<Expression> terms = new ArrayList<>(List.of(left));
                do {
                    terms.add(tighterThan(level));
                } while (tokens.accept(word));
                yield new Operator(word, terms);
            }
            case IS -> word.equals("is") ? test(left) : negatedIf(word.equals("notnull"), Operator.of("is null", left));
            case PREDICATE ->
                word.equals("not")
                        ? negatedIf(true, predicate(left, tokens.take().text(), true))
                        : predicate(left, word, false);
            case ZONE -> {
                tokens.expect("time", "zone");
                yield Call.of("timezone", List.of(tighterThan(level), left));
            }
            case COLLATE -> {
                List<String> name = new ArrayList<>(tokens.qualifiedName());
                name.remove("pg_catalog");
                yield new Expression.Collate(
                        left, name.stream().map(Database.POSTGRESQL::quote).collect(Collectors.joining(".")));
            }
            case SUFFIX -> word.equals("[") ? subscript(left) : new Expression.Cast(left, TypeParser.read(tokens));
            default -> binary(left, word.equals("!=") ? "<>" : word, level, false);
        };
    }

    /** @param isNegated whether NOT will be put before it, although it was written for each of the right side's values */
    private Expression binary(Expression left, String symbol, Level level, boolean isNegated) {
        if (!tokens.isAny("any", "some", "all")) {
            return Operator.of(symbol, left, tighterThan(level));
        }
        boolean isAll = tokens.take().text().equals("all") != isNegated;
        Expression right = tokens.inParentheses(this::parenthesized);
        return right instanceof Expression.Scalar rows
                ? new Expression.Quantified(left, symbol, isAll, rows)
                : new Special("({0} " + symbol + (isAll ? " ALL" : " ANY") + " ({1}))", List.of(left, right), "");
    }

    private Expression subscript(Expression array) {
        Expression index = expression();
        tokens.expect("]");
        if (tokens.isAt(0, "[")) {
            throw Errors.unsupported("a second subscript");
        }
        String label = array instanceof Expression.Name name
                ? name.parts().get(name.parts().size() - 1)
                : "";
        return new Special("({0})[{1}]", List.of(array, index), label);
    }

    private Expression test(Expression value) {
        boolean isNegated = tokens.accept("not");
        if (tokens.accept("distinct", "from")) {
            return negatedIf(!isNegated, Operator.of("is not distinct from", value, tighterThan(Level.IS)));
        }
        String word = tokens.oneOf("null", "true", "false", "unknown");
        return negatedIf(isNegated, Operator.of(word.equals("unknown") ? "is null" : "is " + word, value));
    }

    private Expression predicate(Expression value, String word, boolean isNegated) {
        if (word.equals("in")) {
            Expression right = tokens.inParentheses(this::parenthesized);
            return right instanceof Expression.Scalar rows
                    ? new Expression.Quantified(value, "=", false, rows)
                    : new Expression.InList(value, elements(value, right));
        }
        if (word.equals("between")) {
            boolean isSymmetric = !tokens.accept("asymmetric") && tokens.accept("symmetric");
            Expression low = tighterThan(Level.PREDICATE);
            tokens.expect("and");
            Expression high = tighterThan(Level.PREDICATE);
            Expression rising = between(value, low, high);
            return isSymmetric ? Operator.of("or", rising, between(value, high, low)) : rising;
        }
        if (word.equals("similar")) {
            tokens.expect("to");
            List<Expression> pattern = new ArrayList<>(List.of(tighterThan(Level.PREDICATE)));
            if (tokens.accept("escape")) {
                pattern.add(tighterThan(Level.PREDICATE));
            }
            return Operator.of("~", value, Call.of("similar_to_escape", pattern));
        }
        Expression like = binary(value, word.equals("like") ? "~~" : "~~*", Level.PREDICATE, isNegated);
        if (like instanceof Operator plain && tokens.accept("escape")) {
            List<Expression> arguments = List.of(plain.operands().get(1), tighterThan(Level.PREDICATE));
            return Operator.of(plain.symbol(), value, Call.of("like_escape", arguments));
        }
        return like;
    }

    /** What stands between IN's parentheses. A list of one row has been read as that row. */
    private static List<Expression> elements(Expression value, Expression inside) {
        return inside instanceof Expression.Tuple list
                        && (!(value instanceof Expression.Tuple)
                                || list.values().get(0) instanceof Expression.Tuple)
                ? list.values()
                : List.of(inside);
    }

    private static Expression between(Expression value, Expression low, Expression high) {
        return Operator.of("and", Operator.of(">=", value, low), Operator.of("<=", value, high));
    }

    private static Expression negatedIf(boolean isNegated, Expression condition) {
        return isNegated ? Operator.of("not", condition) : condition;
    }

    private Expression prefixed() {
        if (tokens.accept("not")) {
            return Operator.of("not", tighterThan(Level.NOT));
        }
        if (!isOperator()) {
            return primary();
        }
        if (tokens.isAny("*", "/", "%", "=", "<", ">", "<=", ">=", "<>", "^")) {
            throw tokens.unexpected();
        }
        String symbol = tokens.take().text();
        Expression operand = tighterThan(symbol.equals("-") || symbol.equals("+") ? Level.SIGN : Level.OTHER);
        if (symbol.equals("-") && operand instanceof Expression.Numeral number) {
            return new Expression.Numeral(
                    number.text().startsWith("-") ? number.text().substring(1) : "-" + number.text());
        }
        return Operator.of(symbol, operand);
    }

    private Expression primary() {
        return switch (tokens.kind()) {
            case NUMBER -> new Expression.Numeral(tokens.take().text());
            case STRING -> new Untyped(tokens.take().text());
            case PARAMETER -> placeholder();
            case WORD -> word();
            case QUOTED_IDENTIFIER -> named();
            default -> tokens.inParentheses(this::parenthesized);
        };
    }

    private Expression placeholder() {
        if (!tokens.peek(0).text().matches("\\$[1-9]\\d{0,4}")) {
            throw tokens.unexpected();
        }
        return new Expression.Placeholder(Integer.parseInt(tokens.take().text().substring(1)) - 1);
    }

    private Expression parenthesized() {
        if (queries.startsQueryAt(0)) {
            return subquery();
        }
        int start = tokens.taken();
        List<Expression> values = list();
        if (values.size() > 1) {
            return new Expression.Tuple(values);
        }
        return values.get(0) instanceof Expression.Scalar first && queries.continuesQuery()
                ? new Expression.Scalar(queries.queryFrom(first.query()), tokens.wordsSince(start))
                : values.get(0);
    }

    private Expression.Scalar subquery() {
        int start = tokens.taken();
        return new Expression.Scalar(queries.query(), tokens.wordsSince(start));
    }

    private Expression word() {
        String word = tokens.peek(0).text();
        boolean isCall = tokens.isAt(1, "(");
        if (tokens.isAny("null", "true", "false")) {
            tokens.take();
            return word.equals("null") ? new Untyped(null) : new Expression.Truth(word.equals("true"));
        }
        if (SESSION_VALUES.contains(word) && !isCall) {
            return new Expression.SessionValue(tokens.take().text());
        }
        if (tokens.accept("case")) {
            return choice();
        }
        if (tokens.accept("array")) {
            return array();
        }
        boolean isLongType = LONG_TYPE_WORDS.stream().anyMatch(second -> tokens.isAt(1, second));
        if (tokens.isName() && (tokens.peek(1).kind() == TokenKind.STRING || isLongType)) {
            return typedLiteral();
        }
        if (!isCall) {
            return named();
        }
        if (!tokens.isAny("cast", "left", "right", "current_schema") && !tokens.isName()) {
            throw tokens.unexpected();
        }
        tokens.take();
        return switch (word) {
            case "exists" -> new Expression.Exists(tokens.inParentheses(this::subquery));
            case "row" -> new Expression.Tuple(tokens.inParentheses(this::list));
            case "cast" -> tokens.inParentheses(this::cast);
            case "extract", "overlay", "position", "substring", "trim" ->
                tokens.inParentheses(() -> calls.worded(word));
            default -> calls.call("", word);
        };
    }

    private Expression cast() {
        Expression value = expression();
        tokens.expect("as");
        return new Expression.Cast(value, TypeParser.read(tokens));
    }

    private Expression typedLiteral() {
        Expression.TypeName type = TypeParser.read(tokens);
        if (tokens.kind() != TokenKind.STRING) {
            throw tokens.unexpected();
        }
        String text = tokens.take().text();
        String fields = type.name().equals("interval") ? TypeParser.fields(tokens) : "";
        if (type.name().equals("bpchar")) {
            type = new Expression.TypeName("bpchar", List.of(), "bpchar", true);
        } else if (!fields.isEmpty() && !fields.contains(" ") && text.matches("[+-]?\\d+")) {
            text += " " + fields;
        } else if (!fields.isEmpty()) {
            type = new Expression.TypeName("interval", List.of(), "interval " + fields, false);
        }
        return new Expression.Cast(new Untyped(text), type);
    }

    private Expression choice() {
        Expression subject = tokens.isAt(0, "when") ? null : expression();
        List<Expression> conditions = new ArrayList<>();
        List<Expression> results = new ArrayList<>();
        do {
            tokens.expect("when");
            conditions.add(expression());
            tokens.expect("then");
            results.add(expression());
        } while (tokens.isAt(0, "when"));
        Expression otherwise = tokens.accept("else") ? expression() : new Untyped(null);
        tokens.expect("end");
        return new Expression.Case(subject, conditions, results, otherwise);
    }

    private Expression array() {
        tokens.refuse("(", "ARRAY of a subquery");
        tokens.expect("[");
        List<Expression> elements = list();
        tokens.expect("]");
        return new Special("ARRAY[" + Template.holes(0, elements.size()) + "]", elements, "array");
    }

    private Expression named() {
        int position = tokens.position();
        List<String> parts = new ArrayList<>(List.of(tokens.name()));
        while (tokens.accept(".")) {
            if (tokens.accept("*")) {
                return new Expression.Star(parts);
            }
            parts.add(tokens.label());
        }
        return tokens.isAt(0, "(") && parts.size() <= 2
                ? calls.call(parts.size() == 1 ? "" : parts.get(0), parts.get(parts.size() - 1))
                : new Expression.Name(parts, position);
    }
}
