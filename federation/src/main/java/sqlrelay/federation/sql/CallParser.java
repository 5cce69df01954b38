package sqlrelay.federation.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import sqlrelay.federation.sql.Expression.Call;
import sqlrelay.federation.sql.Expression.SortKey;
import sqlrelay.federation.sql.Expression.Untyped;
import sqlrelay.federation.sql.Expression.Window;
import sqlrelay.federation.sql.ExpressionParser.Level;

/** Reads what follows a function's name: its arguments, and their order, filter and window. */
final class CallParser {
    private final Tokens tokens;
    private final ExpressionParser expressions;

    CallParser(Tokens tokens, ExpressionParser expressions) {
        this.tokens = tokens;
        this.expressions = expressions;
    }

    List<SortKey> orderBy() {
        return tokens.accept("order", "by") ? tokens.list(this::sortKey) : List.of();
    }

    private SortKey sortKey() {
        Expression value = expressions.expression();
        tokens.refuse("using", "ORDER BY with USING");
        boolean isDescending = !tokens.accept("asc") && tokens.accept("desc");
        boolean nullsFirst =
                tokens.accept("nulls") ? tokens.oneOf("first", "last").equals("first") : isDescending;
        return new SortKey(value, isDescending, nullsFirst);
    }

    /** The functions that have words between their arguments. */
    Expression worded(String function) {
        List<Expression> arguments = new ArrayList<>();
        String name = function;
        switch (function) {
            case "extract" -> {
                arguments.add(new Untyped(tokens.take().text()));
                tokens.expect("from");
                arguments.add(expressions.expression());
            }
            case "position" -> {
                arguments.add(expressions.tighterThan(Level.PREDICATE));
                tokens.expect("in");
                arguments.add(0, expressions.expression());
            }
            case "trim" -> {
                name = tokens.accept("leading") ? "ltrim" : tokens.accept("trailing") ? "rtrim" : "btrim";
                tokens.accept("both");
                arguments.addAll(tokens.isAt(0, "from") ? List.of() : expressions.list());
                arguments.addAll(0, tokens.accept("from") ? expressions.list() : List.of());
            }
            default -> {
                arguments.addAll(expressions.list());
                arguments.addAll(tokens.accept("placing") ? List.of(expressions.expression()) : List.of());
                if (tokens.isAny("from", "for")) {
                    arguments.add(tokens.accept("from") ? expressions.expression() : new Expression.Numeral("1"));
                    arguments.addAll(tokens.accept("for") ? List.of(expressions.expression()) : List.of());
                }
            }
        }
        return Call.of(name, arguments);
    }

    /** A call whose name has been read. */
    Call call(String schema, String name) {
        tokens.expect("(");
        boolean isDistinct = !tokens.accept("all") && tokens.accept("distinct");
        List<Expression> arguments = tokens.accept("*") || tokens.isAt(0, ")") ? List.of() : expressions.list();
        List<SortKey> order = orderBy();
        tokens.expect(")");
        boolean isWithinGroup = tokens.accept("within", "group");
        if (isWithinGroup) {
            order = tokens.inParentheses(this::orderBy);
        }
        Expression filter = null;
        if (tokens.accept("filter", "(", "where")) {
            filter = expressions.expression();
            tokens.expect(")");
        }
        Window over = null;
        if (tokens.accept("over")) {
            over = tokens.isName() ? new Window(tokens.name(), List.of(), List.of(), "", List.of()) : window();
        }
        return new Call(
                schema, name, arguments, new Expression.Clauses(isDistinct, order, isWithinGroup, filter, over));
    }

    Window window() {
        tokens.expect("(");
        String base = tokens.isName() && !tokens.isAny("partition", "rows", "range", "groups") ? tokens.name() : "";
        List<Expression> partition = tokens.accept("partition", "by") ? expressions.list() : List.of();
        List<SortKey> order = orderBy();
        List<Expression> offsets = new ArrayList<>();
        String frame = tokens.isAt(0, ")") ? "" : frame(offsets);
        tokens.expect(")");
        return new Window(base, partition, order, frame.toUpperCase(Locale.ROOT), offsets);
    }

    private String frame(List<Expression> offsets) {
        String frame = tokens.oneOf("rows", "range", "groups") + " between ";
        if (tokens.accept("between")) {
            frame += bound(offsets);
            tokens.expect("and");
            frame += " and " + bound(offsets);
        } else {
            frame += bound(offsets) + " and current row";
        }
        if (!tokens.accept("exclude") || tokens.accept("no", "others")) {
            return frame;
        }
        return frame + " exclude " + (tokens.accept("current", "row") ? "current row" : tokens.oneOf("group", "ties"));
    }

    private String bound(List<Expression> offsets) {
        if (tokens.accept("current", "row")) {
            return "current row";
        }
        String distance = "unbounded";
        if (!tokens.accept(distance)) {
            distance = "{" + offsets.size() + "}";
            offsets.add(expressions.tighterThan(Level.AND));
        }
        return distance + " " + tokens.oneOf("preceding", "following");
    }
}
