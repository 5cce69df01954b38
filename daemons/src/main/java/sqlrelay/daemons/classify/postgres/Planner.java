package sqlrelay.daemons.classify.postgres;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.classify.Effect;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.Literal;
import sqlrelay.daemons.classify.Shape;
import sqlrelay.daemons.classify.postgres.Phrase.Token;
import sqlrelay.daemons.classify.postgres.Scope.Source;

/** Decides whether one kept plan can serve a text for all its values. Whatever it doesn't recognise gets none. */
final class Planner {
    private static final Set<String> OTHER_QUERIES = Keywords.words("select table with union intersect except");
    private static final Set<String> AFTER_WHERE = Keywords.words("group having window order limit offset fetch");
    private static final Set<String> JOINS = Keywords.words(", join inner left right full cross natural");
    /** A constant of such a type keeps the id that its name had when it was parsed. */
    private static final Set<String> OBJECT_TYPES = Keywords.words("""
            aclitem regclass regcollation regconfig regdictionary regnamespace regoper regoperator regproc regprocedure
            regrole regtype""");

    private static final Set<String> BEFORE_COUNT = Keywords.words("limit offset first next");

    /** Strings that could be dates, times, money or arrays, whose value the clock or a setting fixes at parse time. */
    private static final Pattern READ_WHEN_PARSED = Pattern.compile("(?i)[\\d\\\\]|now|today|tomorrow|yesterday|null");

    private final Scope scope;
    private final PlanText text;
    private final Conditions conditions;

    private Planner(PgCatalog catalog, PlanText text) {
        this.scope = new Scope(catalog);
        this.text = text;
        this.conditions = new Conditions(scope, text, true);
    }

    static @Nullable PlanText plan(String sql, TextRules rules, Shape shape, Analysis analysis, PgCatalog catalog) {
        Facts facts = analysis.facts();
        if (facts.verb() != Facts.Verb.DATA
                || !Set.of(Effect.DRAWS_SEQUENCES).containsAll(facts.effects())
                || analysis.foldsUserCode()
                || shape.isIrregular()
                || !rules.standardStrings()) {
            return null;
        }
        Phrase statement = Phrase.of(new Tokens(sql, rules.lexical()), shape);
        if (statement == null || !isSimple(statement)) {
            return null;
        }
        boolean lifted = statement.tokens().stream().noneMatch(token -> token.kind() == TokenKind.PARAMETER);
        PlanText text = new PlanText(sql, statement, lifted);
        boolean reusable = statement.is("select")
                ? facts.provenRead() && new Planner(catalog, text).readSelect(statement, rules)
                : lifted && new WritePlanner(catalog, text).read(statement);
        return reusable ? text : null;
    }

    /** One query, with no name that the server would cut short with a notice, and no number run into a word. */
    private static boolean isSimple(Phrase statement) {
        for (int i = 0; i < statement.size(); i++) {
            Token token = statement.get(i);
            Token before = statement.get(i - 1);
            if ((i > 0 && OTHER_QUERIES.contains(token.word()) && !before.word().equals("."))
                    || OBJECT_TYPES.contains(token.name())
                    || (!token.name().isEmpty() && token.end() - token.start() > Tokens.NAME_LENGTH + 2)
                    || (token.kind() == TokenKind.WORD && token.word().length() > Tokens.NAME_LENGTH)
                    || (token.kind() == TokenKind.WORD && isNumeral(before) && before.end() == token.start())) {
                return false;
            }
        }
        return true;
    }

    private static boolean isNumeral(Token token) {
        return token.kind() == TokenKind.NUMBER || token.kind() == TokenKind.PARAMETER;
    }

    private boolean readSelect(Phrase statement, TextRules rules) {
        Phrase rest = statement.copy();
        rest.takeUntil("from"::equals);
        if (rest.take("from")) {
            if (!readTables(rest.takeUntil(word -> word.equals("where") || AFTER_WHERE.contains(word)))
                    || !rest.take("where")
                    || !conditions.readWhere(rest.takeUntil(AFTER_WHERE::contains))
                    || !scope.reachesEveryTableByKey()
                    || !placeholdersKeepTheirTypes(statement)) {
                return false;
            }
        }
        return text.stayingTokens().stream().allMatch(literal -> keepsItsValue(literal, rules));
    }

    private boolean readTables(Phrase list) {
        boolean outer = false;
        while (true) {
            Source source = scope.takeTable(list);
            if (source == null) {
                return false;
            }
            if (list.take("on") && !conditions.readOn(list.takeUntil(JOINS::contains), outer ? source : null)) {
                return false;
            }
            if (list.isEmpty()) {
                return true;
            }
            outer = list.take("left");
            list.take(outer ? "outer" : "inner");
            if (!list.take("join") && !list.take(",")) {
                return false;
            }
        }
    }

    /** A placeholder elsewhere could take its type from a column, and would keep it when the column's changes. */
    private boolean placeholdersKeepTheirTypes(Phrase statement) {
        List<Token> tokens = statement.tokens();
        return tokens.stream()
                .filter(token -> token.kind() == TokenKind.PARAMETER)
                .allMatch(token -> conditions.isCompared(token)
                        || statement.get(token.index() + 1).word().equals("::")
                        || isRowCount(statement, token.index()));
    }

    private static boolean isRowCount(Phrase statement, int index) {
        return BEFORE_COUNT.contains(statement.get(index - 1).word())
                && statement.get(index + 1).kind() != TokenKind.SYMBOL;
    }

    private boolean keepsItsValue(Token literal, TextRules rules) {
        String written = text.textOf(literal);
        return literal.kind() == TokenKind.NUMBER
                || (literal.literal() == Literal.STRING
                        && !READ_WHEN_PARSED.matcher(written).find()
                        && written.indexOf('\n') < 0
                        && written.indexOf('\r') < 0
                        && (rules.isUtf8() || Utf8View.isAscii(written)));
    }
}
