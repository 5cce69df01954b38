package sqlrelay.relayctl;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The planner and its engine are in the jar, but cost an instance without shards or sources nothing. */
class NothingLoadedIT {
    @Test
    void aPlainInstanceLoadsNoClassOfCalciteOrDuckDb(@TempDir Path folder) {
        try (Installation bin = new Installation(Installation.CHECKOUT.resolve("bin"), folder)) {
            assertThat(bin.command("relayctl demo --command", "select 6 * 7 as answer")
                            .env("SQLRELAY_JAVA_OPTS", "-verbose:class")
                            .output())
                    .contains("answer", "org.sqlite.JDBC ")
                    .doesNotContain("org.apache.calcite", "org.duckdb", "sqlrelay.federation");
        }
    }
}
