package sqlrelay.daemons.classify.mysql;

import java.util.List;
import java.util.Set;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.Facts.Verb;
import sqlrelay.daemons.session.Recall;

/**
 * Reads a text or a body. Every branch counts, so blocks need no structure: it cuts at each semicolon, and takes the
 * words of control off the front of each piece.
 */
final class BlockReader {
    private static final Set<String> STORED_CODE = Words.of("function procedure trigger event package view");
    private static final List<String> LEXICAL_SETTINGS = List.of("sql_mode", "character_set_client");

    private final Code code;
    private final MyTextRules rules;
    private final StatementReader statements;
    private Verb verb = Verb.EMPTY;

    /** @param dynamic whether the text is the value of a literal */
    BlockReader(Code code, MyCatalog catalog, MyTextRules rules, boolean dynamic) {
        this.code = code;
        this.rules = rules;
        this.statements = new StatementReader(code, catalog, rules, dynamic);
    }

    /** Reads a client's {@link PlainText}. */
    Verb read(String sql) {
        boolean codeChanged = false;
        boolean rulesChanged = false;
        for (StatementSplitter.Statement statement : StatementSplitter.split(sql, rules.lexical())) {
            Tokens tokens = new Tokens(sql, rules.lexical(), statement.start(), statement.end());
            if (!rulesChanged && LEXICAL_SETTINGS.stream().anyMatch(code.settings::contains)) {
                rulesChanged = true;
                String rest = sql.substring(statement.start());
                code.dependsOnLiterals = true;
                if (rest.contains("\\") || rest.contains("\"") || (!rules.isUtf8() && !Utf8View.isAscii(rest))) {
                    code.opaque("text after a change of sql_mode or the character set in the same query");
                }
            }
            if (definesCode(tokens.copy())) {
                count(statements.read(tokens));
                codeChanged = true;
                if (statement.inBody()) {
                    code.opaque("a definition of code whose end can't be found"); // Statements may follow it.
                }
                continue;
            }
            readPieces(tokens);
            if (codeChanged && !code.mentions.stream().allMatch(code::mayBeMissing)) {
                code.opaque("a statement after a definition of code in the same query");
            }
        }
        return verb;
    }

    void readBody(String sql, List<String> parameters) {
        statements.localVariables.addAll(parameters);
        code.spellsKill |= DynamicSource.spellsKill(sql, rules);
        readPieces(new Tokens(sql, rules.lexical(), 0, sql.length()));
    }

    private static boolean definesCode(Tokens tokens) {
        if (!tokens.takeAny("create", "alter")) {
            return false;
        }
        while (!tokens.atEnd() && !tokens.is("table") && !tokens.is("index") && !tokens.is("(")) {
            if (STORED_CODE.contains(tokens.word())) {
                return true;
            }
            tokens.advance();
        }
        return false;
    }

    private void readPieces(Tokens tokens) {
        while (!tokens.atEnd()) {
            Tokens piece = tokens.takeStatement();
            boolean controlled = false;
            while (takeControl(piece)) {
                controlled = true;
                if (code.count != Facts.Count.KEPT) { // A cursor, or a query in a condition.
                    code.inheritance.replace(Recall.FOUND_ROWS);
                }
            }
            if (controlled) {
                count(Verb.OTHER);
            }
            if (!piece.atEnd()) {
                count(statements.read(piece));
            }
        }
    }

    private void count(Verb found) {
        verb = verb == Verb.EMPTY ? found : Verb.SEVERAL;
    }

    private boolean takeControl(Tokens tokens) {
        if (tokens.isIdentifier() && tokens.peek().equals(":")) {
            tokens.advance();
            return tokens.take(":");
        }
        switch (tokens.word()) {
            case "begin" -> {
                if (rules.isOracle()) {
                    code.opaque("a block in sql_mode ORACLE");
                }
                boolean opens = code.isStored()
                        || !(tokens.ahead().atEnd() || tokens.peek().equals("work"));
                return tokens.take("begin", "not", "atomic") || (opens && tokens.take("begin"));
            }
            case "else", "loop", "repeat" -> tokens.advance();
            case "if", "elseif", "when" -> scanUpTo("then", tokens);
            case "case" -> {
                tokens.advance();
                statements.scan(takeExpression(tokens, "when"));
            }
            case "while" -> scanUpTo("do", tokens);
            case "for" -> {
                statements.localVariables.add(Name.fold(tokens.ahead().identifier()));
                scanUpTo("do", tokens);
            }
            case "until", "return", "signal", "resignal" -> scanUpTo(";", tokens);
            case "open", "fetch", "close", "leave", "iterate", "end" -> {
                tokens.takeUntil("(");
                statements.scan(tokens);
            }
            case "declare" -> readDeclaration(tokens);
            default -> {
                return false;
            }
        }
        return true;
    }

    private void scanUpTo(String stop, Tokens tokens) {
        tokens.advance();
        statements.scan(takeExpression(tokens, stop));
        tokens.advance();
    }

    /** A CASE expression has WHEN and THEN of its own. */
    private static Tokens takeExpression(Tokens tokens, String stop) {
        int from = tokens.start();
        int cases = 0;
        while (true) {
            tokens.takeUntil(stop, "case", "end");
            if (tokens.atEnd() || (cases == 0 && tokens.is(stop))) {
                return tokens.since(from);
            }
            cases = Math.max(0, cases + (tokens.is("case") ? 1 : tokens.is("end") ? -1 : 0));
            tokens.advance();
        }
    }

    private void readDeclaration(Tokens tokens) {
        if (rules.isOracle()) {
            code.opaque("a block in sql_mode ORACLE");
        }
        do {
            tokens.advance();
            statements.localVariables.add(Name.fold(tokens.takeIdentifier()));
        } while (tokens.is(","));
        if (!tokens.take("handler", "for")) {
            code.unrepeatable |= tokens.is("time") || tokens.is("type") || tokens.is("row"); // See Words.TIME_CALLS.
            tokens.takeUntil("default", "for");
            scanUpTo(";", tokens);
            return;
        }
        statements.onHandler();
        do {
            tokens.take("not");
            if (tokens.take("sqlstate")) {
                tokens.take("value");
            }
            tokens.advance();
        } while (tokens.take(","));
    }
}
