package sqlrelay.daemons.classify.postgres;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.classify.Effect;

/**
 * Finds the relations, functions, operators and types in queries and expressions, in one pass without recursion. It
 * knows only as much grammar as tells a table's name from a column's.
 */
final class QueryScanner {
    private static final Set<String> END_FROM_LIST =
            Keywords.words("where group having window order limit offset fetch union intersect except returning do ;");
    private static final Set<String> FROM_AS_COMMA = Keywords.words("extract substring trim overlay");
    private static final Set<String> ROW_LOCKS = Keywords.words("update share no key");
    private static final Set<String> AFTER_ROW_LOCK = Keywords.words("of nowait skip");
    private static final List<String> EQUALS = List.of("=");
    private static final Map<String, List<String>> SPELLED_OPERATORS = Map.of(
            "like",
            List.of("~~", "!~~"),
            "ilike",
            List.of("~~*", "!~~*"),
            "similar",
            List.of("~", "!~"),
            "in",
            List.of("=", "<>"),
            "between",
            List.of("<", "<=", ">", ">="),
            "case",
            EQUALS,
            "nullif",
            EQUALS,
            "distinct",
            EQUALS,
            "using",
            EQUALS,
            "natural",
            EQUALS);

    private enum Clause {
        OTHER,
        FROM_LIST,
        /** After the table that a statement writes. */
        TARGET,
        WITH_LIST,
        /** In the arguments of a function that separates them by FROM. */
        KEYWORD_ARGUMENTS
    }

    private final Tokens tokens;
    private final Context context;
    private final Code code;
    private final Deque<Clause> outerClauses = new ArrayDeque<>();
    private final Set<Name> sources = new HashSet<>();
    private final Set<Name> queryNames = new HashSet<>();
    private Clause clause = Clause.OTHER;
    private boolean certain;
    private boolean expectsRelation;
    private boolean expectsAlias;
    private String previous = "";
    private String beforePrevious = "";
    private @Nullable Name target;

    private QueryScanner(Tokens tokens, Context context, boolean certain) {
        this.tokens = tokens;
        this.context = context;
        this.code = context.code();
        this.certain = certain;
    }

    static void scan(Tokens tokens, Context context) {
        new QueryScanner(tokens, context, true).run();
    }

    /** For DDL and the like, where a name before a parenthesis need not be a function, until a query begins. */
    static void scanLoosely(Tokens tokens, Context context) {
        new QueryScanner(tokens, context, false).run();
    }

    private void run() {
        code.link(Use.EVALUATE, 0);
        while (!tokens.atEnd()) {
            String word = tokens.word();
            boolean relationHere = expectsRelation;
            boolean aliasHere = expectsAlias;
            expectsRelation = false;
            expectsAlias = false;
            code.unrepeatable |= !Repeatable.isWord(word);
            if (tokens.isOperator()) {
                code.mention(Use.APPLY, Name.bare(word.equals("!=") ? "<>" : word), false);
            }
            for (String operator : SPELLED_OPERATORS.getOrDefault(word, List.of())) {
                code.mention(Use.APPLY, Name.bare(operator), false);
            }
            if ((relationHere || !readWrite(word)) && !readName(word, relationHere, aliasHere)) {
                tokens.advance();
                onSyntax(word, relationHere);
            }
            beforePrevious = previous;
            previous = word;
        }
        for (Name source : sources) {
            code.mention(Use.READ, source, certain && !queryNames.contains(source));
        }
    }

    /** Reacts to the keyword or symbol that was just passed. */
    private void onSyntax(String word, boolean relationHere) {
        switch (word) {
            case "(", "[" -> {
                outerClauses.push(clause);
                expectsRelation = relationHere;
                clause = relationHere
                        ? Clause.FROM_LIST
                        : FROM_AS_COMMA.contains(previous) ? Clause.KEYWORD_ARGUMENTS : Clause.OTHER;
            }
            case ")", "]" -> {
                clause = outerClauses.isEmpty() ? Clause.OTHER : outerClauses.pop();
                expectsAlias = clause == Clause.FROM_LIST;
            }
            case "," -> {
                expectsRelation = clause == Clause.FROM_LIST;
                if (clause == Clause.WITH_LIST) {
                    takeQueryName();
                }
            }
            case "." -> {
                if (tokens.isIdentifier() && !tokens.peek().equals("(")) { // Not PL/pgSQL's 1..f().
                    code.unrepeatable |= tokens.is("age"); // After a parenthesis, this may be age(timestamp).
                    code.mention(Use.FIELD, Name.bare(tokens.takeIdentifier()), false);
                }
            }
            case "select" -> {
                certain = true;
                clause = Clause.OTHER;
            }
            case "from" -> {
                boolean comparison =
                        previous.equals("distinct") && (beforePrevious.equals("is") || beforePrevious.equals("not"));
                if (!comparison && clause != Clause.KEYWORD_ARGUMENTS) {
                    startFromList();
                }
            }
            case "join" -> startFromList();
            case "using" -> {
                if (clause == Clause.TARGET) {
                    startFromList();
                }
            }
            case "table" -> {
                clause = Clause.OTHER;
                expectsRelation = !tokens.is("(");
            }
            case "only", "lateral" -> expectsRelation = relationHere;
            case "as", "::" -> expectsAlias = true;
            case "with" -> onWith();
            case "into" -> onSelectInto();
            case "for" -> {
                if (ROW_LOCKS.contains(tokens.word())) {
                    code.unproven = true;
                    clause = Clause.OTHER;
                }
            }
            case "default" -> useTarget(Use.DEFAULTS);
            default -> clause = END_FROM_LIST.contains(word) ? Clause.OTHER : clause;
        }
    }

    private void startFromList() {
        clause = Clause.FROM_LIST;
        expectsRelation = true;
    }

    private void onWith() {
        if (tokens.is("ordinality") && previous.equals(")")) {
            tokens.advance();
            expectsAlias = true;
            return;
        }
        boolean recursive = tokens.is("recursive") && tokens.ahead().isName() && tokens.take("recursive");
        if (recursive
                || (tokens.isName()
                        && (tokens.peek().equals("as") || tokens.peek().equals("(")))) {
            clause = Clause.WITH_LIST;
            takeQueryName();
        }
    }

    private void takeQueryName() {
        if (tokens.isName()) {
            queryNames.add(Name.bare(tokens.takeIdentifier()));
        }
    }

    private void onSelectInto() {
        clause = Clause.OTHER;
        if (context.place() != Context.Place.PLPGSQL) {
            Definitions.addCreation(Definitions.takeTemporary(tokens) || tokens.is("pg_temp"), code);
            tokens.take("unlogged");
            tokens.take("table");
        }
    }

    /** These words are not reserved, so what follows tells whether they start a write. */
    private boolean readWrite(String word) {
        return switch (word) {
            case "insert" -> tokens.take("insert", "into") && takeTarget(Use.INSERT);
            case "delete" -> tokens.take("delete", "from") && takeTarget(Use.DELETE);
            case "merge" -> tokens.take("merge", "into") && takeTarget(Use.INSERT, Use.UPDATE, Use.DELETE);
            case "update" -> readUpdate();
            default -> false;
        };
    }

    private boolean readUpdate() {
        if ((previous.equals("do") || previous.equals("then")) && tokens.take("update", "set")) {
            useTarget(Use.UPDATE);
            clause = Clause.OTHER;
            return true;
        }
        Tokens next = tokens.ahead();
        boolean locks = (previous.equals("for") || previous.equals("key")) && AFTER_ROW_LOCK.contains(next.word());
        if (locks || previous.equals("on") || !(next.isName() || next.is("only"))) {
            return false;
        }
        tokens.advance();
        return takeTarget(Use.UPDATE);
    }

    private boolean takeTarget(Use... uses) {
        code.unproven = true;
        clause = Clause.TARGET;
        tokens.take("only");
        target = (tokens.is("(") ? tokens.takeGroup() : tokens).takeName();
        for (Use use : uses) {
            useTarget(use);
        }
        return true;
    }

    private void useTarget(Use use) {
        if (target != null) {
            code.mention(use, target, certain);
        }
    }

    private boolean readName(String word, boolean relationHere, boolean aliasHere) {
        if (!tokens.isIdentifier() || Keywords.RESERVED.contains(word) || word.equals("join")) {
            return false;
        }
        List<String> path = tokens.takePath();
        Name name = Tokens.nameOf(path);
        code.unrepeatable |= !Repeatable.isWord(name.name());
        if (path.size() == 1 && readContextualKeyword(word, relationHere)) {
            return true;
        }
        if (tokens.is("(")) {
            boolean syntax =
                    path.size() == 1 && (Keywords.SYNTAX.contains(word) || Keywords.FUNCTION_ONLY.contains(word));
            call(name, certain && !syntax && !aliasHere);
        } else if (relationHere) {
            read(name);
            return true;
        } else {
            path.stream().skip(1).forEach(field -> code.mention(Use.FIELD, Name.bare(field), false));
        }
        // Any name may be a type, but a computed one is taken for every domain only where a type is likely.
        if (!name.name().equals(Name.ANY) || aliasHere) {
            code.mention(Use.COERCE, name, false);
        }
        if (tokens.is("%") && path.size() > 1) {
            code.mention(Use.COERCE, Name.bare(name.schema()), false); // PL/pgSQL's table.column%TYPE
        }
        return true;
    }

    private boolean readContextualKeyword(String word, boolean relationHere) {
        if (word.equals("values") && tokens.is("(")) {
            clause = Clause.OTHER;
            return true;
        }
        if (word.equals("execute") && previous.equals("for") && tokens.isName()) {
            code.opaque("a cursor over a prepared statement");
        }
        return word.equals("rows") && relationHere && tokens.take("from");
    }

    private void read(Name relation) {
        sources.add(relation);
        code.unrepeatable |= relation.name().equals(Name.ANY);
        expectsAlias = true;
        if (relation.mayBeBuiltIn() && relation.name().equals("pg_prepared_statements")) {
            code.add(Effect.LISTS_STATEMENTS);
        }
    }

    private void call(Name function, boolean isCall) {
        if (function.name().equals(Name.ANY)) {
            if (isCall) {
                code.opaque("a call of a computed name");
            }
            return;
        }
        code.mention(Use.CALL, function, isCall);
        if (function.mayBeBuiltIn()) {
            BuiltIns.call(function.name(), this::argument, context);
        }
    }

    private Argument argument(int index) {
        code.dependsOnLiterals = true;
        return Argument.of(tokens, index);
    }
}
