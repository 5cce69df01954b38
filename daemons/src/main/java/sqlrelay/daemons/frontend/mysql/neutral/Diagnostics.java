package sqlrelay.daemons.frontend.mysql.neutral;

import java.util.ArrayList;
import java.util.List;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Row;

/** The last statement's warnings and error, for SHOW WARNINGS. */
final class Diagnostics {
    static final List<Column> COLUMNS = List.of(
            Column.of("Level", ValueType.VARCHAR),
            Column.of("Code", ValueType.INTEGER),
            Column.of("Message", ValueType.VARCHAR));

    private static final int MOST = 64;

    private final List<Row> rows = new ArrayList<>();

    void add(String severity, RelayError notice) {
        String level =
                switch (severity) {
                    case "ERROR" -> "Error";
                    case "WARNING" -> "Warning";
                    default -> "Note";
                };
        long code = level.equals("Error") && notice.number() > 0 ? notice.number() : MyErrors.ER_UNKNOWN_ERROR;
        if (rows.size() < MOST) {
            rows.add(ArrayRow.ofTexts(level, Long.toString(code), notice.fullText()));
        }
    }

    List<Row> rows() {
        return List.copyOf(rows);
    }

    int count() {
        return rows.size();
    }

    void clear() {
        rows.clear();
    }
}
