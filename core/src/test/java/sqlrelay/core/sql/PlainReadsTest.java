package sqlrelay.core.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlainReadsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "select count(*), lower(name) from t where id in (1, 2); | true",
                "(select 'insert f(x)') | true",
                "(values (1)) | true",
                "with a as (select 1) table a | true",
                "delete from t returning * | false",
                "with a as (insert into t default values) select 1 | false",
                "select archive(id) from t | false",
                "select \"count\"(id) from t | false",
                "with gone as (delete from t returning *) select * from gone | false",
                "select 1 into t | false",
                "select 1; select 2 | false",
                "call p | false"
            })
    void onlyAQueryThatCannotWriteMayBeCutShort(String sql, boolean plain) {
        assertThat(PlainReads.isPlainRead(sql, LexicalRules.POSTGRESQL)).isEqualTo(plain);
    }
}
