package sqlrelay.daemons.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;
import static sqlrelay.daemons.replication.Sql.backend;
import static sqlrelay.daemons.replication.Sql.serving;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.TestDatabase;

class UnlikeCopyTest {
    @ParameterizedTest
    @EnumSource
    void copyWithAnotherSettingIsNotAdmittedAndTheSettingIsNamed(Kind kind) {
        List<TestDatabase> copies = kind.newCopies(2);
        TestDatabase odd = copies.get(1);
        odd.execute("alter database " + odd.queryText(kind.pick("select current_database()", "select database()"))
                + kind.pick(" set search_path = public, zoë", " collate latin1_bin"));

        try (RunningRelay relay = kind.start(copies)) {
            assertThatThrownBy(() -> backend(relay).verify("").join())
                    .extracting(failure -> RelayError.from(failure).fullText(), STRING)
                    .contains(kind.pick("search_path public, \"zoë\"", "collation_database latin1_bin")
                            + ", and the lead");
            assertThat(serving(relay)).containsExactly("db0");
        }
    }
}
