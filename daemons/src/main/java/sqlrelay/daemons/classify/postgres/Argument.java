package sqlrelay.daemons.classify.postgres;

import java.util.Set;
import sqlrelay.core.sql.TokenKind;

/**
 * What is known of a function's argument before it runs.
 *
 * @param number the placeholder's number, or the object's id
 */
record Argument(Kind kind, String text, long number) {
    static final Argument UNKNOWN = new Argument(Kind.UNKNOWN, "", 0);

    /** Keeps nested calls from being read over and over; an argument further on is unknown. */
    private static final int LOOKAHEAD = 256;

    private static final int PLACEHOLDER_DIGITS = 5;
    private static final Set<String> LOSSLESS_CASTS = Set.of("text", "varchar", "regclass", "bool", "boolean");

    enum Kind {
        CONSTANT,
        OBJECT,
        PLACEHOLDER,
        UNKNOWN
    }

    static Argument constant(String text) {
        return new Argument(Kind.CONSTANT, text, 0);
    }

    /** The argument at an index, from 0, of the call whose opening parenthesis the cursor is on. */
    static Argument of(Tokens call, int index) {
        Tokens tokens = call.ahead();
        int commas = 0;
        int depth = 0;
        for (int passed = 0; commas < index; passed++) {
            depth += tokens.nesting();
            if (passed == LOOKAHEAD || depth < 0) {
                return UNKNOWN;
            }
            commas += depth == 0 && tokens.is(",") ? 1 : 0;
            tokens.advance();
        }
        if (index == 0 && tokens.take("name", ",")) {
            return namedByFilter(tokens);
        }
        boolean cast = tokens.take("cast", "(");
        Argument value = simple(tokens);
        tokens.advance();
        if (cast && !(tokens.take("as") && takeLosslessType(tokens) && tokens.take(")"))) {
            return UNKNOWN;
        }
        while (tokens.take("::")) {
            if (!takeLosslessType(tokens)) {
                return UNKNOWN;
            }
        }
        return tokens.is(",") || tokens.is(")") ? value : UNKNOWN;
    }

    private static Argument simple(Tokens tokens) {
        if (tokens.kind() == TokenKind.STRING) {
            return constant(tokens.string());
        }
        if (tokens.kind() == TokenKind.PARAMETER && tokens.text().matches("\\$\\d{1," + PLACEHOLDER_DIGITS + "}")) {
            return new Argument(
                    Kind.PLACEHOLDER, "", Long.parseLong(tokens.text().substring(1)));
        }
        return tokens.is("true") || tokens.is("false") ? constant(tokens.word()) : UNKNOWN;
    }

    private static boolean takeLosslessType(Tokens tokens) {
        return LOSSLESS_CASTS.contains(tokens.takeName().name());
    }

    /** pg_dump sets what may not exist so: {@code set_config(name, 'v', false) FROM pg_settings WHERE name = 'x'}. */
    private static Argument namedByFilter(Tokens tokens) {
        tokens.advance();
        if (!tokens.take(",", "false", ")", "from")) {
            return UNKNOWN;
        }
        tokens.take("pg_catalog", ".");
        boolean filtered = tokens.take("pg_settings", "where", "name", "=") && tokens.kind() == TokenKind.STRING;
        return filtered && tokens.ahead().atEnd() ? constant(tokens.string()) : UNKNOWN;
    }
}
