package sqlrelay.sqlrsh.tool;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;

class StatementsTest {
    private static final LexicalRules RULES = LexicalRules.POSTGRESQL;

    @Test
    void knowsWhatDestroys() {
        assertThat(List.of(
                        "DROP table t",
                        "truncate t",
                        "alter table t drop column c",
                        "delete from t -- where",
                        "update t set a = (select 1 where true)",
                        "with d as (delete from t returning *) select * from d where true"))
                .allMatch(sql -> Statements.isDestructive(sql, RULES));
        assertThat(List.of(
                        "select 'drop'",
                        "delete from t where a = 1",
                        "alter table t add c int",
                        "with a as (select 1) select * from a for update",
                        "with d as (delete from t where a returning *) select * from d"))
                .noneMatch(sql -> Statements.isDestructive(sql, RULES));
    }

    @Test
    void theCaretCountsCellsAndShowsNoPassword() {
        RelayError error = new RelayError(ErrorKind.DATABASE, "bad \033[2J", "why", "fix").withCodes("42601", 0);

        assertThat(ErrorText.of("ERROR", error.withPosition(15), "select\n\t'😀日', x from t"))
                .isEqualTo("""
                ERROR 42601: bad \\x1B[2J
                LINE 2:  '😀日', x from t
                                 ^
                DETAIL: why
                HINT: fix
                """);
        assertThat(ErrorText.of("ERROR", error.withPosition(3), "altr role a password 'hunter2'"))
                .doesNotContain("hunter2");
    }

    @Test
    void aTablesNameNeverActsAsSql() {
        assertThat(TableName.parse("Shop.\"Order \"\"x\"\"\"", RULES).parts()).containsExactly("shop", "Order \"x\"");
        assertThat(TableName.parse("t; drop table \"t", RULES).sql()).isEqualTo("\"t; drop table \"\"t\"");
        assertThat(TableName.parse("t --", LexicalRules.MYSQL).sql()).isEqualTo("`t --`");
    }
}
