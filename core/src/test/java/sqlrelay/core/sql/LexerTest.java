package sqlrelay.core.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.core.sql.LexicalRules.MYSQL;
import static sqlrelay.core.sql.LexicalRules.ORACLE;
import static sqlrelay.core.sql.LexicalRules.POSTGRESQL;
import static sqlrelay.core.sql.LexicalRules.SQLITE;
import static sqlrelay.core.sql.LexicalRules.SQL_SERVER;
import static sqlrelay.core.sql.LexicalRules.STANDARD;

import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class LexerTest {
    private static final List<LexicalRules> ALL_RULES = List.of(
            STANDARD,
            POSTGRESQL,
            LexicalRules.postgresql(false),
            MYSQL,
            LexicalRules.mysql(true, true),
            SQLITE,
            SQL_SERVER,
            ORACLE);

    @Test
    void cutsPostgresText() {
        assertThat(tokens(
                        "a$1 $2::t /* /* */ ' */ $x$ $$;$x$ E'\\'' '\\' U&\"a\"\"b\" 1.5e-3 1..2 0x1F 1_000",
                        POSTGRESQL))
                .containsExactly(
                        "a$1",
                        "$2",
                        "::",
                        "t",
                        "$x$ $$;$x$",
                        "E'\\''",
                        "'\\'",
                        "U&\"a\"\"b\"",
                        "1.5e-3",
                        "1",
                        ".",
                        ".2",
                        "0x1F",
                        "1_000");
        assertThat(tokens("E'a' -- '\n '\\'' 'b' --x\ry", POSTGRESQL)).containsExactly("E'a' -- '\n '\\''", "'b'", "y");
        assertThat(tokens("'\\'' x'\\' y", LexicalRules.postgresql(false))).containsExactly("'\\''", "x'\\'", "y");
    }

    @Test
    void joinsOperatorsAsPostgresDoes() {
        assertThat(tokens("a=-1 b->>c d@-e f<=/*x*/g *+-h", POSTGRESQL))
                .containsExactly(
                        "a", "=", "-", "1", "b", "->>", "c", "d", "@-", "e", "f", "<=", "g", "*", "+", "-", "h");
    }

    @Test
    void cutsOtherDialects() {
        assertThat(tokens("`a``b` \"c\\\"\" # x\n 1--2 -- y\n /*!50000 z */ /* /* */ 1st", MYSQL))
                .containsExactly("`a``b`", "\"c\\\"\"", "1", "-", "-", "2", "/*!50000", "z", "*/", "1st");
        assertThat(tokens("'\\' \"\\\"", LexicalRules.mysql(true, true))).containsExactly("'\\'", "\"\\\"");
        assertThat(tokens("[a;] `b` $c", SQLITE)).containsExactly("[a;]", "`b`", "$", "c");
        assertThat(tokens("[a]]b] N'c'", SQL_SERVER)).containsExactly("[a]]b]", "N'c'");
        assertThat(tokens("q'[it's]' nq'!a'b!'", ORACLE)).containsExactly("q'[it's]'", "nq'!a'b!'");
    }

    @Test
    void namesOnMysqlMayBeginWithDigits() {
        assertThat(tokens("db.2024_sales t.1e5 1.5_0", MYSQL))
                .containsExactly("db", ".", "2024_sales", "t", ".", "1e5", "1.5", "_0");
        for (String name : List.of("2024_01", "0b2b", "0x1g", "0X1", "0o7", "1$")) {
            assertThat(first(name, MYSQL).isWord(Unquote.lowerCase(name)))
                    .as(name)
                    .isTrue();
        }
        for (String number : List.of("0", "0x1f", "0b01", "1e+2", ".5", "0.5")) {
            Lexer lexer = first(number, MYSQL);
            assertThat(List.of(lexer.kind(), lexer.text())).containsExactly(TokenKind.NUMBER, number);
        }
    }

    @Test
    void mysqlsCornersHideNoKeyword() {
        assertThat(tokens("/*!50000.5into*/", MYSQL)).containsExactly("/*!50000", ".5", "into", "*/");
        assertThat(tokens("/*!50000x'1f'*/ @1e1x'a'", MYSQL))
                .containsExactly("/*!50000", "x'1f'", "*/", "@", "1e1x", "'a'");
        assertThat(tokens("t.x'\\'' into @b'\\'' x'1f'", MYSQL))
                .containsExactly("t", ".", "x", "'\\''", "into", "@", "b", "'\\''", "x'1f'");
    }

    @Test
    void cutsAsMariaDbDoes() {
        assertCuts(MYSQL, "\\N", "into");
        assertCuts(MYSQL, "@", "1e", "+", "1.5", "into");
        assertCuts(MYSQL, "@", "a.5.b", ",", "@", "@", "session", ".", "x");
        assertCuts(MYSQL, "t", ".", "n", "'a'", ",", "@", "n", "'a'", ",", "n'a'");
        assertCuts(MYSQL, "$1a", ",", "$1");
        assertCuts(MYSQL, "/*!", "1234", "*/", "/*!100000", "7", "*/");
        assertCuts(MYSQL, "/*!", "a", "/*M!", "b", "*/", "*", "/");
        assertThat(tokens("1--\177'\n2", MYSQL)).containsExactly("1", "2");
    }

    @Test
    void cutsAsSqliteDoes() {
        assertCuts(SQLITE, "$a(')", ",", ":a::b(--)", ",", "@a(/*)", ",", "#a([)", ",", "$1a");
        assertCuts(SQLITE, "n", "'a'", ",", "b", "'a'", ",", "x'1f'", ",", ":", "x", "'a'");
        assertThat(tokens("\uFEFFdelete " + Utf8View.of("\uFEFFfrom"), SQLITE)).containsExactly("delete", "from");
        assertThat(Placeholders.names("select $1::int", SQLITE, "$")).containsExactly("1");
    }

    @Test
    void readsEachCharacterSetAsItsServerDoes() {
        assertMaskedCuts("gbk", MYSQL, "`\\\225`'`", ",", "'\\\225\\''", ",", "'\225\\'");
        assertMaskedCuts("big5", MYSQL, "'\225\\''", ",", "'\263\\'");
        assertMaskedCuts("GBK", LexicalRules.postgresql(false), "'\\\225\\'", ",", "1");
        assertThat(SecondBytes.mask("\303\240into'\240'", "latin1", MYSQL)).isEqualTo("\303 into'\240'");
    }

    @Test
    void reportsWhatNeverEnds() {
        for (String sql : List.of("'a''", "E'a\\'", "\"a", "$a$ $b$", "/* /* */", "x'1")) {
            Lexer lexer = first(sql, POSTGRESQL);
            assertThat(lexer.unterminated()).as(sql).isTrue();
            assertThat(lexer.end()).isEqualTo(sql.length());
        }
    }

    @Test
    void undoesQuotes() {
        assertThat(Unquote.identifier(first("ÄbC", POSTGRESQL))).isEqualTo("Äbc");
        assertThat(Unquote.identifier(first("U&\"d!0061t!+000061!!\" UESCAPE '!'", POSTGRESQL)))
                .isEqualTo("data!");
        assertThat(Unquote.identifier(first("[a]]B]", SQL_SERVER))).isEqualTo("a]B");
        assertThat(Unquote.string(first("E'\\n\\101\\xc3\\xa9\\ud83d\\ude00''\\''\n'é'", POSTGRESQL)))
                .isEqualTo("\nAé😀''é");
        assertThat(Unquote.string(first("$a$'$$'$a$", POSTGRESQL))).isEqualTo("'$$'");
        assertThat(Unquote.string(first("\"\\0\\%\\\"\"\"\"", MYSQL))).isEqualTo("\0\\%\"\"");
        assertThat(Unquote.string(first("q'{a'b}'", ORACLE))).isEqualTo("a'b");
    }

    @Test
    void fingerprintsHoldNoValuesOrComments() {
        assertThat(Fingerprint.of(
                        "/* key */ SELECT  a,\n'x' FROM t WHERE b IN (1, -2, $3) AND c in (d, 4);", POSTGRESQL))
                .isEqualTo("SELECT a, ? FROM t WHERE b IN (...) AND c in (d, ?)");
        assertThat(Fingerprint.of("alter role r password 'secret", POSTGRESQL)).isEqualTo("alter role r password ?");
        assertThat(Fingerprint.of("a ".repeat(5000), POSTGRESQL)).hasSize(Fingerprint.MAX_LENGTH + 3);
    }

    @Test
    void splitsOutsideBodies() {
        assertSplits(
                POSTGRESQL,
                "begin",
                "create function f() returns int begin atomic select case when true then 1 end; select 2 as end; end",
                "create procedure p() begin atomic end",
                "create rule r as on insert to t do (notify a; notify b)",
                "do $$ begin; end $$",
                "end");
        assertSplits(
                SQLITE, "create temp trigger t after insert on a begin select case 1 when 1 then 2 end; end", "end");
        assertSplits(
                MYSQL,
                "create definer = `a`@`b` procedure p() begin declare end_ int; l: loop if a then select if(1, 2, 3);"
                        + " end if; end loop l; repeat select end from t; until a end repeat; case a when 1 then"
                        + " set b = case when c then if(1, 2, 3) end; end case; end",
                "create trigger t before insert on a for each row if new.a then set new.b = 1; end if",
                "create trigger t before insert on a for each row set new.b = 1",
                "create procedure p() begin select begin, end from periods where begin > 1 order by begin; end",
                "begin not atomic select 1; end",
                "begin",
                "/*!40101 set a = 1 */");
        assertSplits(ORACLE, "declare a int; begin if a then null; end if; end", "select 1 from dual");
        assertSplits(
                STANDARD,
                "create procedure p as declare a int; begin a = case when b then 1 end; end",
                "execute block as begin exit; end",
                "select 1");
    }

    @Test
    void theLastStatementTellsWhetherItIsComplete() {
        for (String sql : List.of("a; b", "a; ';", "a; /* ;", "create function f() begin atomic select 1;")) {
            assertThat(StatementSplitter.split(sql, POSTGRESQL)).last().matches(last -> !last.terminated(), sql);
        }
        assertThat(StatementSplitter.split(";; a; -- b", POSTGRESQL))
                .containsExactly(new StatementSplitter.Statement(3, 4, true, false, 5));
    }

    @Property(tries = 5000, seed = "1")
    void anyTextIsCoveredByItsTokens(@ForAll("noise") String sql) {
        for (LexicalRules rules : ALL_RULES) {
            Lexer lexer = new Lexer(sql, rules);
            int position = 0;
            while (lexer.nextWithComments() != TokenKind.END) {
                assertThat(sql.substring(position, lexer.start()).isBlank() && lexer.end() > lexer.start())
                        .isTrue();
                position = lexer.end();
                if (lexer.kind() == TokenKind.STRING) {
                    Unquote.string(lexer);
                } else if (lexer.kind() == TokenKind.QUOTED_IDENTIFIER) {
                    Unquote.identifier(lexer);
                }
            }
            assertThat(sql.substring(position)).isBlank();
            StatementSplitter.split(sql, rules);
            Fingerprint.of(sql, rules);
        }
    }

    @Provide
    Arbitrary<String> noise() {
        return Arbitraries.of(("'|'|\"|`|[|]|\\|$|$a$|e|u&|q|n|x|0|1|.|-|--|/*|*/|!|#|;|(|)|\n| |é|\\u|d800|+|uescape "
                                + "|in |create trigger |begin |end |U&'")
                        .split("\\|", -1))
                .list()
                .ofMaxSize(20)
                .map(pieces -> String.join("", pieces));
    }

    private static void assertCuts(LexicalRules rules, String... tokens) {
        assertMaskedCuts("", rules, tokens);
    }

    private static void assertMaskedCuts(String characterSet, LexicalRules rules, String... tokens) {
        assertThat(tokens(SecondBytes.mask(String.join("", tokens), characterSet, rules), rules))
                .map(SecondBytes::unmask)
                .containsExactly(tokens);
    }

    private static void assertSplits(LexicalRules rules, String... statements) {
        String sql = String.join(";\n", statements);
        assertThat(StatementSplitter.split(sql, rules))
                .map(statement -> statement.text(sql))
                .containsExactly(statements);
    }

    private static Lexer first(String sql, LexicalRules rules) {
        Lexer lexer = new Lexer(sql, rules);
        lexer.next();
        return lexer;
    }

    private static List<String> tokens(String sql, LexicalRules rules) {
        List<String> tokens = new ArrayList<>();
        for (Lexer lexer = first(sql, rules); lexer.kind() != TokenKind.END; lexer.next()) {
            if (rules.equals(POSTGRESQL)) {
                lexer.joinOperator();
            }
            tokens.add(lexer.text());
        }
        return tokens;
    }
}
