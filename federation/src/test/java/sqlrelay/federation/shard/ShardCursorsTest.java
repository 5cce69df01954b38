package sqlrelay.federation.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.BitSet;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Row limits and pipelines, where no single member holds the portal or the transaction. */
class ShardCursorsTest {
    private static final int ROWS = 3000;

    private static Stage stage;

    @BeforeAll
    static void start() throws SQLException {
        stage = new Stage("<table name='t' key='id' method='hash'/>");
        stage.run("create table t (id int primary key)", "insert into t select generate_series(1, " + ROWS + ")");
    }

    @AfterAll
    static void stop() throws Exception {
        stage.close();
    }

    /** The rows are wide enough to spill to a file. */
    @ParameterizedTest
    @ValueSource(strings = {"", " order by id"})
    void aCursorGivesEveryRowOnceWhileOtherStatementsRun(String order) throws SQLException {
        stage.sharded.setAutoCommit(false);
        BitSet seen = new BitSet();
        try (PreparedStatement select = stage.sharded.prepareStatement("select id, repeat('x', 2000) from t" + order)) {
            select.setFetchSize(700);
            ResultSet rows = select.executeQuery();
            while (rows.next()) {
                assertThat(seen.get(rows.getInt(1))).isFalse();
                seen.set(rows.getInt(1));
                if (seen.cardinality() % 500 == 0) {
                    assertThat(stage.same("select id from t where id = ?", rows.getInt(1)))
                            .endsWith(rows.getString(1));
                }
            }
        } finally {
            stage.sharded.setAutoCommit(true);
        }
        assertThat(seen.cardinality()).isEqualTo(ROWS);
    }

    @Test
    void aBatchOutsideATransactionIsAllOrNothing() throws SQLException {
        try (PreparedStatement insert = stage.sharded.prepareStatement("insert into t values (?)")) {
            for (int id = -9; id <= 1; id++) {
                insert.setInt(1, id);
                insert.addBatch();
            }
            assertThatThrownBy(insert::executeBatch).hasMessageContaining("duplicate key");
        }
        assertThat(Stage.value(stage.sharded, "select count(*) from t where id < 1"))
                .isEqualTo("0");
    }
}
