package sqlrelay.daemons.firewall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.core.sql.LexicalRules.MYSQL;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.SecondBytes;
import sqlrelay.daemons.database.Database;

class ScriptTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT a,b FROM t WHERE x>=-5 AND y=$1           | select a, b from t where x >= ? and y = ?
            insert into t values (1,'a'), (-2, null),(3,'c') | insert into t values (?, ?)
            select a - 1, b::int[] from "T" where c is null  | select a - ?, b::int[] from "T" where c is null
            select 1 where a in (1, 2) and b in (select 1)   | select ? where a in (...) and b in (select ?)
            """)
    void signatureKeepsTheShapeAlone(String sql, String signature) {
        assertThat(AllowList.signaturesOf(sql, LexicalRules.POSTGRESQL)).containsExactly(signature);
    }

    @Test
    void nameThatBeginsWithDigitsIsNoValue() {
        assertThat(AllowList.signaturesOf("select 1 from db.2024_sales, 2024_01", MYSQL))
                .containsExactly("select ? from db.2024_sales, 2024_01");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            POSTGRESQL | select replace(a, 'b', 'c'), t.delete, "update" from t | true
            POSTGRESQL | select set_config('app.tenant', '5', true)             | true
            POSTGRESQL | declare c cursor for select 1                          | true
            POSTGRESQL | prepare transaction 'x'                                | false
            POSTGRESQL | commit prepared 'x'                                    | false
            POSTGRESQL | select (0::oid).lo_create                              | false
            MYSQL      | select insert('a', 1, 1, 'b'), truncate(1.5, 0) into @a, @b | true
            MYSQL      | set sql_mode = concat('a,', @@global.sql_mode)         | true
            MYSQL      | set @@global.x = 2                                     | false
            SQL_SERVER | declare @ int select @ delete from t                   | false
            MYSQL      | start slave                                            | false
            MYSQL      | set @a = 1, global x = 2                               | false
            SQL_SERVER | set nocount on select a from t                         | true
            SQL_SERVER | set nocount on delete from t                           | false
            SQL_SERVER | select 1 exec wipe                                     | false
            SQL_SERVER | commit shutdown                                        | false
            SQLITE     | pragma table_info(t)                                   | true
            SQLITE     | pragma user_version = 5                                | false
            SQLITE     | with c as (select 1) replace into t select * from c    | false
            ORACLE     | select s.nextval from dual                             | false
            ORACLE     | begin wipe; end;                                       | false
            """)
    void readsAreToldFromTheRest(Database database, String sql, boolean isRead) {
        assertThat(new Script(sql, database.rules(), database, false)
                        .statements.stream().allMatch(statement -> Reads.include(statement, database)))
                .isEqualTo(isRead);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select \\Ninto outfile 'f'",
                "select @1e+1.5into outfile 'f'",
                "select 1 --\177'\ninto outfile 'f' #'",
                "select 1 \303\240into outfile 'f'"
            })
    void noSpellingHidesAKeyword(String sql) {
        Script script = new Script(SecondBytes.mask(sql, "latin1", MYSQL), MYSQL, Database.MYSQL, false);
        assertThat(script.statements).noneMatch(statement -> Reads.include(statement, Database.MYSQL));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select /*!1 */",
                "select /*!1000001 */",
                "select /*! 1 /*! ,2 */",
                "select @\225`a",
                "set names latin1; select 1 \303\240into outfile 'f'",
                "execute immediate 'select 1 \303\240into @a'"
            })
    void whatServersReadDifferentlyIsRefused(String sql) {
        String masked = SecondBytes.mask(sql, sql.contains("\225") ? "gbk" : "utf8mb4", MYSQL);
        assertThatThrownBy(() -> new Script(masked, MYSQL, Database.MYSQL, false))
                .isInstanceOf(RelayError.class);
    }

    @Property(tries = 3000, seed = "9")
    void anyTextIsJudgedOrRefused(@ForAll("soup") String sql, @ForAll Database database, @ForAll boolean isGuess) {
        try {
            for (Statement statement : new Script(sql, database.rules(), database, isGuess).statements) {
                Reads.include(statement, database);
                CodeView view = CodeView.of(statement);
                assertThat(view.inner()).allMatch(span -> span.start() < span.end());
                assertThat(CodeView.withComments(statement.tokens())).isNotEmpty();
                assertThat(Signature.of(statement)).isNotEmpty();
            }
        } catch (RelayError refused) {
            assertThat(refused.kind()).isEqualTo(ErrorKind.FORBIDDEN);
        }
    }

    @Property(tries = 2000, seed = "9")
    void signatureIsItsOwnAndHasNoValue(@ForAll("code") String sql) {
        for (String signature : AllowList.signaturesOf(sql, LexicalRules.POSTGRESQL)) {
            assertThat(AllowList.signaturesOf(signature, LexicalRules.POSTGRESQL))
                    .containsExactly(signature);
            assertThat(signature).doesNotContain("secret", "42");
        }
    }

    @Provide
    Arbitrary<String> soup() {
        return join(
                "",
                "'~\"~`~\\~$$~/*~*/~/*!~/*M!100100~/*!80000~--~\n~;~(~)~[~]~.~,~@~ ~ ~ ~u&~x~e~1~?~\u00a0~do~execute~immediate"
                        + "~prepare~from~set~sql_mode~set_config~delete~values~in~language~create function~as");
    }

    @Provide
    Arbitrary<String> code() {
        return join(" ", "select~a~\"B c\"~'secret'~42~-42~$1~(~)~,~in~values~>=~-~*~/~::~null~is~;~/* secret */~t.a");
    }

    private static Arbitrary<String> join(String separator, String pieces) {
        return Arbitraries.of(List.of(pieces.split("~", -1)))
                .list()
                .ofMaxSize(20)
                .map(list -> String.join(separator, list));
    }
}
