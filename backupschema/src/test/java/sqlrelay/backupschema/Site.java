package sqlrelay.backupschema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.TestDatabase;

/** A database behind a relay, and the two commands run against it. */
final class Site implements AutoCloseable {
    final TestDatabase database;
    private final RunningRelay relay;

    record Outcome(int status, String out, String errors) {
        Outcome succeeds() {
            assertThat(status).as(errors).isZero();
            return this;
        }

        String failure(int expected) {
            assertThat(status).as(errors).isEqualTo(expected);
            return errors;
        }
    }

    Site(TestDatabase database) {
        this(database, RunningRelay.inFrontOf(database));
    }

    Site(TestDatabase database, RunningRelay.Builder builder) {
        this.database = database;
        this.relay = builder.listener("sqlrclient").start();
    }

    static Site of(String kind, String... statements) {
        TestDatabase database = TestDatabase.create(kind);
        database.execute(statements);
        return new Site(database);
    }

    /** With the statements of the resource KIND.sql, each of which ends its line with a semicolon. */
    static Site withSample(String kind) throws IOException {
        try (InputStream in = Site.class.getResourceAsStream(kind + ".sql")) {
            return of(kind, new String(in.readAllBytes(), UTF_8).split(";\n"));
        }
    }

    Outcome backup(Path folder, String... flags) {
        return backup(folder, new StringWriter(), flags);
    }

    Outcome backup(Path folder, StringWriter errors, String... flags) {
        return run(new BackupSchema(), errors, words("--output", folder, flags));
    }

    Outcome restore(Path folder, String... flags) {
        return run(new RestoreSchema(), words("--input", folder, flags));
    }

    private String[] words(String option, Path folder, String... flags) {
        Stream<String> first = Stream.of(
                "127.0.0.1",
                "",
                Integer.toString(relay.port("sqlrclient")),
                RunningRelay.USER,
                RunningRelay.PASSWORD,
                option,
                folder.toString());
        return Stream.concat(first, Stream.of(flags)).toArray(String[]::new);
    }

    static Outcome run(Tool tool, String... words) {
        return run(tool, new StringWriter(), words);
    }

    private static Outcome run(Tool tool, StringWriter errors, String... words) {
        StringWriter out = new StringWriter();
        int status = new CommandLine(tool)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(errors))
                .execute(words);
        return new Outcome(status, out.toString(), errors.toString());
    }

    /** Read directly: each row as its values with bars between. */
    List<String> rows(String query) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            while (result.next()) {
                List<String> values = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    boolean binary = result.getMetaData()
                            .getColumnTypeName(column)
                            .matches("(?i)bytea|\\w*blob( sub_type 0)?|.*binary.*|bit");
                    byte[] bytes = binary ? result.getBytes(column) : null;
                    values.add(
                            bytes != null
                                    ? "x" + HexFormat.of().formatHex(bytes)
                                    : binary ? null : result.getString(column));
                }
                rows.add(values.stream()
                        .map(value -> value == null ? "<null>" : value)
                        .collect(joining("|")));
            }
        }
        return rows;
    }

    @Override
    public void close() {
        relay.close();
    }
}
