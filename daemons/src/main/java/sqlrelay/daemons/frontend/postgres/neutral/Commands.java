package sqlrelay.daemons.frontend.postgres.neutral;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.frontend.Turns;
import sqlrelay.daemons.session.SessionProperty;

/** Recognises the statements that PostgreSQL's drivers send on their own account, which another database would refuse. */
final class Commands {
    private static final int MAX_TOKENS = 32;
    private static final String MODES = "((?: ,| isolation level (?:serializable|repeatable read|read (?:un)?committed)"
            + "| read only| read write| (?:not )?deferrable)*)";
    private static final Pattern BEGIN = Pattern.compile("(?:begin(?: work| transaction)?|start transaction)" + MODES);
    private static final Pattern END =
            Pattern.compile("(commit|end|rollback|abort)(?: work| transaction)?( and(?: no)? chain)?");
    private static final Pattern SET_MODES = Pattern.compile("set (session characteristics as )?transaction" + MODES);
    private static final Pattern SET = Pattern.compile("(?s)set (?:session )?(?:(\\w+) (?:=|to)|(time zone)) (.+)");
    private static final Pattern DEALLOCATE = Pattern.compile("(?s)deallocate (?:prepare )?(.+)");
    private static final Pattern FUNCTION = Pattern.compile("select (?:pg_catalog \\. )?(\\w+) \\( \\)");

    private final Database database;
    private final Turns turns;
    private final Transactions transactions;
    private final Portals portals;
    private final SessionSettings settings;
    private final Map<String, String> constants;

    /** {@code constants} has the values of PostgreSQL's functions that need no database, by name. */
    Commands(
            Database database,
            Turns turns,
            Transactions transactions,
            Portals portals,
            SessionSettings settings,
            Map<String, String> constants) {
        this.database = database;
        this.turns = turns;
        this.transactions = transactions;
        this.portals = portals;
        this.settings = settings;
        this.constants = constants;
    }

    /** Reads one statement, or none if the text is empty. */
    Statement parse(String sql, List<Integer> parameterTypes) {
        Command command = sql.isEmpty() ? Command.EMPTY : find(sql);
        // The usual liveness check, which needs a table on some databases.
        boolean isPing = sql.equalsIgnoreCase("select 1");
        return new Statement(isPing ? database.pingSql() : sql, parameterTypes, database, command);
    }

    private @Nullable Command find(String sql) {
        Lexer lexer = new Lexer(sql, LexicalRules.POSTGRESQL);
        lexer.next();
        String verb = Unquote.lowerCase(lexer.text());
        return switch (verb) {
            case "begin", "start" -> begin(words(lexer));
            case "commit", "end", "rollback", "abort" -> end(words(lexer));
            case "set" -> set(words(lexer));
            case "show" -> show(words(lexer));
            case "select" -> mayEndWithCall(sql) ? function(words(lexer)) : null;
            case "deallocate" -> deallocate(words(lexer));
            case "reset", "discard", "close", "unlisten" -> tidy(words(lexer));
            case "copy", "listen", "notify" ->
                throw Errors.unsupported(
                        verb.toUpperCase(Locale.ROOT) + " needs PostgreSQL, and this database is "
                                + database.identify(),
                        verb.equals("copy") ? "Use INSERT and SELECT, or sqlrsh's bulk load and output formats." : "");
            default -> null;
        };
    }

    private static boolean mayEndWithCall(String sql) {
        return sql.endsWith(")") || sql.endsWith("*/") || sql.contains("--");
    }

    private @Nullable Command begin(String words) {
        Matcher begin = BEGIN.matcher(words);
        return begin.matches()
                ? Command.tagged(
                        words.startsWith("start") ? "START TRANSACTION" : "BEGIN",
                        () -> transactions.begin(begin.group(1)))
                : null;
    }

    private @Nullable Command end(String words) {
        Matcher end = END.matcher(words);
        if (!end.matches()) {
            return null;
        }
        boolean commit = end.group(1).equals("commit") || end.group(1).equals("end");
        return new Command("", true, () -> transactions.finish(commit, " and chain".equals(end.group(2))));
    }

    private @Nullable Command set(String words) {
        Matcher modes = SET_MODES.matcher(words);
        if (modes.matches()) {
            return Command.tagged(
                    "SET",
                    () -> modes.group(1) == null
                            ? transactions.setModes(modes.group(2))
                            : transactions.setDefaultModes(modes.group(2)));
        }
        Matcher set = SET.matcher(words);
        if (!set.matches()) {
            return null;
        }
        String name = set.group(1) == null ? "timezone" : set.group(1);
        String value = plain(set.group(3));
        if (name.equals("search_path")) {
            return Command.tagged(
                    "SET", () -> turns.next().thenCompose(session -> session.set(SessionProperty.SCHEMA, value)));
        }
        if (!settings.has(name)) {
            return null;
        }
        return Command.immediate(
                "SET", set.group(3).equals("default") ? () -> settings.reset(name) : () -> settings.set(name, value));
    }

    private @Nullable Command show(String words) {
        String name = words.replaceFirst("^show ", "").replace("time zone", "timezone");
        return switch (name) {
            case "transaction isolation level", "transaction_isolation", "default_transaction_isolation" ->
                property("transaction_isolation", SessionProperty.ISOLATION);
            case "transaction_read_only" ->
                Command.showing(name, () -> completedFuture(transactions.isReadOnly() ? "on" : "off"));
            case "search_path" -> property(name, SessionProperty.SCHEMA);
            default -> settings.has(name) ? Command.showing(name, () -> completedFuture(settings.get(name))) : null;
        };
    }

    private @Nullable Command function(String words) {
        Matcher call = FUNCTION.matcher(words);
        String name = call.matches() ? call.group(1) : "";
        String constant = constants.get(name);
        return switch (name) {
            case "version" ->
                Command.showing(
                        name,
                        () -> get(SessionProperty.DATABASE_VERSION)
                                .thenApply(version -> "PostgreSQL %s (SQL Relay in front of %s %s)"
                                        .formatted(SessionSettings.VERSION, database.identify(), version)));
            case "current_schema" -> property(name, SessionProperty.SCHEMA);
            case "lastval" -> property(name, SessionProperty.LAST_INSERT_ID);
            default -> constant == null ? null : Command.showing(name, () -> completedFuture(constant));
        };
    }

    private @Nullable Command deallocate(String words) {
        Matcher target = DEALLOCATE.matcher(words);
        if (!target.matches()) {
            return null;
        }
        if (target.group(1).equals("all")) {
            return Command.immediate("DEALLOCATE ALL", portals::dropNamedStatements);
        }
        String name = plain(target.group(1));
        if (database == Database.MYSQL && !portals.hasStatement(name)) {
            return null; // It has a PREPARE of its own.
        }
        return Command.immediate("DEALLOCATE", () -> {
            if (!portals.dropStatement(name)) {
                throw Errors.noStatement(name);
            }
        });
    }

    private @Nullable Command tidy(String words) {
        String name = words.replaceFirst("^reset ", "");
        return switch (words) {
            case "reset all" -> Command.immediate("RESET", settings::resetAll);
            case "discard all" -> Command.tagged("DISCARD ALL", this::discardAll);
            case "discard plans" -> Command.immediate("DISCARD PLANS", () -> {});
            case "close all" -> Command.immediate("CLOSE CURSOR ALL", portals::closeAll);
            case "unlisten *" -> Command.immediate("UNLISTEN", () -> {});
            default -> settings.has(name) ? Command.immediate("RESET", () -> settings.reset(name)) : null;
        };
    }

    private CompletableFuture<Void> discardAll() {
        if (transactions.isOpen()) {
            throw Errors.of("25001", "DISCARD ALL cannot run inside a transaction block");
        }
        portals.closeAll();
        portals.dropNamedStatements();
        settings.resetAll();
        return transactions
                .setDefaultModes("read write")
                .thenCompose(done -> turns.next())
                .thenRun(turns::renew);
    }

    private Command property(String column, SessionProperty property) {
        return Command.showing(column, () -> get(property));
    }

    private CompletableFuture<String> get(SessionProperty property) {
        return turns.next().thenCompose(session -> session.get(property));
    }

    /** The tokens from here on with one space between, and words in lower case; empty if there are too many. */
    private static String words(Lexer lexer) {
        List<String> words = new ArrayList<>();
        do {
            words.add(lexer.kind() == TokenKind.WORD ? Unquote.lowerCase(lexer.text()) : lexer.text());
        } while (lexer.next() != TokenKind.END && words.size() < MAX_TOKENS);
        return lexer.kind() == TokenKind.END ? String.join(" ", words) : "";
    }

    /** A value or a name, with its quotes undone. */
    private static String plain(String words) {
        StringBuilder value = new StringBuilder();
        Lexer lexer = new Lexer(words, LexicalRules.POSTGRESQL);
        while (lexer.next() != TokenKind.END) {
            value.append(
                    switch (lexer.kind()) {
                        case STRING -> Unquote.string(lexer);
                        case QUOTED_IDENTIFIER -> Unquote.identifier(lexer);
                        default -> lexer.text();
                    });
        }
        return value.toString();
    }
}
