package sqlrelay.daemons.javaclient;

import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.javaclient.Relays.POSTGRESQL;
import static sqlrelay.daemons.javaclient.Relays.rows;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class JdbcMetaDataTest {
    private interface Question {
        List<String> ask(DatabaseMetaData metaData, String catalog) throws SQLException;
    }

    @ParameterizedTest
    @EnumSource
    void describesTheCatalogAsTheDatabasesOwnDriverDoes(Relays relay) throws Exception {
        relay.database()
                .execute(
                        "create table shelf (id int not null primary key, label varchar(20) not null, constraint one_label unique (label))",
                        "create table shelved (id int not null primary key, shelf int, constraint on_shelf foreign key (shelf) references shelf (id))",
                        "create index by_shelf on shelved (shelf)",
                        "create view shelves as select * from shelf");
        List<Question> questions = List.of(
                (data, catalog) -> rows(
                        data.getTables(catalog, null, "shel%", new String[] {"TABLE", "VIEW"}),
                        "TABLE_SCHEM",
                        "TABLE_NAME",
                        "TABLE_TYPE"),
                (data, catalog) -> rows(
                        data.getColumns(catalog, null, "shelf", null),
                        "COLUMN_NAME",
                        "TYPE_NAME",
                        "IS_NULLABLE",
                        "ORDINAL_POSITION"),
                // Not for id: SQLite's driver calls its 64-bit integers INTEGER, and the relay corrects that.
                (data, catalog) -> rows(data.getColumns(catalog, null, "shelf", "label"), "DATA_TYPE", "COLUMN_SIZE"),
                (data, catalog) -> rows(data.getPrimaryKeys(catalog, null, "shelf"), "COLUMN_NAME", "KEY_SEQ"),
                (data, catalog) -> rows(
                        data.getImportedKeys(catalog, null, "shelved"), "PKTABLE_NAME", "FKCOLUMN_NAME", "FK_NAME"),
                (data, catalog) -> rows(data.getExportedKeys(catalog, null, "shelf"), "FKTABLE_NAME", "FKCOLUMN_NAME"),
                (data, catalog) ->
                        rows(data.getIndexInfo(catalog, null, "shelved", false, true), "INDEX_NAME", "COLUMN_NAME"),
                (data, catalog) -> List.of(data.getIdentifierQuoteString()
                        + data.storesLowerCaseIdentifiers()
                        + data.getDatabaseMajorVersion()));
        try (Connection direct = relay.database().connect();
                Connection relayed = relay.jdbc()) {
            DatabaseMetaData data = relayed.getMetaData();
            String catalog = direct.getCatalog();
            for (Question question : questions) {
                assertThat(question.ask(data, catalog))
                        .isNotEmpty()
                        .isEqualTo(question.ask(direct.getMetaData(), catalog));
            }
            assertThat(rows(data.getIndexInfo(catalog, null, "shelved", true, true), "COLUMN_NAME"))
                    .containsExactly("id");
            assertThat(rows(data.getCrossReference(catalog, null, "shelf", catalog, null, "shelved"), "FKCOLUMN_NAME"))
                    .containsExactly("shelf");
            assertThat(rows(data.getTypeInfo(), "TYPE_NAME")).isNotEmpty();
            assertThat(relayed.getSchema()).isEqualTo(direct.getSchema());
        }
    }

    /** A browser calls nearly all of them as it connects. */
    @ParameterizedTest
    @EnumSource
    void everyMethodAnswers(Relays relay) throws Exception {
        Map<Class<?>, Object> samples =
                Map.of(int.class, 1, boolean.class, true, String.class, "absent", Class.class, DatabaseMetaData.class);
        try (Connection connection = relay.jdbc()) {
            for (Method method : DatabaseMetaData.class.getMethods()) {
                Object[] arguments =
                        Stream.of(method.getParameterTypes()).map(samples::get).toArray();
                if (method.getReturnType() == ResultSet.class && arguments.length > 0) {
                    arguments[0] = null;
                }
                try {
                    assertThat(method.invoke(connection.getMetaData(), arguments))
                            .as(method.getName())
                            .isNotNull();
                } catch (InvocationTargetException thrown) {
                    // Some drivers refuse to list the keys of a table that does not exist.
                    assertThat(thrown.getCause())
                            .as(method.getName())
                            .isInstanceOf(SQLException.class)
                            .hasMessageContaining("absent");
                }
            }
        }
    }

    @Test
    void describesAStatementWithoutRunningIt() throws Exception {
        POSTGRESQL.database().execute("create table described (id int, price numeric(7, 2))");
        try (Connection connection = POSTGRESQL.jdbc();
                PreparedStatement statement =
                        connection.prepareStatement("insert into described values (1, ?) returning price")) {
            assertThat(statement.getParameterMetaData().getParameterType(1)).isEqualTo(Types.NUMERIC);
            ResultSetMetaData columns = statement.getMetaData();
            assertThat(List.of(
                            columns.getColumnLabel(1),
                            columns.getPrecision(1),
                            columns.getScale(1),
                            columns.getColumnClassName(1)))
                    .isEqualTo(List.of("price", 7, 2, "java.math.BigDecimal"));
        }
        assertThat(POSTGRESQL.database().queryLong("select count(*) from described"))
                .isZero();
    }
}
