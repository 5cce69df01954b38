package sqlrelay.daemons.endpoints.file;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import sqlrelay.config.Place;
import sqlrelay.daemons.endpoints.Access;
import sqlrelay.daemons.endpoints.Access.Condition;
import sqlrelay.daemons.endpoints.Access.Kind;
import sqlrelay.daemons.endpoints.TableView.ColumnName;

/** Reads one N-SQL statement into a section. */
final class Nsql {
    private static final Set<String> STARTS = Set.of("select", "delete", "where", "using");
    private static final List<String> OPERATORS = List.of("=", "<", "<=", ">", ">=");

    private enum Type {
        NAME,
        PARAMETER,
        CONSTANT,
        SYMBOL,
        END
    }

    private record Token(Place place, Type type, String text) {}

    private final Section section;
    private final List<Token> tokens;
    private int next;

    private Nsql(Section section, List<Token> tokens) {
        this.section = section;
        this.tokens = tokens;
    }

    static boolean startsWith(String word) {
        return STARTS.contains(word.toLowerCase(Locale.ROOT));
    }

    static void read(Source source, Section section) {
        Place start = source.place();
        List<Token> tokens = new ArrayList<>();
        do {
            skipComments(source);
            if (source.at == source.text.length() || source.isAt("</")) {
                throw new Source.Fault(start, "the statement does not end with ;");
            }
            tokens.add(token(source));
        } while (tokens.get(tokens.size() - 1).type != Type.END);
        new Nsql(section, tokens).statement();
    }

    /** A {@code #} begins a comment only at the start of a line, since a name may begin with one. */
    static void skipComments(Source source) {
        source.skipSpace();
        while (source.isAt("/*") || (source.isAt("#") && source.isAtLineStart())) {
            int close = source.isAt("#") ? source.lineEnd() - 2 : source.text.indexOf("*/", source.at + 2);
            if (close < 0) {
                Place start = source.place();
                source.at = source.lineEnd();
                throw new Source.Fault(start, "the comment is not closed");
            }
            source.at = close + 2;
            source.skipSpace();
        }
    }

    private static Token token(Source source) {
        Place place = source.place();
        String text = source.text;
        int start = source.at;
        char first = text.charAt(source.at++);
        if (first == '"') {
            return new Token(place, Type.CONSTANT, string(source, place));
        } else if (isDigit(first)) {
            while (source.at < text.length() && (isDigit(text.charAt(source.at)) || source.isAt("."))) {
                source.at++;
            }
            return new Token(place, Type.CONSTANT, text.substring(start, source.at));
        } else if (startsName(first)
                || (first == '$' && source.at < text.length() && startsName(text.charAt(source.at)))) {
            while (source.at < text.length() && continuesName(text.charAt(source.at)) && !source.isAt("/*")) {
                source.at++;
            }
            return first == '$'
                    ? new Token(place, Type.PARAMETER, text.substring(start + 1, source.at))
                    : new Token(place, Type.NAME, text.substring(start, source.at));
        }
        source.at += (first == '<' || first == '>' || first == '!') && source.isAt("=") ? 1 : 0;
        return new Token(place, first == ';' ? Type.END : Type.SYMBOL, text.substring(start, source.at));
    }

    private static String string(Source source, Place start) {
        StringBuilder value = new StringBuilder();
        int end = source.lineEnd();
        while (!source.isAt("\"")) {
            source.at += source.isAt("\\\"") || source.isAt("\\\\") ? 1 : 0;
            if (source.at == end) {
                throw new Source.Fault(start, "the string is not closed");
            }
            value.append(source.text.charAt(source.at++));
        }
        source.at++;
        return value.toString();
    }

    private static boolean isDigit(char character) {
        return character >= '0' && character <= '9';
    }

    private static boolean startsName(char character) {
        return Character.isLetter(character) || "_#%^".indexOf(character) >= 0;
    }

    private static boolean continuesName(char character) {
        return startsName(character)
                || isDigit(character)
                || "$@!:?-/{}[]".indexOf(character) >= 0
                || Character.getType(character) == Character.NON_SPACING_MARK;
    }

    private void statement() {
        if (take("select")) {
            columns();
            table();
            if (peek().type != Type.END) {
                plan();
            }
        } else if (take("delete")) {
            table();
            lookup();
            section.deletes = true;
        } else {
            plan();
        }
        if (peek().type != Type.END) {
            throw unexpected(";");
        }
    }

    private void columns() {
        do {
            Place place = peek().place;
            String column = take("*") ? "*" : name("a column");
            String alias = !column.equals("*") && take("as") ? name("an alias") : column;
            section.addColumn(new ColumnName(place, column, alias));
        } while (take(","));
    }

    private void table() {
        expect("FROM");
        Place place = peek().place;
        String name = name("a table");
        if (take(".")) {
            section.database = name;
            name = name("a table");
        }
        section.setTable(place, name);
    }

    private void plan() {
        Place place = peek().place;
        if (!take("using")) {
            lookup();
        } else if (take("table")) {
            expect("SCAN");
            section.addAccess(new Access(place, Kind.FULL_SCAN, "", List.of(), false));
        } else if (take("ordered")) {
            expect("INDEX");
            indexScan(place);
        } else {
            throw unexpected("TABLE SCAN or ORDERED INDEX");
        }
    }

    private void lookup() {
        Place place = peek().place;
        expect("WHERE");
        boolean isPrimary = take("primary");
        if (!isPrimary && !take("unique")) {
            throw unexpected("PRIMARY KEY or UNIQUE INDEX");
        }
        expect(isPrimary ? "KEY" : "INDEX");
        String index = isPrimary ? "" : name("an index");
        expect("=");
        List<Condition> key = new ArrayList<>();
        do {
            key.add(condition(peek().place, "", "="));
        } while (take(","));
        section.addAccess(new Access(place, isPrimary ? Kind.PRIMARY_KEY : Kind.UNIQUE_INDEX, index, key, false));
    }

    private void indexScan(Place place) {
        String index = peek().type == Type.END || is("where") || is("order") ? "PRIMARY" : name("an index");
        List<Condition> bounds = new ArrayList<>();
        for (boolean more = take("where"); more; more = take("and")) {
            Place at = peek().place;
            String column = name("a column");
            String operator = peek().text;
            if (!OPERATORS.contains(operator) || !take(operator)) {
                throw unexpected("one of " + String.join(" ", OPERATORS));
            }
            bounds.add(condition(at, column, operator));
        }
        boolean isDescending = false;
        if (take("order")) {
            isDescending = take("desc");
            if (!isDescending && !take("asc")) {
                throw unexpected("ASC or DESC");
            }
        }
        section.addAccess(
                new Access(place, bounds.isEmpty() ? Kind.FULL_SCAN : Kind.ORDERED_INDEX, index, bounds, isDescending));
    }

    private Condition condition(Place place, String column, String operator) {
        Token value = peek();
        if (value.type == Type.SYMBOL || value.type == Type.END) {
            throw unexpected("a $parameter, a \"string\" or a number");
        }
        next++;
        return new Condition(place, column, operator, value.text, value.type == Type.CONSTANT);
    }

    private String name(String what) {
        if (peek().type != Type.NAME) {
            throw unexpected(what);
        }
        return tokens.get(next++).text;
    }

    private void expect(String word) {
        if (!take(word)) {
            throw unexpected(word);
        }
    }

    private boolean take(String word) {
        boolean found = is(word);
        next += found ? 1 : 0;
        return found;
    }

    private boolean is(String word) {
        return (peek().type == Type.NAME || peek().type == Type.SYMBOL)
                && peek().text.equalsIgnoreCase(word);
    }

    private Token peek() {
        return tokens.get(next);
    }

    private Source.Fault unexpected(String wanted) {
        return new Source.Fault(
                peek().place,
                "expected %s but found %s; for SQL that is not N-SQL, start the statement with SQL GET"
                        .formatted(wanted, peek().text));
    }
}
