package sqlrelay.daemons.endpoints.file;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import sqlrelay.config.Place;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.BoundSql;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.Placeholders;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.endpoints.DefinedStatement;
import sqlrelay.daemons.endpoints.DefinedStatement.Parameter;

/** {@code SQL METHOD statement;}, in the database's own dialect, with {@code :name} for parameters. */
final class SqlDirective {
    static final String NAME = "sql";

    private static final List<String> METHODS = List.of("GET", "POST", "DELETE");
    private static final String MARK = ":";

    private SqlDirective() {}

    static void read(Source source, Section section, Database database) {
        Place place = source.place();
        source.at += NAME.length();
        source.skipSpace();
        String word = source.peekWord();
        int start = source.at + word.length();
        Lexer lexer = new Lexer(source.text, database.rules()).seek(start);
        do {
            boolean isOver = lexer.next() == TokenKind.END;
            source.at = isOver ? source.text.length() : lexer.start();
            if (isOver || source.isAt("</Location")) {
                throw new Source.Fault(place, "the statement does not end with ;");
            }
        } while (!lexer.isSymbol(';'));
        String sql = source.text.substring(start, source.at++).strip();
        String method = word.toUpperCase(Locale.ROOT);
        if (!METHODS.contains(method) || sql.isEmpty()) {
            throw new Source.Fault(place, "expected SQL GET|POST|DELETE statement;");
        }
        SqlText text = SqlText.of(sql, database.rules());
        if (method.equals("GET") && (!text.isQuery() || text.mentions("insert", "update", "delete", "merge", "into"))) {
            throw new Source.Fault(place, "any page can make a browser send GET, so it may only read; use SQL POST");
        }
        if (section.statements.putIfAbsent(method, new Section.Placed(place, sql)) != null) {
            throw new Source.Fault(place, "this location already has a statement for " + method);
        }
    }

    static Map<String, DefinedStatement> compile(Source source, Section section, Database database) {
        Map<String, DefinedStatement> compiled = new LinkedHashMap<>();
        section.statements.forEach((method, sql) -> {
            List<String> names = Placeholders.names(sql.text(), database.rules(), MARK).stream()
                    .distinct()
                    .toList();
            if (names.stream().anyMatch(name -> Character.isDigit(name.charAt(0)))) {
                source.error(sql.place(), "a parameter's name can't start with a digit");
                return;
            }
            List<Parameter> parameters = names.stream()
                    .map(name -> section.parameters.getOrDefault(
                            name, new Parameter(sql.place(), name, ValueType.UNKNOWN, false, null)))
                    .toList();
            try {
                BoundSql bound = BoundSql.of(sql.text(), names, database.rules(), database.placeholders(), MARK);
                compiled.put(method, new DefinedStatement(sql.place(), bound, parameters, section.isSingleRow));
            } catch (RelayError unbound) {
                source.error(sql.place(), unbound.getMessage());
            }
        });
        return compiled;
    }
}
