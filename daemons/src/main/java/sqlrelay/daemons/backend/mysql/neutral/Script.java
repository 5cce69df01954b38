package sqlrelay.daemons.backend.mysql.neutral;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.core.Column;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.mywire.MyColumn;

/** A request's text, split into statements. One that is run again and again is read only once. */
final class Script {
    /** JDBC's form of a call, which MySQL's drivers undo themselves. */
    private static final Pattern CALL_ESCAPE = Pattern.compile("(?is)\\{\\s*(\\?\\s*=\\s*)?call\\b(.*)}");

    /** @param returnsValue whether it was written as a function's call, <code>{? = call ...}</code> */
    record Step(SqlText sql, boolean returnsValue) {}

    private final String text;
    private final List<StatementSplitter.Statement> statements;
    private final LexicalRules rules;
    private final Step first;
    private List<MyColumn> lastDefinitions = List.of();
    private List<Column> lastColumns = List.of();

    Script(String text, LexicalRules rules) {
        this.text = text;
        this.statements = StatementSplitter.split(text, rules);
        this.rules = rules;
        this.first = read(statements.isEmpty() ? "" : statements.get(0).text(text), rules);
    }

    boolean wasReadBy(LexicalRules current) {
        return rules.equals(current);
    }

    int size() {
        return statements.size();
    }

    Step first() {
        return first;
    }

    /** A later statement, by the rules that those before it have left. */
    Step step(int index, LexicalRules current) {
        return read(statements.get(index).text(text), current);
    }

    List<Column> columns(List<MyColumn> definitions) {
        if (!definitions.equals(lastDefinitions)) {
            lastDefinitions = definitions;
            lastColumns = List.copyOf(MyColumns.of(definitions));
        }
        return lastColumns;
    }

    private static Step read(String statement, LexicalRules rules) {
        Matcher call = CALL_ESCAPE.matcher(statement);
        if (!call.matches()) {
            return new Step(SqlText.of(statement, rules), false);
        }
        boolean returnsValue = call.group(1) != null;
        return new Step(SqlText.of((returnsValue ? "SELECT" : "CALL") + call.group(2), rules), returnsValue);
    }
}
