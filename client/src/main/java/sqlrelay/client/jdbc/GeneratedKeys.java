package sqlrelay.client.jdbc;

import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import sqlrelay.client.RelayResult;
import sqlrelay.client.Row;
import sqlrelay.core.Column;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;

/** The keys that an execution or a whole batch generated. */
final class GeneratedKeys {
    private final List<Row> rows = new ArrayList<>();
    private List<Column> columns;

    /** Takes the names that were asked for, if any. */
    GeneratedKeys(List<String> names) {
        columns = List.of(Column.of(names.isEmpty() ? "GENERATED_KEY" : names.get(0), ValueType.BIGINT));
    }

    void addFrom(RelayResult result, JdbcSql sql) {
        if (sql.returnsKeys()) {
            columns = result.columns();
            rows.addAll(HeldResultSet.rowsOf(result, 0));
        }
        for (Value key : result.generatedKeys()) {
            columns = List.of(Column.of(columns.get(0).name(), key.type()));
            rows.add(Row.of(columns, List.of(key)));
        }
    }

    ResultSet toResultSet(JdbcStatement statement) {
        return new HeldResultSet(statement, columns, rows);
    }
}
