package sqlrelay.daemons.backend.jdbc.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JdbcTypesTest {
    /** The first two are as Trino writes them. */
    @ParameterizedTest
    @CsvSource({
        "2020-01-02 03:04:05.120 Europe/Berlin, 2020-01-02 02:04:05.12+00",
        "2020-01-02 03:04:05 +05:30, 2020-01-01 21:34:05+00",
        "2020-01-02 03:04:05+05:30, 2020-01-02 03:04:05+05:30"
    })
    void zonedTimesEndInAnOffset(String given, String sent) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:");
                ResultSet rows = connection.createStatement().executeQuery("select '" + given + "'")) {
            rows.next();
            assertThat(JdbcTypes.zonedText(rows, 1)).isEqualTo(sent);
        }
    }
}
