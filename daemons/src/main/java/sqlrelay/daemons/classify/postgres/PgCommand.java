package sqlrelay.daemons.classify.postgres;

import java.util.List;
import sqlrelay.core.sql.StatementSplitter;

/**
 * One statement of a text, as far as the relay must follow it by name.
 *
 * @param name the statement, setting or channel, as the server keeps it; empty if the kind has none
 * @param start the position of the statement's first token
 * @param end the position after its last token, before any semicolon
 */
public record PgCommand(Kind kind, String name, int start, int end) {
    public enum Kind {
        PREPARE,
        /** Also under EXPLAIN or CREATE TABLE AS. */
        EXECUTE,
        DEALLOCATE,
        DEALLOCATE_ALL,
        DISCARD_ALL,
        DISCARD_SEQUENCES,
        /** Also SET to DEFAULT, unless LOCAL. */
        RESET,
        /** SET LOCAL to DEFAULT. */
        RESET_LOCAL,
        RESET_ALL,
        LISTEN,
        OTHER
    }

    /** One command for each statement that isn't empty, in order. */
    public static List<PgCommand> parse(String sql, TextRules rules) {
        return StatementSplitter.split(sql, rules.lexical()).stream()
                .map(statement -> new PgCommand(Kind.OTHER, "", statement.start(), statement.end())
                        .read(new Tokens(sql, rules.lexical(), statement)))
                .toList();
    }

    private PgCommand read(Tokens tokens) {
        StatementReader.takeExplain(tokens);
        return switch (tokens.word()) {
            case "prepare" -> StatementReader.isPrepareStatement(tokens) ? named(Kind.PREPARE, tokens) : this;
            case "execute" -> named(Kind.EXECUTE, tokens);
            case "create" -> {
                Tokens execute = Definitions.executeIn(tokens);
                yield execute == null ? this : named(Kind.EXECUTE, execute);
            }
            case "deallocate" -> {
                if (tokens.peek().equals("prepare") && !tokens.ahead().ahead().atEnd()) {
                    tokens.advance();
                }
                yield tokens.peek().equals("all") ? as(Kind.DEALLOCATE_ALL, "") : named(Kind.DEALLOCATE, tokens);
            }
            case "discard" ->
                switch (tokens.peek()) {
                    case "all" -> as(Kind.DISCARD_ALL, "");
                    case "sequences" -> as(Kind.DISCARD_SEQUENCES, "");
                    default -> this;
                };
            case "set", "reset" -> reset(SettingChange.read(tokens));
            case "listen" -> named(Kind.LISTEN, tokens);
            default -> this;
        };
    }

    private PgCommand reset(SettingChange change) {
        if (!change.reset()) {
            return this;
        }
        if (change.local()) {
            return as(Kind.RESET_LOCAL, change.names().get(0));
        }
        return change.names().isEmpty()
                ? as(Kind.RESET_ALL, "")
                : as(Kind.RESET, change.names().get(0));
    }

    private PgCommand named(Kind found, Tokens beforeName) {
        Tokens next = beforeName.ahead();
        return next.isIdentifier() ? as(found, next.identifier()) : this;
    }

    private PgCommand as(Kind found, String foundName) {
        return new PgCommand(found, foundName, start, end);
    }
}
