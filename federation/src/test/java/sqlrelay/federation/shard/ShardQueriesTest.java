package sqlrelay.federation.shard;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import sqlrelay.federation.Tpch;

/** Three shards against one server. {@code -Dsqlrelay.statements} and {@code -Dsqlrelay.seed} make the random run longer. */
class ShardQueriesTest {
    private static final String TPCH_MAP = """
            <table name='region' method='reference'/><table name='nation' method='reference'/>
            <table name='supplier' key='s_suppkey'/><table name='customer' key='c_custkey'/>
            <table name='part' key='p_partkey'/><table name='partsupp' key='ps_partkey'/>
            <table name='orders' key='o_orderkey'/><table name='lineitem' key='l_orderkey'/>""";

    @Test
    void randomReadsAndWritesGiveTheSingleServersAnswers() throws SQLException {
        long seed = Long.getLong("sqlrelay.seed", 1);
        int count = Integer.getInteger("sqlrelay.statements", 250);
        RandomStatements statements = new RandomStatements(seed);
        Random random = new Random(seed);
        try (Stage stage = new Stage(RandomStatements.MAP)) {
            RandomStatements.TABLES.forEach(table -> stage.run(RandomStatements.definition(table)));
            IntStream.range(0, 30).forEach(any -> stage.same(statements.insert(), statements.bound()));
            int failed = 0;
            for (int step = 0; step < count; step++) {
                List<String> outcome = stage.same(statements.next(), statements.bound());
                failed += Stage.isError(outcome) ? 1 : 0;
                if (Stage.isError(outcome) || random.nextInt(6) == 0) {
                    stage.same(
                            Stage.isError(outcome)
                                    ? "rollback"
                                    : List.of("begin", "begin", "commit", "rollback")
                                            .get(random.nextInt(4)));
                }
            }
            RandomStatements.TABLES.forEach(table -> stage.run("table " + table));
            assertThat(failed).as("statements that failed on both").isLessThan(count / 8);
        }
    }

    /** With no room to gather rows in, every answer is the planner's. */
    @Test
    void allOfTpchGivesTheSingleServersAnswers() throws SQLException {
        try (Stage stage = new Stage(Stage.newShards(3), "shardgatherlimit='0'", TPCH_MAP)) {
            for (String table : Tpch.TABLES) {
                Tpch.load(stage.sharded, table);
                Tpch.load(stage.single, table);
            }
            stage.run("analyze");
            assertThat(stage.counts("lineitem")).allMatch(rows -> rows > 5000);
            SoftAssertions.assertSoftly(softly -> IntStream.rangeClosed(1, 22)
                    .forEach(number -> softly.check(() -> stage.run(Tpch.query(number, UnaryOperator.identity())))));
            // Without a lasting snapshot, each shard gets a query's fetches as one statement.
            stage.run("begin");
            IntStream.rangeClosed(1, 22).forEach(number -> stage.run(Tpch.query(number, UnaryOperator.identity())));
        }
    }
}
