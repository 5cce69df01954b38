package sqlrelay.sqlrsh.load;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.client.RelayConnection;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.load.CsvLoader.Target;
import sqlrelay.sqlrsh.tool.TableName;

/**
 * Loads a file that someone else made: works out its header, and checks its numbers and dates.
 *
 * @param columnNames the table's columns that the file has, or empty for all
 */
public record CsvImport(TableName table, List<String> columnNames, Header header) {
    private static final int LINES_OF_TITLES = 20;
    private static final String NO_TITLES = "Remove any lines above the header.";

    public enum Header {
        PRESENT,
        ABSENT,
        /** Present if the first row names columns of the table. */
        DETECT
    }

    /** As {@link CsvLoader#load}. */
    public long run(RelayConnection connection, CsvRows rows, LongConsumer progress) {
        List<Column> all = table.columns(connection);
        List<Column> chosen = new ArrayList<>(columnNames.isEmpty() ? all : List.of());
        for (String name : columnNames) {
            Column column = find(name, all);
            if (column == null) {
                throw new RelayError(
                        ErrorKind.INVALID_INPUT, table.sql() + " has no column \"" + name + "\"", listed(all), "");
            }
            chosen.add(column);
        }
        List<Target> targets = new ArrayList<>();
        for (Column column : header == Header.ABSENT ? chosen : readHeader(rows, chosen)) {
            targets.add(new Target(
                    TableName.quote(column.name(), connection.lexicalRules()),
                    HandWrittenCells.forType(column.type())));
        }
        return CsvLoader.load(connection, table.sql(), targets, rows, progress);
    }

    /** The columns in the file's order. */
    private List<Column> readHeader(CsvRows rows, List<Column> chosen) {
        do {
            if (!rows.next()) {
                return chosen;
            }
        } while (chosen.size() > 1 && rows.isEmptyLine());
        List<String> names = rows.names();
        List<Column> named = names.stream()
                .map(name -> find(name, chosen))
                .filter(Objects::nonNull)
                .toList();
        if (named.size() == names.size()) {
            if (new HashSet<>(named).size() < named.size()) {
                throw rows.error("the header names a column twice", "", "Remove one of the two.");
            }
            return named;
        }
        if (header == Header.DETECT && named.isEmpty()) {
            if (names.size() != chosen.size()) {
                throw rows.error(
                        "expected a header or " + chosen.size() + " values, but found " + names.size(),
                        listed(chosen),
                        rows.separatorHint(NO_TITLES));
            }
            rows.holdBack();
            rows.checkNext(LINES_OF_TITLES, () -> refuseLateHeader(rows, chosen));
            return chosen;
        }
        if (header == Header.PRESENT
                && !columnNames.isEmpty()
                && named.stream().allMatch(column -> inPlace(column, names, chosen))) {
            return chosen;
        }
        String unknown = names.stream()
                .filter(name -> find(name, chosen) == null)
                .findFirst()
                .orElseThrow();
        throw rows.error(
                "the header has \"" + unknown + "\", which is no column of " + table.sql(),
                listed(chosen),
                rows.separatorHint("The header must be the first line. To pass over it, list the columns in the"
                        + " file's order and add \"header\"; if it is data, add \"header false\"."));
    }

    /** In a table of text, a title and the header below it would otherwise load as rows. */
    private static void refuseLateHeader(CsvRows rows, List<Column> chosen) {
        if (rows.size() > 1 && rows.names().stream().allMatch(name -> find(name, chosen) != null)) {
            throw rows.error("this looks like the header", "", NO_TITLES + " If it is data, add \"header false\".");
        }
    }

    private static boolean inPlace(Column column, List<String> names, List<Column> chosen) {
        int index = chosen.indexOf(column);
        return index < names.size() && column.equals(find(names.get(index), chosen));
    }

    /** The column of exactly this name, or else the only one that differs just in letter case and outer spaces. */
    private static @Nullable Column find(String name, List<Column> columns) {
        List<Column> alike = columns.stream()
                .filter(column -> column.name().strip().equalsIgnoreCase(name.strip()))
                .toList();
        return alike.stream()
                .filter(column -> alike.size() == 1 || column.name().equals(name))
                .findFirst()
                .orElse(null);
    }

    private static String listed(List<Column> columns) {
        return columns.stream().map(Column::name).collect(Collectors.joining(", ", "the columns are ", ""));
    }
}
