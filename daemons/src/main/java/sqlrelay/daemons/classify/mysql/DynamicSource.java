package sqlrelay.daemons.classify.mysql;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.SecondBytes;
import sqlrelay.core.sql.TokenKind;

/** Finds the expression from which PREPARE or EXECUTE IMMEDIATE takes its text. */
final class DynamicSource {
    /** What may stand before a parenthesis. None of these functions changes anything. */
    private static final Set<String> HARMLESS = Words.of("concat concat_ws replace quote if ifnull coalesce nullif elt"
            + " lower upper lcase ucase trim ltrim rtrim left right lpad rpad substr substring substring_index repeat"
            + " reverse space length char hex unhex from_base64 cast convert format date_format now curdate database"
            + " connection_id and or not in case when then else");

    private static final Set<String> UNREPEATABLE = Words.of("select next nextval : := ?");

    private static final Pattern KILL = Pattern.compile(
            "\\s*kill\\s+(\\d|\\?|@|\\(|$|(query|connection|hard|soft|user)\\b)", Pattern.CASE_INSENSITIVE);

    private DynamicSource() {}

    /** Those of all statements in a {@link PlainText}, but for any whose evaluation might have effects; or null. */
    static @Nullable String of(String sql, MyTextRules rules) {
        List<String> sources = new ArrayList<>();
        for (Tokens tokens = new Tokens(sql, rules.lexical(), 0, sql.length()); !tokens.atEnd(); ) {
            String source = ofStatement(sql, tokens.takeStatement());
            if (source != null) {
                sources.add("CONVERT((" + source + "\n) USING utf8mb4)");
            }
        }
        return sources.isEmpty() ? null : "CONCAT_WS(_utf8mb4 X'0a3b', " + String.join(", ", sources) + ")";
    }

    /** Whether a literal could be the start of a KILL that the server puts together. */
    static boolean spellsKill(String sql, MyTextRules rules) {
        for (Tokens tokens = new Tokens(sql, rules.lexical(), 0, sql.length()); !tokens.atEnd(); tokens.advance()) {
            if (tokens.kind() == TokenKind.STRING
                    && KILL.matcher(tokens.string()).lookingAt()) {
                return true;
            }
        }
        return false;
    }

    private static @Nullable String ofStatement(String sql, Tokens tokens) {
        StatementReader.takeTemporarySettings(tokens);
        if (tokens.take("prepare")) {
            tokens.advance();
            return tokens.take("from") ? expression(sql, tokens) : null;
        }
        return tokens.take("execute", "immediate") ? expression(sql, tokens) : null;
    }

    private static @Nullable String expression(String sql, Tokens tokens) {
        int from = tokens.start();
        int depth = 0;
        boolean qualified = false;
        while (!tokens.atEnd() && (depth > 0 || !tokens.is("using"))) {
            if (tokens.take("@")) {
                tokens.takeVariable();
                continue;
            }
            boolean calls = tokens.isIdentifier() && tokens.peek().equals("(");
            depth += tokens.nesting();
            if (depth < 0
                    || UNREPEATABLE.contains(tokens.word())
                    || (calls && (qualified || !HARMLESS.contains(tokens.word())))) {
                return null;
            }
            qualified = tokens.is(".");
            tokens.advance();
        }
        return tokens.start() == from ? null : SecondBytes.unmask(sql.substring(from, tokens.start()));
    }
}
