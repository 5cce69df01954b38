package sqlrelay.daemons.replication.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;

class PlannerTest {
    private static final Catalog CATALOG =
            new Catalog("""
            R|s|t|t|TABLE
            C|s|t|id|id|int|nextval('q'::regclass)|
            C|s|t|v|v|int||
            C|s|t|at|at|timestamp|now()|
            K|s|t|t_key|id
            R|s|u|u|TABLE
            C|s|u|id|id|int||
            K|s|u|u_key|id
            R|s|child|child|TABLE
            F|s|child|s|u|u|d
            R|s|w|w|VIEW
            H|s|w|s|select * from u
            R|s|q|q|SEQUENCE
            M|s|writes|begin update u set id = 1; end|
            M|s|loops|select loops(), writes()|
            M|s|pure|select 1|
            R|s|owner|owner|TABLE
            C|s|owner|id|id|uuid|gen_random_uuid()|
            C|s|owner|v|v|text||
            K|s|owner|owner_key|id
            I||owner|counts()|WRITE|check
            R|s|owned|owned|TABLE
            F|s|owned|s|owner|u|d
            H|s|owned|u|touch()
            M|s|touch|begin new.at = now(); end|
            M|s|counted|with t as (select 1) select * from t|
            M|s|random|select writes()|
            M|s|counts|select count(*) > 0 from t|
            """.lines().map(line -> line.split("\\|", -1)).toList());

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            update t set v = v + 1 where id = $1                            | WRITE ROWS [t]
            UPDATE "t" x SET v = 1 WHERE (x.id = '5'::int AND v > 0);       | WRITE ROWS [t]
            update t set v = 1 where id = 5 or v = 2                        | WRITE TABLES [t]
            update t set v = 1 where id = v                                 | WRITE TABLES [t]
            update t set v = (select count(*) from u) where id = 5          | WRITE TABLES [t]
            update t set v = random() where id = 5                          | WRITE TABLES [t]
            update t set v = random()                                       | WRITE TABLES [t] compared
            update t set v = u.id from u where t.id = 5                     | WRITE TABLES [t] compared
            delete from u where id = 1                                      | WRITE TABLES [u, child]
            delete from w                                                   | WRITE TABLES [w, u, child]
            insert into t (v) values (1), (2)                               | WRITE ROWS [t]
            insert into u values (1), (2) on conflict do nothing            | WRITE TABLES [u]
            insert into u select id from t                                  | WRITE TABLES [u]
            insert into t (v) select id from u                              | WRITE TABLES [t] compared
            delete from t where id in (select id from t limit 1)            | WRITE TABLES [t] compared
            insert into owner (v) values (1) on conflict (v) do update set v = 2 | WRITE TABLES [owner, owned]
            insert into owner (v) values ('{"note": "see you tomorrow"}')   | WRITE ROWS [owner]
            insert into owner (v) values ('{2020-01-01,tomorrow}')          | WRITE TABLES [owner] compared
            update owner set v = (case when id = 1 then v end)::date where id = 1 | WRITE TABLES [owner] compared
            update owner set v = (trim(v))::date where id = 1               | WRITE TABLES [owner] compared
            insert into u values (pg_typeof(1)::int)                        | WRITE TABLES [u] compared
            insert into u values (cast(pg_typeof(1) as bigint))             | WRITE TABLES [u] compared
            insert into u values (length(pg_typeof(1)::text))               | WRITE ROWS [u]
            insert into u values (counted())                                | WRITE ROWS [u]
            insert into u values (random(1, 6))                             | WRITE TABLES [u, child]
            select loops()                                                  | WRITE TABLES [u, child]
            select pure() from t for update                                 | LEAD_ONLY ROWS []
            select nextval('q')                                             | DRAW ROWS []
            """)
    void locksAndComparesNoMoreThanItMust(String sql, String expected) {
        assertThat(describe(plan(sql, LexicalRules.POSTGRESQL))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            set statement a = 1 for update u set v = 1 where id = 1         | WRITE ROWS [u]
            set statement a = 1 for delete from t where id = 1              | WRITE ROWS [t]
            /*!40000 insert low_priority ignore u values (1) */             | WRITE ROWS [u]
            update t, child set t.v = 1                                     | WRITE TABLES [t, child] compared
            update t force index for order by (k), child set t.v = 1        | WRITE TABLES [t, child] compared
            delete t from child join t using (id)                           | WRITE TABLES [child, t] compared
            insert into u select count(*) v from t                          | WRITE TABLES [u]
            insert into u select count(*) + v from t                        | WRITE TABLES [u] compared
            insert into u select count(*) + (select t.v) from t             | WRITE TABLES [u] compared
            insert into u select v from t having count(*) > 0               | WRITE TABLES [u] compared
            insert into u select v + (select count(*) from owner) from t    | WRITE TABLES [u]
            select replace('a', 'b', 'c'), truncate(1, 0) from t            | LEAD_ONLY ROWS []
            """)
    void readsMariaDbsForms(String sql, String expected) {
        assertThat(describe(plan(sql, LexicalRules.MYSQL))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            with t as (select 1) select * from t                                  | []
            with a (n) as (select 1), t as not materialized (table a) table t     | []
            with recursive t as (select 1 union select * from t) select * from t  | []
            with t as (select * from t) select * from t                           | [t]
            with a as (table t), t as (select 1) table a                          | [t]
            with t as (select 1) select * from s.t                                | [t]
            (with t as (select 1) table t) union table t                          | [t]
            with t as (select 1) table t on conflict (id) do update set id = (table t) | [child, t]
            with t as (select 1) table t returning (table t)                      | [t]
            """)
    void aWithHidesTheTableOfItsNameOnlyInItsScope(String query, String read) {
        assertThat(plan("insert into u (id) " + query, LexicalRules.POSTGRESQL).read())
                .hasToString(read);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            (with w as (select * from t) select * from w) | [t]
            (with t as (select * from t) select * from t) | [t]
            (with w as (select 1) select * from t)        | []
            """)
    void mariaDbReadsTheTableInTheDefinitionsOfAnInnerWith(String inner, String read) {
        String sql = "insert into u (id) with t as (select 1) select * from " + inner + " z";
        assertThat(plan(sql, LexicalRules.MYSQL).read()).hasToString(read);
    }

    @Test
    void aLongDocumentOrProseIsNotTakenForTheTime() {
        String more = "and so on, ".repeat(9);
        assertThat(ClockWords.areIn("(\"" + more + "\",\"tomorrow 10:00\")")).isTrue();
        assertThat(ClockWords.areIn("{\"" + more + "\": [\"now\"]}")).isFalse();
        assertThat(ClockWords.areIn("{\"" + more + "\",\"now and then\"}")).isFalse();
        assertThat(ClockWords.areIn("Today 5 came, " + more)).isFalse();
    }

    @Test
    void spellsDefaultsOutAndLeavesTextAlone() {
        WritePlan plan =
                plan("insert into t (v) values (length('now() random()')), (2) -- now()", LexicalRules.POSTGRESQL);

        assertThat(plan.template().fill(List.of(List.of("7", "8"))))
                .isEqualTo(
                        "insert into t (v, id, at) "
                                + " values (length('now() random()'), 7, sqlrelay_same.\"now\"()), (2, 8, sqlrelay_same.\"now\"()) -- now()");
    }

    @Provide
    Arbitrary<String> soup() {
        return Arbitraries.of("""
                        insert into update set delete from t u w q values ( ) , ; = . default select where and id v 1 'q' ' "
                        now() random() nextval( next value for writes() on conflict returning limit with as alter table add
                        create temp copy load do $$ $1 ? @ :: [ ] /*! */ truncate prepare execute statement""".split("\\s+"))
                .list()
                .ofMaxSize(14)
                .flatMap(words -> Arbitraries.of(
                                "", "insert into t ", "update t set ", "delete from t ", "alter table t add ")
                        .map(opening -> opening + String.join(" ", words)));
    }

    @Property(seed = "1", tries = 1500)
    void anyTextIsPlannedOrRefusedAndNoWriteStaysOnTheLead(@ForAll("soup") String sql, @ForAll boolean postgres) {
        try {
            WritePlan plan = plan(sql, postgres ? LexicalRules.POSTGRESQL : LexicalRules.MYSQL);
            assertThat(plan.template().pieces()).isNotEmpty();
            if (sql.matches("(insert into|update|delete from) t .*")) {
                assertThat(plan.kind()).isEqualTo(WritePlan.Kind.WRITE);
            }
        } catch (RelayError refusal) {
            assertThat(refusal.kind()).isEqualTo(ErrorKind.UNSUPPORTED);
        }
    }

    private static WritePlan plan(String sql, LexicalRules rules) {
        return new Planner(sql, rules, false).plan(CATALOG, List.of("s"), Set.of());
    }

    private static String describe(WritePlan plan) {
        return plan.kind() + " " + plan.lock() + " " + plan.written()
                + (plan.doubt().isEmpty() ? "" : " compared");
    }
}
