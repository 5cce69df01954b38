package sqlrelay.daemons.translate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import sqlrelay.config.ConfigLoader;
import sqlrelay.core.sql.Lexer;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.TokenKind;
import sqlrelay.core.sql.Unquote;

class TranslatorTest {
    @Test
    void theScopeDecidesWhetherLiteralsAreTouched() {
        String sql = "select old, 'old', $x$old$x$";
        assertThat(apply("<pattern from='old' to='n\u00e9w'/>", sql)).isEqualTo("select n\u00e9w, 'old', $x$old$x$");
        assertThat(apply("<pattern from='old' to='new' scope='outsidequotes'/>", sql))
                .isEqualTo("select new, 'old', $x$old$x$");
        assertThat(apply("<pattern type='regex' from='^old$' to='new' scope='insidequotes'/>", sql))
                .isEqualTo("select old, 'new', $x$new$x$");
        assertThat(apply("<pattern from='old' to='new' scope='anywhere'/>", sql))
                .isEqualTo("select new, 'new', $x$new$x$");
    }

    @Test
    void byDefaultAMatchMaySpanALiteralButNotEndInOne() {
        String pattern = "<pattern type='regex' from='nvl\\((.*?)\\)' to='coalesce(\\1, $1)'/>";
        assertThat(apply(pattern, "nvl(a, 'b'), nvl(')'), 'nvl(c)'"))
                .isEqualTo("coalesce(a, 'b', $1), nvl(')'), 'nvl(c)'");
    }

    @Test
    void typesAndNesting() {
        assertThat(apply("<pattern type='cistring' from='A.' to=' '/>", "a.A.ab"))
                .isEqualTo("  ab");
        assertThat(apply("<pattern type='regex' from='a+' to='b' global='no'/>", "aa aa"))
                .isEqualTo("b aa");
        String nested = "<pattern type='regex' match='^create table .*'><pattern from='tinytext' to='text'/></pattern>";
        assertThat(apply(nested, "create table t (a tinytext default 'tinytext')"))
                .isEqualTo("create table t (a text default 'tinytext')");
        assertThat(apply(nested, "select tinytext")).isEqualTo("select tinytext");
    }

    @Test
    void normalizes() {
        Translator translator = of("<querytranslation module='normalize' removebackquotes='yes'/>"
                + "<querytranslation module='unheard-of' enabled='no'/>");
        assertThat(translator.translate(
                        "  SELECT/* a */*  ,\n'It\\'s  A',`b`c, `d e`, :Name FROM`T` WHERE ( X  /  2 ) # end",
                        LexicalRules.MYSQL))
                .isEqualTo("select *, 'It''s  A',b c, `d e`, :Name from T where (x/2)");
        assertThat(translator.translate("SELECT `A`.`b`c, '`d`', `e f` FROM`T`", LexicalRules.POSTGRESQL))
                .as("for a database that has no backticks")
                .isEqualTo("select A.b c, '`d`', `e f` from T");
        assertThat(translator.translate("SELECT 1--/**/(2), \\N", LexicalRules.MYSQL))
                .isEqualTo("select 1--(2), \\N");
    }

    @Test
    void aRunawayExpressionIsStopped() {
        assertThatThrownBy(() -> apply("<pattern type='regex' from='(.*a){12}b' to=''/>", "a".repeat(60)))
                .hasMessageContaining("too many steps");
        assertThatThrownBy(() -> apply("<pattern type='regex' from='(a|bc)*d' to=''/>", "abc".repeat(200_000)))
                .hasMessageContaining("too many steps");
    }

    @Test
    void noTextHasItsLiteralsChanged() {
        Translator translator = of("<querytranslation module='normalize' removebackquotes='yes'/>"
                + "<querytranslation module='patterns'><pattern type='regex' from='a+' to='z'/></querytranslation>");
        String[] pieces = {
            "a",
            "A",
            "x",
            " ",
            "\n",
            "'a'",
            "'a\\''",
            "\"a -- \"",
            "`x`",
            "/* ' */",
            "-- '\n",
            "-",
            "/",
            "(",
            ")",
            "1",
            ","
        };
        Random random = new Random(8);
        for (int round = 0; round < 20_000; round++) {
            StringBuilder sql = new StringBuilder();
            random.ints(random.nextInt(10), 0, pieces.length).forEach(index -> sql.append(pieces[index]));
            assertThat(literals(translator.translate(sql.toString(), LexicalRules.MYSQL)))
                    .as("%s", sql)
                    .isEqualTo(literals(sql.toString()));
        }
    }

    private static List<String> literals(String sql) {
        List<String> found = new ArrayList<>();
        for (Lexer lexer = new Lexer(sql, LexicalRules.MYSQL); lexer.next() != TokenKind.END; ) {
            if (lexer.kind() == TokenKind.STRING) {
                found.add(Unquote.string(lexer));
            }
        }
        return found;
    }

    private static String apply(String patterns, String sql) {
        return of("<querytranslation module='patterns'>" + patterns + "</querytranslation>")
                .translate(sql, LexicalRules.POSTGRESQL);
    }

    static Translator of(String modules) {
        return new Translator(ConfigLoader.parse("""
                        <instances><instance id='a' dbase='sqlite'><users><user user='a' password='b'/></users>
                        <connections><connection string='db=a'/></connections>
                        <querytranslations>%s</querytranslations></instance></instances>""".formatted(modules))
                .select(null)
                .orThrow()
                .instances()
                .get(0));
    }
}
