package sqlrelay.sqlrsh.terminal;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.sqlrsh.catalog.SchemaNames;
import sqlrelay.sqlrsh.catalog.Table;
import sqlrelay.sqlrsh.format.Printable;
import sqlrelay.sqlrsh.shell.CommandTable;
import sqlrelay.sqlrsh.shell.CommandTable.Call;
import sqlrelay.sqlrsh.terminal.TableReferences.Reference;
import sqlrelay.sqlrsh.tool.TableName;
import sqlrelay.sqlrsh.tool.TextFiles;

/** What could stand at the cursor. */
final class Suggestions {
    private static final Pattern CHOICES = Pattern.compile("[a-z]+(\\|[a-z]+)+");
    private static final Pattern BEFORE_COPY_FILE = Pattern.compile("(?is)[^(]*(\\(.*\\))?\\s*\\b(from|to)\\s+'?");

    /** A word that is not finished, such as a schema with its dot, gets no space after it. */
    record Suggestion(String text, boolean finished) {}

    private final String text;
    private final int cursor;
    private final LexicalRules rules;
    private final SchemaNames names;
    private final List<Suggestion> found = new ArrayList<>();
    private int statementStart;
    private int statementEnd;
    private int wordStart;
    private int nameStart;
    private String qualifier = "";

    Suggestions(String text, int cursor, LexicalRules rules, SchemaNames names) {
        this.text = text;
        this.cursor = cursor;
        this.rules = rules;
        this.names = names;
        boolean inCode = locate();
        String before = text.substring(statementStart, wordStart);
        Optional<Call> call = CommandTable.ALL.byBeginning(before);
        if (before.equals("\\")) {
            nameStart = --wordStart;
            addCommands("");
        } else if (call.isPresent()) {
            addArguments(call.orElseThrow());
        } else if (inCode && before.isBlank()) {
            addKeywords(Keywords.FIRST);
            addCommands("");
        } else if (inCode) {
            addCommands(before.stripLeading().toLowerCase(Locale.ROOT));
            if (found.isEmpty()) {
                addSql();
            }
        }
    }

    /** Where the text that a suggestion replaces begins. It ends at the cursor. */
    int wordStart() {
        return wordStart;
    }

    List<Suggestion> all() {
        return found.stream().distinct().toList();
    }

    /** Finds the statement, the word and its qualifier, and says whether they are code rather than a string or comment. */
    private boolean locate() {
        wordStart = cursor;
        nameStart = cursor;
        statementEnd = text.length();
        boolean inCode = true;
        String chain = "";
        int chainStart = 0;
        int chainEnd = -1;
        Lexer lexer = new Lexer(text, rules);
        while (lexer.nextWithComments() != TokenKind.END) {
            if (lexer.isSymbol(';') || lexer.isSymbol('\\')) {
                if (lexer.start() >= cursor) {
                    statementEnd = lexer.start();
                    break;
                }
                statementStart = lexer.isSymbol(';') ? lexer.end() : lexer.start();
            } else if (lexer.start() < cursor && lexer.end() >= cursor && !lexer.isSymbol('.')) {
                boolean isName = lexer.kind() == TokenKind.WORD || lexer.kind() == TokenKind.QUOTED_IDENTIFIER;
                inCode = isName || lexer.kind() == TokenKind.SYMBOL;
                wordStart = isName ? lexer.start() : cursor;
            } else if (lexer.end() <= cursor && lexer.isSymbol('.')) {
                chainEnd = lexer.end();
            } else if (lexer.end() < cursor && TableName.isIdentifier(lexer)) {
                chain = Unquote.identifier(lexer);
                chainStart = lexer.start() == chainEnd ? chainStart : lexer.start();
            }
        }
        qualifier = chainEnd == wordStart ? chain : "";
        nameStart = qualifier.isEmpty() ? wordStart : Math.max(statementStart, chainStart);
        return inCode;
    }

    /** The next word of each command that begins with these words. */
    private void addCommands(String begun) {
        CommandTable.ALL.commands().stream()
                .flatMap(command -> command.names().stream())
                .filter(name ->
                        name.startsWith(begun) && !name.equals(begun) && (!begun.isEmpty() || !word().isEmpty()))
                .forEach(name -> add(name.substring(begun.length()).split(" ", -1)[0], true));
    }

    private void addArguments(Call call) {
        String usage = call.command().usage();
        int spaceOrQuote = cursor;
        while (spaceOrQuote > statementStart && " \t\n'@".indexOf(text.charAt(spaceOrQuote - 1)) < 0) {
            spaceOrQuote--;
        }
        boolean copy = call.name().equals("\\copy");
        boolean atFile = copy
                ? BEFORE_COPY_FILE
                        .matcher(text.substring(statementStart, spaceOrQuote))
                        .matches()
                : usage.contains("FILE") && !usage.contains("|");
        if (atFile) {
            wordStart = spaceOrQuote;
            addFiles();
        } else if (copy && call.arguments().startsWith("(")) {
            addSql();
        } else if ((usage.contains("TABLE") || usage.startsWith("[PATTERN"))
                && text.substring(statementStart, nameStart)
                        .strip()
                        .matches("(?i)" + Pattern.quote(call.name()) + "(\\s+in)?")) {
            addTables();
        } else {
            for (Matcher choices = CHOICES.matcher(usage); choices.find(); ) {
                List.of(choices.group().split("\\|")).forEach(choice -> add(choice, true));
            }
        }
    }

    private void addFiles() {
        String folder = word().substring(0, word().lastIndexOf('/') + 1);
        try (Stream<Path> files = Files.list(TextFiles.path(folder))) {
            files.sorted().forEach(file -> {
                boolean isFolder = Files.isDirectory(file);
                add(folder + file.getFileName() + (isFolder ? "/" : ""), false);
            });
        } catch (IOException | UncheckedIOException | RelayError unreadable) {
            // Nothing to offer.
        }
    }

    private void addSql() {
        TableReferences references =
                new TableReferences(text.substring(statementStart, statementEnd), nameStart - statementStart, rules);
        if (references.tableBelongsAtPlace()) {
            addTables();
            return;
        }
        for (Reference reference : references.all()) {
            if (qualifier.isEmpty()
                    || qualifier.equalsIgnoreCase(
                            reference.alias().isEmpty() ? reference.table() : reference.alias())) {
                addColumns(reference.schema(), reference.table());
            }
        }
        if (!qualifier.isEmpty()) {
            if (found.isEmpty()) {
                addColumns("", qualifier);
            }
            return;
        }
        if (!word().isEmpty()) {
            references.all().stream()
                    .filter(reference -> !reference.alias().isEmpty())
                    .forEach(reference -> add(reference.alias() + ".", false));
        }
        if (found.isEmpty() || !word().isEmpty()) {
            addKeywords(Keywords.ALL);
        }
    }

    private void addTables() {
        for (Table table : names.tables()) {
            if (!qualifier.isEmpty()) {
                if (table.qualifier().equalsIgnoreCase(qualifier)) {
                    add(spelled(table.name()), true);
                }
            } else if (!table.isSystem() && !table.kind().equals("sequence")) {
                add(
                        names.isVisible(table) ? spelled(table.name()) : spelled(table.schema()) + ".",
                        names.isVisible(table));
            }
        }
        if (found.isEmpty() && qualifier.isEmpty() && !word().isEmpty()) {
            names.tables()
                    .forEach(table -> add(
                            names.isVisible(table) ? spelled(table.name()) : spelled(table.schema()) + ".",
                            names.isVisible(table)));
        }
    }

    private void addColumns(String schema, String name) {
        List<Table> named = names.tables().stream()
                .filter(table -> table.name().equalsIgnoreCase(name)
                        && (schema.isEmpty() || table.qualifier().equalsIgnoreCase(schema)))
                .toList();
        boolean anyVisible = named.stream().anyMatch(names::isVisible);
        for (Table table : named) {
            if (names.isVisible(table) || !anyVisible) {
                names.columnsOf(table).forEach(column -> add(spelled(column), false));
            }
        }
    }

    private void addKeywords(Collection<String> keywords) {
        boolean upper = !word().isEmpty() && Character.isUpperCase(word().charAt(0));
        keywords.forEach(keyword -> add(upper ? keyword.toUpperCase(Locale.ROOT) : keyword, true));
    }

    /** The name with quotes if it needs them, or if the user began with one. */
    private String spelled(String name) {
        String plain = names.upperCase()
                ? "[A-Z][A-Z0-9_$]*"
                : rules.family() == LexicalRules.Family.POSTGRESQL
                        ? "[\\p{Ll}\\p{Lo}_][\\p{Ll}\\p{Lo}0-9_$]*"
                        : "[\\p{L}_][\\p{L}0-9_$]*";
        boolean begunQuoted = word().matches("(?s)[\"`\\[].*");
        if (begunQuoted || !name.matches(plain) || Keywords.contains(Keywords.RESERVED, name)) {
            return TableName.quote(name, rules);
        }
        return names.upperCase() && word().equals(word().toLowerCase(Locale.ROOT))
                ? name.toLowerCase(Locale.ROOT)
                : name;
    }

    private void add(String suggestion, boolean finished) {
        String word = word();
        boolean quoted = !suggestion.isEmpty() && "\"`[".indexOf(suggestion.charAt(0)) >= 0;
        boolean fits = suggestion.regionMatches(true, 0, word, 0, word.length())
                || (quoted && suggestion.regionMatches(true, 1, word, 0, word.length()));
        if (fits && Printable.text(suggestion).equals(suggestion) && suggestion.indexOf('\n') < 0) {
            found.add(new Suggestion(suggestion, finished));
        }
    }

    private String word() {
        return text.substring(wordStart, cursor);
    }
}
