package sqlrelay.daemons.route;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.route.Control.Kind;
import sqlrelay.daemons.session.Link;

class ControlReaderTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /* c */ START TRANSACTION READ ONLY;|BEGIN|BEGIN
            begin not atomic select 1; end|DATA|DATA
            rollback work to savepoint s|ROLLBACK_TO|ROLLBACK_TO
            commit prepared 'x'|DATA|DATA
            commit release|REFUSED|REFUSED
            set session transaction read only|MODE|SESSION
            set transaction.x = 1|SESSION|SESSION
            set @@autocommit = on|SESSION|AUTOCOMMIT_ON
            set autocommit = 0|SESSION|SESSION
            set completion_type = chain|SESSION|REFUSED
            set completion_type = 0|SESSION|SESSION
            set @was = @@completion_type, @@completion_type = 1|SESSION|REFUSED
            set completion_type = @OLD_COMPLETION_TYPE|SESSION|SESSION
            set @completion_type = 1, @autocommit = 1|SESSION|SESSION
            set @was = @@autocommit, autocommit = 1|SESSION|AUTOCOMMIT_ON
            set @x = f()|SESSION|DATA
            create table t (n int)|DATA|COMMITTING
            create temporary table t (n int)|DATA|DATA
            """)
    void eachDialectHasItsOwnControlStatements(String sql, Kind postgres, Kind mysql) {
        assertThat(ControlReader.read(sql, LexicalRules.POSTGRESQL).kind()).isEqualTo(postgres);
        assertThat(ControlReader.read(sql, LexicalRules.MYSQL).kind()).isEqualTo(mysql);
    }

    @Provide
    Arbitrary<List<String>> words() {
        return Arbitraries.of(
                        "begin start transaction commit rollback to savepoint release set local autocommit = @ ; ' \" /* */ -- x deallocate all discard show"
                                .split(" "))
                .list()
                .ofMaxSize(7);
    }

    @Property(tries = 1000, seed = "1")
    void anyTextIsCutIntoPiecesOfItself(@ForAll("words") List<String> words) {
        String sql = String.join(" ", words);
        for (LexicalRules rules : List.of(LexicalRules.POSTGRESQL, LexicalRules.MYSQL, LexicalRules.SQLITE)) {
            assertThat(Text.split(sql, new Link.Reading(rules, "")))
                    .isNotEmpty()
                    .allMatch(text -> sql.startsWith(text.sql(), text.offset()));
        }
    }
}
