package sqlrelay.daemons.classify.mysql;

import java.util.List;
import sqlrelay.core.sql.SecondBytes;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.core.sql.TokenKind;

/**
 * One statement of a text, as far as the relay must follow it by name.
 *
 * @param name a prepared statement's in lower case, a table's exactly as written, or a file's; otherwise empty
 * @param id the connection that a KILL names; otherwise 0
 * @param start the position of the statement's first token
 * @param end the position after its last token, before any semicolon
 */
public record MyCommand(Kind kind, String name, long id, int start, int end) {
    private static final int LONGEST_ID = 18;

    public enum Kind {
        KILL_QUERY,
        KILL_CONNECTION,
        /** By a user's name, a query's id or an expression. */
        KILL_OTHER,
        PREPARE,
        EXECUTE,
        DEALLOCATE,
        UNLOCK_TABLES,
        CREATE_TEMPORARY_TABLE,
        LOAD_LOCAL,
        OTHER
    }

    /** One command for each statement that isn't empty, in order. */
    public static List<MyCommand> parse(String rawSql, MyTextRules rules) {
        String sql = PlainText.of(rawSql, rules, ServerVersion.UNKNOWN);
        return StatementSplitter.split(sql, rules.lexical()).stream()
                .map(statement -> new MyCommand(Kind.OTHER, "", 0, statement.start(), statement.end())
                        .read(new Tokens(sql, rules.lexical(), statement.start(), statement.end()), rawSql))
                .toList();
    }

    private MyCommand read(Tokens tokens, String rawSql) {
        StatementReader.takeTemporarySettings(tokens);
        String verb = tokens.word();
        tokens.advance();
        return switch (verb) {
            case "kill" -> kill(tokens);
            case "prepare" -> named(Kind.PREPARE, tokens);
            case "execute" -> tokens.is("immediate") && !tokens.ahead().atEnd() ? this : named(Kind.EXECUTE, tokens);
            case "deallocate", "drop" -> tokens.take("prepare") ? named(Kind.DEALLOCATE, tokens) : this;
            case "unlock" -> tokens.takeAny("table", "tables") ? as(Kind.UNLOCK_TABLES, "") : this;
            case "create" -> temporaryTable(tokens, rawSql);
            case "load" -> {
                tokens.takeUntil("local", "infile");
                boolean local = tokens.take("local", "infile") && tokens.kind() == TokenKind.STRING;
                yield local ? as(Kind.LOAD_LOCAL, SecondBytes.unmask(tokens.string())) : this;
            }
            default -> this;
        };
    }

    private MyCommand kill(Tokens tokens) {
        tokens.takeAny("hard", "soft");
        Kind found = tokens.is("query") ? Kind.KILL_QUERY : Kind.KILL_CONNECTION;
        tokens.takeAny("query", "connection");
        boolean plain = !tokens.atEnd()
                && tokens.ahead().atEnd()
                && tokens.text().length() <= LONGEST_ID
                && tokens.text().chars().allMatch(digit -> digit >= '0' && digit <= '9');
        return plain ? new MyCommand(found, "", Long.parseLong(tokens.text()), start, end) : as(Kind.KILL_OTHER, "");
    }

    private MyCommand temporaryTable(Tokens tokens, String rawSql) {
        tokens.take("or", "replace");
        if (!tokens.take("temporary", "table")) {
            return this;
        }
        Definitions.takeCondition(tokens);
        StringBuilder written = new StringBuilder();
        while (tokens.isIdentifier()) {
            written.append(rawSql, tokens.start(), tokens.end());
            tokens.advance();
            if (!tokens.take(".")) {
                return as(Kind.CREATE_TEMPORARY_TABLE, written.toString());
            }
            written.append('.');
        }
        return this;
    }

    private MyCommand named(Kind found, Tokens tokens) {
        return as(found, Name.fold(tokens.identifier()));
    }

    private MyCommand as(Kind found, String foundName) {
        return new MyCommand(found, foundName, 0, start, end);
    }
}
