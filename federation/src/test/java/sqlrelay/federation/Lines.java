package sqlrelay.federation;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A result as text to compare: a line of names and types, and then the rows. */
public final class Lines {
    private Lines() {}

    public static List<String> of(ResultSet rows) throws SQLException {
        ResultSetMetaData columns = rows.getMetaData();
        StringJoiner heading = new StringJoiner("|");
        for (int at = 1; at <= columns.getColumnCount(); at++) {
            heading.add(columns.getColumnLabel(at) + ":" + columns.getColumnTypeName(at));
        }
        List<String> lines = new ArrayList<>(List.of(heading.toString()));
        while (rows.next()) {
            StringJoiner line = new StringJoiner("|");
            for (int at = 1; at <= columns.getColumnCount(); at++) {
                line.add(rows.getString(at));
            }
            lines.add(line.toString());
        }
        return lines;
    }
}
