package sqlrelay.sqlrsh.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.sqlrsh.format.Format;
import sqlrelay.sqlrsh.load.CsvFormat;
import sqlrelay.sqlrsh.load.CsvFormat.BlankRows;
import sqlrelay.sqlrsh.load.CsvImport.Header;
import sqlrelay.sqlrsh.tool.TableName;

/** The arguments of {@code \copy}. Options may stand bare, or in parentheses with commas as in psql. */
final class CopyRequest {
    private static final String QUOTED = "[eE]?'((?:[^']++|'')*+)'";
    private static final Pattern FILE = Pattern.compile("\\s*(?:" + QUOTED + "|\"([^\"]*+)\"|(\\S+))");
    private static final Pattern OPTION_WORD = Pattern.compile(QUOTED + "|([^\\s(),]+)");

    /** Null if a query is copied. */
    final @Nullable TableName table;

    final List<String> columns = new ArrayList<>();
    final String query;
    final boolean loads;
    final String file;
    Format format = Format.CSV;
    Header header = Header.DETECT;
    char separator = ',';

    private final Arguments arguments;
    private final boolean fileIsQuoted;
    private Charset encoding = UTF_8;
    private String nullText = "";
    private BlankRows blankRows = BlankRows.REFUSE;

    CopyRequest(Arguments arguments, LexicalRules rules, Variables variables) {
        this.arguments = arguments;
        String text = arguments.text();
        Lexer lexer = new Lexer(text, rules);
        lexer.next();
        if (lexer.isSymbol('(')) {
            table = null;
            query = variables.expand(readQuery(lexer), rules);
        } else {
            table = readTable(lexer);
            query = "select " + (lexer.isSymbol('(') ? readColumns(lexer) : "*") + " from " + table.sql();
        }
        loads = lexer.isWord("from") && table != null;
        Matcher name = FILE.matcher(text).region(Math.min(lexer.end(), text.length()), text.length());
        if (!(loads || lexer.isWord("to")) || !name.lookingAt()) {
            throw arguments.wrong("expected from or to, and a file");
        }
        file = name.group(1) != null
                ? name.group(1).replace("''", "'")
                : name.group(2) != null ? name.group(2) : variables.expandWord(name.group(3));
        fileIsQuoted = name.group(3) == null;
        if (!fileIsQuoted && file.equalsIgnoreCase("program")) {
            throw arguments.wrong("it runs no program; pipe through stdin or stdout");
        }
        readOptions(text.substring(name.end()));
    }

    /** Whether the file is this standard stream, with or without psql's {@code p}. In quotes it is a file's name. */
    boolean namesStream(String stream) {
        return !fileIsQuoted && file.matches("(?i)p?" + stream);
    }

    CsvFormat csvFormat() {
        return new CsvFormat(encoding, separator, nullText, blankRows);
    }

    private String readQuery(Lexer lexer) {
        int start = lexer.end();
        for (int depth = 1; depth > 0; depth += lexer.isSymbol('(') ? 1 : lexer.isSymbol(')') ? -1 : 0) {
            if (lexer.next() == TokenKind.END) {
                throw arguments.wrong("the query's parenthesis is not closed");
            }
        }
        String sql = lexer.sql().substring(start, lexer.start());
        lexer.next();
        return sql;
    }

    private TableName readTable(Lexer lexer) {
        int start = lexer.start();
        int end;
        do {
            requireName(lexer);
            end = lexer.end();
            lexer.next();
        } while (lexer.isSymbol('.') && lexer.next() != TokenKind.END);
        return TableName.parse(lexer.sql().substring(start, end), lexer.rules());
    }

    /** Notes the columns, and gives them as a select list. */
    private String readColumns(Lexer lexer) {
        List<String> written = new ArrayList<>();
        do {
            lexer.next();
            requireName(lexer);
            columns.add(Unquote.identifier(lexer));
            written.add(lexer.text());
            lexer.next();
        } while (lexer.isSymbol(','));
        if (!lexer.isSymbol(')')) {
            throw arguments.wrong("the list of columns is not closed");
        }
        lexer.next();
        return String.join(", ", written);
    }

    private void requireName(Lexer lexer) {
        if (!TableName.isIdentifier(lexer)) {
            throw arguments.wrong("expected the name of a table or column");
        }
    }

    private void readOptions(String text) {
        Deque<String> words = new ArrayDeque<>();
        for (Matcher word = OPTION_WORD.matcher(text); word.find(); ) {
            words.add(word.group(1) != null ? word.group(1).replace("''", "'") : word.group(2));
        }
        while (!words.isEmpty()) {
            String option = words.remove().toLowerCase(Locale.ROOT);
            switch (option) {
                case "with", "csv" -> {}
                case "header" -> header = readHeader(words);
                case "format" -> format = arguments.choice(value(option, words), Format.values());
                case "delimiter" -> separator = readSeparator(value(option, words));
                case "null" -> nullText = value(option, words);
                case "encoding" -> encoding = readEncoding(value(option, words));
                case "blank" -> blankRows = arguments.choice(value(option, words), BlankRows.values());
                default -> throw arguments.wrong("there is no option " + option);
            }
        }
        if (loads && format != Format.CSV && format != Format.QUOTED) {
            throw arguments.wrong("only CSV can be loaded; for tabs add: delimiter tab");
        }
        if (!loads && (!nullText.isEmpty() || !encoding.equals(UTF_8))) {
            throw arguments.wrong("null and encoding apply only to loading");
        }
    }

    private String value(String option, Deque<String> words) {
        if ("as".equalsIgnoreCase(words.peek())) {
            words.remove();
        }
        if (words.isEmpty()) {
            throw arguments.wrong(option + " needs a value");
        }
        return words.remove();
    }

    private static Header readHeader(Deque<String> words) {
        String next = words.peek();
        if (next == null || !(Arguments.isOnOrOff(next) || next.equalsIgnoreCase("match"))) {
            return Header.PRESENT;
        }
        return words.remove().matches("(?i)false|off|no") ? Header.ABSENT : Header.PRESENT;
    }

    private char readSeparator(String value) {
        if (value.equalsIgnoreCase("tab") || value.equals("\\t")) {
            return '\t';
        }
        if (!value.matches("[\\t \\p{Punct}&&[^\"\\\\#]]")) {
            throw arguments.wrong("the delimiter is one punctuation mark, or tab");
        }
        return value.charAt(0);
    }

    private Charset readEncoding(String name) {
        try {
            return Charset.forName(name.replaceFirst("(?i)^win(?=\\d)", "windows-"));
        } catch (IllegalArgumentException unknown) {
            throw arguments.wrong("there is no encoding " + name);
        }
    }
}
