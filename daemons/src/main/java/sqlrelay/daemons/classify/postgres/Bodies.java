package sqlrelay.daemons.classify.postgres;

import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.classify.TokenCursor;

/** Reads code that is held in a string: a routine's body, a DO block or dynamic SQL. */
final class Bodies {
    private static final int MAX_DEPTH = 5;

    private Bodies() {}

    static boolean isReadable(String language) {
        return language.equals("sql") || language.equals("plpgsql");
    }

    /** Reads the quoted body, if any, of a DO or a CREATE FUNCTION, from after its first word or its name. */
    static void readRoutine(Tokens tokens, String defaultLanguage, Context context) {
        String language = defaultLanguage;
        String body = null;
        boolean bodyMayFollow = true;
        context.code().dependsOnLiterals = true;
        while (!tokens.atEnd() && !tokens.is("return") && !tokens.take("begin", "atomic")) {
            if (tokens.is("(")) {
                tokens.takeGroup();
                bodyMayFollow = false;
                continue;
            }
            if (tokens.take("language")) {
                language = tokens.kind() == TokenKind.STRING ? Unquote.lowerCase(tokens.string()) : tokens.identifier();
            } else if (bodyMayFollow && tokens.kind() == TokenKind.STRING) {
                body = tokens.string();
            } else if (bodyMayFollow && tokens.is(DynamicSql.VALUE)) {
                context.code().opaque("a computed body");
            } else {
                bodyMayFollow = tokens.is("as");
            }
            tokens.advance();
        }
        if (body != null) {
            read(language, body, context);
        }
    }

    static void read(String language, String body, Context outer) {
        if (!isReadable(language)) {
            outer.code().opaque("code in the language " + language);
            return;
        }
        if (outer.depth() >= MAX_DEPTH) {
            outer.code().opaque("code inside more than " + MAX_DEPTH + " levels of quotes");
            return;
        }
        Context context = new Context(outer.code(), Context.Place.BODY, outer.depth() + 1);
        read(language, body, LexicalRules.POSTGRESQL, context);
        // A body is lexed when it runs, under the session's or the routine's standard_conforming_strings.
        LexicalRules escaping = LexicalRules.postgresql(false);
        if (body.contains("\\'") && TokenCursor.isWhole(body, escaping)) {
            read(language, body, escaping, context);
        }
    }

    private static void read(String language, String body, LexicalRules rules, Context context) {
        if (language.equals("plpgsql")) {
            PlpgsqlReader.read(new Tokens(body, rules), context);
            return;
        }
        for (StatementSplitter.Statement statement : StatementSplitter.split(body, rules)) {
            StatementReader.read(new Tokens(body, rules, statement), context);
        }
    }
}
