package sqlrelay.federation.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.federation.shard.Stage.outcome;
import static sqlrelay.federation.shard.Stage.value;
import static sqlrelay.testkit.Tasks.meanwhile;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Definitions that come from another client, or another way. Key k of the table is on shard k / 10. */
class ShardDefinitionsTest {
    private static final String COUNT = "returns bigint language sql stable as 'select count(*) from t'";
    private static Stage stage;

    @BeforeAll
    static void start() throws SQLException {
        stage = new Stage(ShardTransactionsTest.MAP);
    }

    @AfterAll
    static void stop() throws SQLException {
        stage.close();
    }

    @BeforeEach
    void fill() {
        stage.run(
                "drop schema public cascade",
                "create schema public",
                "create table t (k int primary key, n int)",
                "insert into t values (1, 0), (11, 0), (21, 0)");
    }

    @Test
    void commitKeepsWhatOthersHaveDefinedMeanwhile() throws SQLException {
        stage.run("create view v as select k from t");
        try (Connection other = stage.relay.connect()) {
            for (int shift = 1; shift <= 3; shift++) {
                value(other, "begin; create table other" + shift + " ()");
                stage.run("create or replace view v as select k + " + shift + " as k from t");
                value(other, "commit");
                stage.run("select k from v");
            }
        }
    }

    @Test
    void rowMovesWithAColumnThatWasAddedWhileItWaited() throws Exception {
        try (Connection mover = stage.relay.connect()) {
            value(stage.sharded, "begin; alter table t add extra int; update t set extra = 7");
            Future<List<String>> move = meanwhile(() -> outcome(mover, "update t set k = 22 where k = 11"));
            stage.awaitLockWaits(1);
            value(stage.sharded, "commit");
            assertThat(move.get()).containsExactly("count 1");
        }
        assertThat(value(stage.sharded, "select extra from t where k = 22")).isEqualTo("7");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"cast (mood as bigint) with function total", "operator - (function = total, rightarg = mood)"})
    void existingCastOrOperatorThatReadsShardedRowsRefusesWhatHasItsType(String definition) {
        String use = definition.startsWith("cast") ? "%s::bigint" : "- %s";
        stage.run(
                "create type mood as enum ('glad')",
                "create type day as (moods mood[])",
                "create function total(mood) " + COUNT,
                "create function usual() returns mood language sql as $$ select enum_first(null::mood) $$",
                "create table diary (today day)",
                "create table log (n bigint)");
        defineDirectly(
                "create " + definition,
                "create function wrapped() returns bigint language sql as $$ select %s $$"
                        .formatted(use.formatted("'glad'::mood")),
                "create view shown as select " + use.formatted("(today).moods[1]") + " as n from diary",
                "alter table log alter n set default " + use.formatted("'glad'::mood"));

        for (String sql : List.of(
                "select " + use.formatted("'glad'::mood"),
                "select " + use.formatted("usual()") + " from t where k = 11",
                "select " + use.formatted("(today).moods[1]") + " from diary",
                "select wrapped()",
                "select n from shown",
                "insert into log default values",
                "do $$ begin perform " + use.formatted("usual()") + "; end $$")) {
            stage.refused(sql, "\"total\", which names \"t\"");
        }
        stage.run("select - k::bigint from t", "update t set n = 1 where k = 11", "select n from log");

        stage.run("create or replace function total(mood) returns bigint language sql as 'select 3::bigint'");
        stage.run("select wrapped()", "select n from shown");
    }

    @Test
    void existingCastBetweenBuiltInTypesRefusesAllUntilItIsDropped() {
        stage.run("create function total(point) " + COUNT);
        defineDirectly("create cast (point as bigint) with function total");
        stage.refused("select '(0,0)'::point::bigint", "cast from point to bigint");
        stage.run("drop cast (point as bigint)", "select k from t");
    }

    @Test
    void existingOperatorOnBuiltInTypesRefusesWhatHasItsSymbol() {
        stage.run("create function total(text) " + COUNT);
        defineDirectly("create operator - (function = total, rightarg = text)");
        stage.refused("select - k::text from t where k = 11", "operator -");
        stage.run("select k + 1 from t");
    }

    private static void defineDirectly(String... statements) {
        stage.shards.forEach(shard -> shard.execute(statements));
        stage.whole.execute(statements);
        // A name that the relay does not know has it read the catalog.
        assertThat(outcome(stage.sharded, "table unknown")).first().asString().startsWith("error");
    }
}
