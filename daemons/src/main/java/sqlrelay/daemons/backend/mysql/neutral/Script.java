package sqlrelay.daemons.backend.mysql.neutral;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.core.Column;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.classify.mysql.PlainText;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.mywire.MyColumn;

/** A request's text, split into statements. One that is run again and again is read only once. */
final class Script {
    /** JDBC's form of a call, which MySQL's drivers undo themselves. */
    private static final Pattern CALL_ESCAPE = Pattern.compile("(?is)\\{\\s*(\\?\\s*=\\s*)?call\\b(.*)}");

    /** @param returnsValue whether it was written as a function's call, <code>{? = call ...}</code> */
    record Step(SqlText sql, boolean returnsValue) {}

    private final String text;

    /** The text with blanks in the versioned comments that the server skips. */
    private final String heeded;

    private final boolean skipsNothing;
    private final List<StatementSplitter.Statement> statements;
    private final LexicalRules rules;
    private final String version;
    private final Step first;
    private List<MyColumn> lastDefinitions = List.of();
    private List<Column> lastColumns = List.of();

    Script(String text, LexicalRules rules, String version) {
        this.text = text;
        this.heeded = PlainText.withoutSkipped(text, rules, version);
        this.skipsNothing = heeded.equals(text);
        this.statements = StatementSplitter.split(heeded, rules);
        this.rules = rules;
        this.version = version;
        this.first = statements.isEmpty() ? new Step(SqlText.of("", rules), false) : step(0, rules);
    }

    boolean wasReadBy(LexicalRules currentRules, String currentVersion) {
        return rules.equals(currentRules) && version.equals(currentVersion);
    }

    /** Whether those who bound its values, and took every versioned comment for code, saw other placeholders than the server. */
    boolean hasDisputedPlaceholders() {
        return !skipsNothing && !placeholders(text).equals(placeholders(heeded));
    }

    int size() {
        return statements.size();
    }

    Step first() {
        return first;
    }

    /** A statement, by the rules that those before it have left. */
    Step step(int index, LexicalRules current) {
        int start = statements.get(index).start();
        int end = statements.get(index).end();
        Matcher call = CALL_ESCAPE.matcher(heeded).region(start, end);
        boolean isCall = call.matches();
        boolean returnsValue = isCall && call.group(1) != null;
        UnaryOperator<String> cut = isCall
                ? whole -> (returnsValue ? "SELECT" : "CALL") + whole.substring(call.start(2), call.end(2))
                : whole -> whole.substring(start, end);
        SqlText sql = SqlText.of(cut.apply(heeded), current);
        return new Step(skipsNothing ? sql : sql.withText(cut.apply(text)), returnsValue);
    }

    List<Column> columns(List<MyColumn> definitions) {
        if (!definitions.equals(lastDefinitions)) {
            lastDefinitions = definitions;
            lastColumns = List.copyOf(MyColumns.of(definitions));
        }
        return lastColumns;
    }

    private List<Integer> placeholders(String sql) {
        List<Integer> positions = new ArrayList<>();
        for (Lexer lexer = new Lexer(sql, rules); lexer.next() != TokenKind.END; ) {
            if (lexer.isSymbol('?')) {
                positions.add(lexer.start());
            }
        }
        return positions;
    }
}
