package sqlrelay.daemons.classify.postgres;

import java.util.Set;

/** Finds the SQL statements and expressions in PL/pgSQL. Every branch counts, so its blocks need not be matched. */
final class PlpgsqlReader {
    private static final Set<String> AFTER_VARIABLE = Set.of(":", "=", "[", ".");

    private final Tokens tokens;
    private final Context context;
    private boolean declaring;

    private PlpgsqlReader(Tokens tokens, Context context) {
        this.tokens = tokens;
        this.context = context;
    }

    static void read(Tokens tokens, Context context) {
        PlpgsqlReader reader = new PlpgsqlReader(tokens, context.at(Context.Place.PLPGSQL));
        while (!tokens.atEnd()) {
            reader.readNext();
        }
    }

    private void readNext() {
        if (tokens.takeAny("<<", "#")) { // A label, or an option such as #variable_conflict.
            tokens.advance();
            tokens.advance();
        } else if (tokens.is("declare") || tokens.is("begin")) {
            declaring = tokens.is("declare");
            tokens.advance();
        } else if (tokens.take(";")) {
            return;
        } else if (declaring || (tokens.isIdentifier() && AFTER_VARIABLE.contains(tokens.peek()))) {
            QueryScanner.scan(takeThrough(";"), context);
        } else {
            readStatement();
        }
    }

    private void readStatement() {
        switch (tokens.word()) {
            case "else", "loop", "exception" -> tokens.advance();
            case "if", "elsif", "elseif", "when", "case" -> readExpression("then");
            case "while", "foreach" -> readExpression("loop");
            case "perform", "raise", "assert", "get", "exit", "continue", "null", "end", "close" -> readExpression(";");
            case "fetch", "move" -> {
                context.code().unproven = true;
                QueryScanner.scanLoosely(takeThrough(";"), context);
            }
            case "for" -> {
                takeThrough("in");
                readQuery(takeThrough("loop"));
            }
            case "open" -> {
                Tokens statement = takeThrough(";");
                context.code().unproven = true;
                QueryScanner.scanLoosely(statement.takeUntil("for"), context);
                readQuery(statement.ahead());
            }
            case "return" -> {
                if (tokens.take("return", "query")) {
                    readQuery(takeThrough(";"));
                } else {
                    readExpression(";");
                }
            }
            default -> readQuery(takeThrough(";"));
        }
    }

    private void readExpression(String end) {
        tokens.advance();
        QueryScanner.scan(takeThrough(end), context);
    }

    private void readQuery(Tokens statement) {
        if (statement.take("execute")) {
            QueryScanner.scan(statement.copy(), context);
            DynamicSql.read(statement.takeUntil("into", "using"), context);
        } else {
            StatementReader.read(statement, context);
        }
    }

    private Tokens takeThrough(String end) {
        Tokens passed = tokens.takeUntil(end, ";");
        tokens.advance();
        return passed;
    }
}
