package sqlrelay.daemons.backend.jdbc.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.classify.Reach;

class ReadingTest {
    private static final Catalog CATALOG =
            new Catalog(Set.of("a", "b", "parent"), Set.of("parent"), Set.of("v"), false);

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            select count(*) from A x, "b" where x.n in (1, 2) order by n, m; | a b | nothing
            select * from (select n from a) s left join (b) on s.n = b.n     | a b | nothing
            select * from a where n in b                                     | a b | nothing
            select * from a join b on a.n = b.n, unknown                     |     | nothing
            select * from a, (b, unknown)                                    |     | nothing
            select * from a, 'v'                                             |     | nothing
            select * from a, aux.b                                           |     | nothing
            select * from a where n in (select n from sqlite_master)         |     | nothing
            select date() from a                                             |     | nothing
            select "random"() from a                                         |     | nothing
            select * from a; select * from b                                 |     | anything
            delete from a                                                    |     | a
            with x as (select 1) replace into b select * from x              |     | b
            update parent set n = 1                                          |     | anything
            insert into v values (1)                                         |     | anything
            create index i on a (n)                                          |     | anything
            rollback to savepoint s                                          |     | nothing
            commit transaction prepared                                      |     | anything
            """)
    void readsAndWrites(String sql, String read, String written) {
        Reading reading = new Reading(sql, LexicalRules.SQLITE);
        assertThat(reading.tablesRead(CATALOG)).isEqualTo(read == null ? Set.of() : Set.of(read.split(" ")));
        Reach reach = reading.reach(CATALOG, false);
        assertThat(
                        reach.writesUnknown()
                                ? "anything"
                                : reach.mayWrite() ? String.join(" ", reach.written()) : "nothing")
                .isEqualTo(written);
    }

    @Property(tries = 2000, seed = "9")
    void noTextBreaksItAndWhatIsCachedWritesNothing(@ForAll("tokens") List<String> tokens) {
        for (LexicalRules rules : List.of(LexicalRules.SQLITE, LexicalRules.STANDARD, LexicalRules.POSTGRESQL)) {
            Reading reading = new Reading("select " + String.join(" ", tokens), rules);
            boolean mayWrite = reading.reach(CATALOG, false).mayWrite();
            assertThat(mayWrite && !reading.tablesRead(CATALOG).isEmpty()).isFalse();
        }
    }

    @Provide
    Arbitrary<List<String>> tokens() {
        return Arbitraries.of("select from join in into a b v ( ) , ; . ' \" ` [ ] x' U&\" \\ $$ /* -- é".split(" "))
                .list()
                .ofMaxSize(8);
    }
}
