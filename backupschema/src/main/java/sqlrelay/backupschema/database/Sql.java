package sqlrelay.backupschema.database;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import sqlrelay.backupschema.archive.Table;
import sqlrelay.client.RelayConnection;
import sqlrelay.client.RelayCursor;
import sqlrelay.client.RelayResult;
import sqlrelay.client.Row;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.sqlrsh.tool.TableName;

/** Runs statements whose results are small. */
public final class Sql {
    private static final Pattern SECTION = Pattern.compile("(?m)^-- name: ");

    private final RelayConnection connection;
    private final LexicalRules rules;

    /** A catalog's row, in which NULL reads as empty, zero or false. */
    record Line(Row row) {
        String text(int column) {
            return Objects.requireNonNullElse(row.getString(column), "");
        }

        int number(int column) {
            return text(column).isBlank()
                    ? 0
                    : (int) Math.min(
                            Integer.MAX_VALUE, Long.parseLong(text(column).strip()));
        }

        boolean flag(int column) {
            return Set.of("1", "t", "true", "yes").contains(text(column).strip().toLowerCase(Locale.ROOT));
        }
    }

    Sql(RelayConnection connection) {
        this.connection = connection;
        this.rules = connection.lexicalRules();
    }

    /** The queries of a resource, each of which follows a line {@code -- name: NAME}. */
    static UnaryOperator<String> queries(String resource) {
        Map<String, String> queries = new HashMap<>();
        try (InputStream in = Objects.requireNonNull(Sql.class.getResourceAsStream(resource))) {
            SECTION.splitAsStream(new String(in.readAllBytes(), UTF_8)).skip(1).forEach(section -> {
                int end = section.indexOf('\n');
                queries.put(
                        section.substring(0, end),
                        section.substring(end).replaceAll("(?m)^ *--.*\n", "").strip());
            });
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return name -> Objects.requireNonNull(queries.get(name), name);
    }

    public RelayConnection connection() {
        return connection;
    }

    public void run(String... statements) {
        for (String statement : statements) {
            try (RelayCursor cursor = connection.cursor()) {
                cursor.sendQuery(statement).close();
            }
        }
    }

    List<Line> lines(String query) {
        return lines(cursor -> cursor.sendQuery(query));
    }

    List<Line> lines(Function<RelayCursor, RelayResult> request) {
        try (RelayCursor cursor = connection.cursor()) {
            RelayResult result = request.apply(cursor);
            List<Line> lines = new ArrayList<>();
            while (result.next()) {
                lines.add(new Line(result.row().copy()));
            }
            return lines;
        }
    }

    /** The first value of the first row, or empty. */
    String text(String query) {
        return lines(query).stream().findFirst().map(line -> line.text(0)).orElse("");
    }

    public String quote(String name) {
        return TableName.quote(name, rules);
    }

    public String quote(List<String> names) {
        return names.stream().map(this::quote).collect(joining(", "));
    }

    public String quote(Table table) {
        return (table.schema().isEmpty() ? "" : quote(table.schema()) + ".") + quote(table.name());
    }

    public String literal(String text) {
        String escaped = rules.family() == LexicalRules.Family.MYSQL ? text.replace("\\", "\\\\") : text;
        return "'" + escaped.replace("'", "''") + "'";
    }

    /** A foreign key as a table's constraint. The parent comes quoted. */
    public String foreignKey(List<String> columns, String parent, List<String> parentColumns, String actions) {
        return "foreign key (%s) references %s (%s)%s".formatted(quote(columns), parent, quote(parentColumns), actions);
    }
}
