package sqlrelay.daemons.admin;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import sqlrelay.config.control.View;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/**
 * One statement of the admin console.
 *
 * @param argument the view, database, server or client that it names; or empty
 */
record ConsoleCommand(Verb verb, String argument) {
    static final String SYNTAX =
            "SHOW [RELAY] " + Arrays.stream(View.values()).map(View::name).collect(Collectors.joining("|"))
                    + ", PAUSE, RESUME, RELOAD, DRAIN|ENABLE SERVER id, CANCEL|KILL CLIENT id";

    /** Longer than any command, so that an admin's ordinary SQL is passed on unread. */
    private static final int LONGEST_TEXT = 4096;

    enum Verb {
        SHOW_RELAY,
        SHOW,
        PAUSE,
        RESUME,
        RELOAD,
        DRAIN_SERVER,
        ENABLE_SERVER,
        CANCEL_CLIENT,
        KILL_CLIENT;

        String tag() {
            return name().replaceFirst("_.*", "");
        }

        private boolean takes(String argument) {
            return switch (this) {
                case SHOW, SHOW_RELAY ->
                    List.of(View.values()).stream().anyMatch(view -> view.name().equalsIgnoreCase(argument));
                case PAUSE, RESUME -> true;
                case RELOAD -> argument.isEmpty();
                case DRAIN_SERVER, ENABLE_SERVER, CANCEL_CLIENT, KILL_CLIENT -> !argument.isEmpty();
            };
        }
    }

    /** The text's commands, or none unless every statement in it is one. */
    static List<ConsoleCommand> parse(String sql) {
        List<ConsoleCommand> commands = new ArrayList<>();
        Lexer lexer = new Lexer(sql.length() > LONGEST_TEXT ? "" : sql, LexicalRules.POSTGRESQL);
        while (lexer.next() != TokenKind.END) {
            if (!lexer.isSymbol(';')) {
                Optional<ConsoleCommand> command = parseOne(lexer);
                if (command.isEmpty()) {
                    return List.of();
                }
                commands.add(command.get());
            }
        }
        return commands;
    }

    View view() {
        return View.valueOf(argument.toUpperCase(Locale.ROOT));
    }

    private static Optional<ConsoleCommand> parseOne(Lexer lexer) {
        int start = lexer.start();
        for (Verb verb : Verb.values()) {
            lexer.seek(start).next();
            if (skipWords(lexer, verb)) {
                return readArgument(lexer).filter(verb::takes).map(argument -> new ConsoleCommand(verb, argument));
            }
        }
        return Optional.empty();
    }

    private static boolean skipWords(Lexer lexer, Verb verb) {
        for (String word : verb.name().toLowerCase(Locale.ROOT).split("_", -1)) {
            if (!lexer.isWord(word)) {
                return false;
            }
            lexer.next();
        }
        return true;
    }

    /** A bare name may hold hyphens and dots, as the default server ids do, so adjoining tokens are one argument. */
    private static Optional<String> readArgument(Lexer lexer) {
        StringBuilder argument = new StringBuilder();
        for (int end = lexer.start(); lexer.kind() != TokenKind.END && !lexer.isSymbol(';'); lexer.next()) {
            if (lexer.start() != end || lexer.unterminated()) {
                return Optional.empty();
            }
            if (lexer.kind() == TokenKind.STRING) {
                argument.append(Unquote.string(lexer));
            } else {
                argument.append(lexer.kind() == TokenKind.QUOTED_IDENTIFIER ? Unquote.identifier(lexer) : lexer.text());
            }
            end = lexer.end();
        }
        return Optional.of(argument.toString());
    }
}
