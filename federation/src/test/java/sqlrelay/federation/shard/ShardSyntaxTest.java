package sqlrelay.federation.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.federation.shard.sql.CopyCommand;
import sqlrelay.federation.shard.sql.Outline;
import sqlrelay.federation.shard.sql.Shape;
import sqlrelay.federation.shard.sql.Span;
import sqlrelay.federation.shard.sql.Tokens;
import sqlrelay.federation.shard.sql.Use;
import sqlrelay.federation.shard.sql.Write;

class ShardSyntaxTest {
    @Provide
    Arbitrary<String> soup() {
        String words =
                "select from where ( ( ) ) [ ] , , . = and or in join left on using as with recursive insert into values update set"
                        + " delete returning conflict do merge when case end union for only lateral table t k $1 $0 1 'a' ' \" :: cast - force not csv to *";
        Arbitrary<String> verb =
                Arbitraries.of("select", "insert into", "update", "delete from", "with", "merge into", "copy", "(");
        return verb.flatMap(first -> Arbitraries.of(words.split(" "))
                .list()
                .ofMaxSize(24)
                .map(rest -> first + " " + String.join(" ", rest)));
    }

    @Property(tries = 5000, seed = "3")
    void anyTextIsReadWithoutFailing(@ForAll("soup") String sql) {
        Span text = Tokens.of(sql, LexicalRules.POSTGRESQL);
        Outline outline = Outline.read(text);
        outline.writes().forEach(Write::rows);
        CopyCommand.read(text).hasHeader();

        assertThat(outline.uses()).allMatch(use -> sql.contains(use.item().text()));
    }

    @Test
    void findsTablesWhereverTheyStand() {
        String sql = """
                with q as (table t1), t2 as (select from t2)
                select (select 1 from only (t3)), extract(day from x), a is distinct from b, array(select from s.t4 *) as from
                from q, t2, (t5 join t6 on exists (select from t7)) j, lateral f((select 1 from t8)), rows from (g()) r,
                    t9 tablesample system ((values (1) union select from t10))
                where case when a then (select from t11) end group by (select from t12)
                union (select from t13 order by (select from t14))""";

        List<String> found = Outline.read(Tokens.of(sql, LexicalRules.POSTGRESQL)).uses().stream()
                .map(Use::name)
                .toList();

        assertThat(found).containsExactlyInAnyOrder("t1 t2 t3 t4 t5 t6 t7 t8 t9 t10 t11 t12 t13 t14".split(" "));
    }

    @Test
    void shapesDifferInAllButLiterals() {
        assertThat(key("select 1 from t where k = 'a'")).isEqualTo(key("select 22 from t where k = $$b$$"));
        assertThat(key("select k /* trace 1 */ from t")).isEqualTo(key("select k /* trace 2 */ from t"));
        assertThat(key("select 1 from t1"))
                .isNotEqualTo(key("select 1 from t2"))
                .isNotEqualTo(key("select '1' from t1"));
    }

    @Test
    void deepNestingIsRefusedQuickly() {
        assertThatThrownBy(() -> Tokens.of("select " + "(".repeat(100_000), LexicalRules.POSTGRESQL))
                .hasMessageContaining("nest");
    }

    private static String key(String sql) {
        return new Shape(sql, LexicalRules.POSTGRESQL).key();
    }
}
