package sqlrelay.daemons.backend.jdbc.cache;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.classify.Reach;

/**
 * What a text does to a JDBC database's tables. It knows next to no grammar: every name in it is taken
 * for the table of that name if there is one, and anything unusual is not cached and may write anything.
 */
final class Reading {
    /** Held along with the tables by whatever may change the catalog. No table's folded name is in capitals. */
    static final String SCHEMA = "SCHEMA";

    private static final Set<String> DATA_VERBS = words("select with values insert update delete merge replace");
    private static final Set<String> CONTROL_VERBS = words("begin start savepoint release rollback commit end");
    private static final Set<String> WRITES = words("insert update delete merge into");
    private static final Set<String> BEFORE_TABLE = words("from join table in");
    private static final Set<String> AFTER_TABLES = words("select where group having order union intersect except");

    /** What may stand before a parenthesis: keywords, types, and functions of their arguments alone. */
    private static final Set<String> OPENERS = words("""
            select distinct from join on using where and or not in exists any all as case when then else by having
            union intersect except over filter like between limit offset cast char varchar numeric decimal count sum min
            max avg row_number rank dense_rank coalesce nullif ifnull iif abs round floor ceil ceiling mod length
            char_length lower upper trim ltrim rtrim substr substring replace concat""");

    private static final Pattern VARYING = Pattern.compile("""
            current_.*|localtime.*|sys(date|time|timestamp)|next|nextval|currval|for|with|row_count|rdb\\$.*
            |sqlcode|sqlstate|gdscode""", Pattern.COMMENTS);

    private final Set<String> names = new HashSet<>();
    private final Set<String> sources = new HashSet<>();
    private String verb = "";
    private int tokens;
    private boolean several;
    private boolean writes;
    private boolean unusual;

    Reading(String sql, LexicalRules rules) {
        Lexer lexer = new Lexer(sql, rules);
        Deque<Boolean> outerInTables = new ArrayDeque<>();
        boolean inTables = false;
        boolean expectsTable = false;
        boolean callable = false;
        boolean ended = false;
        for (TokenKind kind; (kind = lexer.next()) != TokenKind.END; ) {
            if (lexer.isSymbol(';')) {
                ended = true;
                continue;
            }
            several |= ended;
            unusual |= lexer.unterminated() || lexer.isSymbol('@') || lexer.isSymbol('`') || lexer.isSymbol('{');
            String name = nameOf(lexer);
            String word = kind == TokenKind.WORD ? name : "";
            verb = tokens++ == 0 ? word : verb;
            if (lexer.isSymbol('(')) {
                unusual |= callable;
                outerInTables.push(inTables);
                inTables = expectsTable = expectsTable && inTables;
            } else if (lexer.isSymbol(')')) {
                inTables = !outerInTables.isEmpty() && outerInTables.pop();
                expectsTable = false;
            } else if (AFTER_TABLES.contains(word)) {
                inTables = expectsTable = false;
            } else if (expectsTable) {
                sources.add(name); // For a qualified name this is the schema, which is no table.
                expectsTable = false;
            } else {
                inTables |= word.equals("from") || word.equals("join");
                expectsTable = BEFORE_TABLE.contains(word) || (inTables && lexer.isSymbol(','));
            }
            names.add(name);
            writes |= WRITES.contains(word);
            unusual |= VARYING.matcher(word).matches();
            callable = kind == TokenKind.QUOTED_IDENTIFIER || (kind == TokenKind.WORD && !OPENERS.contains(word));
        }
    }

    /** The raw names of all that it depends on, if it is a repeatable read of plain tables; otherwise none. */
    Set<String> tablesRead(Catalog catalog) {
        boolean plain = verb.equals("select")
                && !(several || writes || unusual)
                && catalog.tables().containsAll(sources)
                && !names(catalog.others());
        return plain ? tablesNamed(catalog) : Set.of();
    }

    /** @param pinned whether the session may have temporary objects, which the catalog doesn't show */
    Reach reach(@Nullable Catalog catalog, boolean pinned) {
        // With more words, it may be H2's COMMIT TRANSACTION of a prepared one.
        boolean control = verb.equals("rollback") || (CONTROL_VERBS.contains(verb) && tokens <= 2);
        if (tokens == 0 || (control && !several)) {
            return writing(Set.of(), false);
        }
        if (several || !DATA_VERBS.contains(verb)) {
            return writing(Set.of(SCHEMA), true);
        }
        if (catalog == null || (catalog.hasCode() && tablesRead(catalog).isEmpty())) {
            return writing(Set.of(), true);
        }
        return writes
                ? writing(tablesNamed(catalog), pinned || names(catalog.spreading()) || names(catalog.others()))
                : writing(Set.of(), false);
    }

    private static Reach writing(Set<String> tables, boolean anything) {
        return new Reach(tables, anything, false, "", "", false);
    }

    private boolean names(Set<String> objects) {
        return objects.contains(Catalog.ANYWHERE) || !Collections.disjoint(objects, names);
    }

    private Set<String> tablesNamed(Catalog catalog) {
        return names.stream()
                .filter(catalog.tables()::contains)
                .map(Utf8View::of)
                .collect(Collectors.toUnmodifiableSet());
    }

    /** SQLite takes a string for a name where only a name can stand. */
    private static String nameOf(Lexer lexer) {
        return switch (lexer.kind()) {
            case WORD -> Catalog.fold(lexer.text());
            case QUOTED_IDENTIFIER -> Catalog.fold(Unquote.identifier(lexer));
            case STRING ->
                lexer.rules().family() == LexicalRules.Family.SQLITE ? Catalog.fold(Unquote.string(lexer)) : "";
            default -> "";
        };
    }

    private static Set<String> words(String text) {
        return Set.of(text.split("\\s+", -1));
    }
}
