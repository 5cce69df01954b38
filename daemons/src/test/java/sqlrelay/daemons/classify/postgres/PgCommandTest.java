package sqlrelay.daemons.classify.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import sqlrelay.daemons.classify.postgres.PgCommand.Kind;
import sqlrelay.daemons.classify.postgres.SequenceCall.Place;

class PgCommandTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            PREPARE Abc (int) AS select $1               | PREPARE           | abc
            prepare transaction as select 1              | PREPARE           | transaction
            prepare transaction 'x'                      | OTHER             | ``
            execute "A""b"(1)                            | EXECUTE           | A"b
            explain (analyze) execute p                  | EXECUTE           | p
            explain analyze create table t as execute p  | EXECUTE           | p
            deallocate prepare p                         | DEALLOCATE        | p
            deallocate prepare                           | DEALLOCATE        | prepare
            deallocate "all"                             | DEALLOCATE        | all
            deallocate prepare all                       | DEALLOCATE_ALL    | ``
            discard all                                  | DISCARD_ALL       | ``
            discard sequences                            | DISCARD_SEQUENCES | ``
            reset "App".Tenant                           | RESET             | app.tenant
            reset role                                   | RESET             | role
            set session authorization default            | RESET             | session_authorization
            set time zone local                          | RESET             | timezone
            set work_mem = default                       | RESET             | work_mem
            set work_mem = 'default'                     | OTHER             | ``
            set local work_mem to default                | RESET_LOCAL       | work_mem
            reset all                                    | RESET_ALL         | ``
            listen "Jobs"                                | LISTEN            | Jobs
            """)
    void findsKindAndName(String sql, Kind kind, String name) {
        assertThat(PgCommand.parse(sql, TextRules.DEFAULT)).containsExactly(new PgCommand(kind, name, 0, sql.length()));
    }

    @Test
    void listsStatementsInOrderWithNamesCutAsTheServerCutsThem() {
        assertThat(PgCommand.parse(" select ';';; listen " + "a".repeat(70) + " ;", TextRules.DEFAULT))
                .containsExactly(
                        new PgCommand(Kind.OTHER, "", 1, 11), new PgCommand(Kind.LISTEN, "a".repeat(63), 14, 91));
    }

    @Test
    void findsSequenceCalls() {
        String sql =
                "select LastVal ( ), 'lastval()', mine.currval(1), lastval, pg_catalog . \"currval\"( f('a)', 1) -- x\n)";
        assertThat(SequenceCall.find(sql, TextRules.DEFAULT))
                .containsExactly(
                        new SequenceCall(true, 7, 18, "", sql.length(), Place.EXPRESSION),
                        new SequenceCall(
                                false,
                                sql.indexOf("pg_catalog"),
                                sql.length(),
                                "f('a)', 1)",
                                sql.length(),
                                Place.EXPRESSION));
    }
}
