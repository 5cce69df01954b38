package sqlrelay.federation.shard.sql;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

/**
 * The parts of a COPY statement, in either syntax.
 *
 * @param table its name, or empty if a query is copied
 * @param query empty if a table is copied
 * @param isForClient whether the data comes from or goes to the client, rather than a file or program on the server
 * @param options each one's argument as it is written, by its name in today's syntax
 * @param tail all that follows STDIN or STDOUT
 */
public record CopyCommand(
        Span table,
        List<String> columns,
        Span query,
        boolean isIn,
        boolean isForClient,
        Map<String, String> options,
        Span tail) {

    public static CopyCommand read(Span text) {
        Span subject = text.after(1).skipping("binary");
        int direction = subject.find(at -> subject.isAny(at, "from", "to"));
        Span table = subject.path();
        Span rest = subject.sub(table.size(), direction);
        Span tail = subject.after(direction + 2);
        Map<String, String> options = options(tail.sub(0, tail.find("where")).skipping("with"));
        if (text.has(1, "binary")) {
            options.put("format", "binary");
        }
        return new CopyCommand(
                table,
                table.isEmpty()
                        ? List.of()
                        : rest.inside(0).items().stream()
                                .map(column -> column.name(0))
                                .toList(),
                table.isEmpty() ? rest.inside(0) : table.sub(0, 0),
                subject.has(direction, "from"),
                subject.isAny(direction + 1, "stdin", "stdout"),
                options,
                tail);
    }

    /** An option's value, with any quotes undone. */
    public String option(String name, String otherwise) {
        Lexer lexer = new Lexer(options.getOrDefault(name, ""), tail.tokens().rules());
        TokenKind kind = lexer.next();
        return kind == TokenKind.END
                ? otherwise
                : kind == TokenKind.STRING ? Unquote.stringInView(lexer) : Unquote.identifierInView(lexer);
    }

    public boolean hasHeader() {
        return options.containsKey("header")
                && !List.of("false", "off", "0").contains(Unquote.lowerCase(option("header", "true")));
    }

    public Span where() {
        return tail.after(tail.find("where"));
    }

    /** The options in today's syntax. */
    public String optionsSql(String without) {
        String list = options.entrySet().stream()
                .filter(option -> !option.getKey().equals(without))
                .map(option -> option.getKey() + " " + option.getValue())
                .collect(Collectors.joining(", "));
        return list.isEmpty() ? "" : " (" + list + ")";
    }

    private static Map<String, String> options(Span text) {
        Map<String, String> options = new LinkedHashMap<>();
        if (text.has(0, "(")) {
            text.inside(0)
                    .items()
                    .forEach(item -> options.put(item.name(0), item.after(1).text()));
            return options;
        }
        for (Span rest = text.skipping("using"); !rest.isEmpty(); ) {
            String word = rest.word(0);
            rest = rest.after(1).skipping("as");
            if (word.equals("csv") || word.equals("binary")) {
                options.put("format", word);
            } else if (word.equals("force")) {
                int nameLength = rest.has(0, "not") ? 2 : 1;
                String name = nameLength == 2 ? "force_not_null" : "force_" + rest.word(0);
                List<String> columns = new ArrayList<>();
                for (rest = rest.after(nameLength - 1); columns.isEmpty() || rest.has(0, ","); rest = rest.after(2)) {
                    columns.add(rest.sub(1, 2).text());
                }
                options.put(name, columns.contains("*") ? "*" : "(" + String.join(", ", columns) + ")");
            } else {
                boolean hasValue = rest.kind(0) == TokenKind.STRING;
                options.put(
                        word.equals("delimiters") ? "delimiter" : word,
                        hasValue ? rest.sub(0, 1).text() : "");
                rest = rest.after(hasValue ? 1 : 0).skipping("with");
            }
        }
        return options;
    }
}
