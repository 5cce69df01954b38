package sqlrelay.federation;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.EmbeddedDatabases;
import sqlrelay.testkit.MariaDbServer;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;
import sqlrelay.testkit.TestDatabase;

/**
 * A router over PostgreSQL (pg), MariaDB (my) and SQLite (lite), beside one PostgreSQL database that has each source's
 * tables in a schema of its name, so that the same text runs on both.
 */
final class Federation implements AutoCloseable {
    static final List<String> SOURCES = List.of("pg", "my", "lite");

    final PostgresDatabase single;
    final Map<String, TestDatabase> sources = new LinkedHashMap<>();
    final RunningRelay relay;

    /** The attributes are the router's. */
    Federation(String attributes) {
        this(attributes, Map.of());
    }

    Federation(String attributes, Map<String, TestDatabase> others) {
        this(attributes, others, PostgresServer.shared()::createDatabase);
    }

    /** The supplier makes pg's database and the single server's. */
    Federation(String attributes, Map<String, TestDatabase> others, Supplier<PostgresDatabase> databases) {
        single = databases.get();
        sources.put("pg", databases.get());
        sources.put("my", MariaDbServer.shared().createDatabase());
        sources.put("lite", EmbeddedDatabases.sqlite());
        sources.putAll(others);
        StringBuilder members = new StringBuilder();
        StringBuilder named = new StringBuilder();
        sources.forEach((name, database) -> {
            single.execute("create schema " + name);
            // The guest has no login on PostgreSQL, and SQLite takes all the router's clients.
            members.append(
                    "<instance id='%s' dbase='%s' connections='1' maxconnections='4'>%s<connections><connection string='%s'/></connections></instance>"
                            .formatted(
                                    name,
                                    database.dbase(),
                                    users(
                                            name.equals("pg")
                                                    ? List.of("app")
                                                    : name.equals("my") ? List.of("app", "guest") : List.of()),
                                    database.connectString()));
            named.append("<source name='%s' instance='%s'/>".formatted(name, name));
        });
        String listeners = Stream.of("postgresql", "mysql", "sqlrclient", "metrics")
                .map(protocol -> "<listener protocol='%s' port='0'/>".formatted(protocol))
                .collect(Collectors.joining());
        relay = RunningRelay.start(
                "<instances><instance id='relay' dbase='router' %s><listeners>%s</listeners>%s<sources>%s</sources></instance>%s</instances>"
                        .formatted(attributes, listeners, users(List.of("app", "guest")), named, members));
    }

    private static String users(List<String> names) {
        return names.stream()
                .map(name -> "<user user='%s' password='%s'/>".formatted(name, RunningRelay.PASSWORD))
                .collect(Collectors.joining("", "<users>", "</users>"))
                .replace("<users></users>", "");
    }

    /** Runs the statements on a source, and in its schema of the single server. */
    void execute(String source, String... statements) {
        single.execute(Stream.concat(Stream.of("set search_path = " + source), Stream.of(statements))
                .toArray(String[]::new));
        sources.get(source)
                .execute(Stream.of(statements)
                        .map(sql -> source.equals("my")
                                ? sql.replace(" timestamp", " datetime(6)").replace("\\", "\\\\")
                                : sql)
                        .toArray(String[]::new));
    }

    void loadTpch(String source, String table) throws SQLException {
        try (Connection own = sources.get(source).connect();
                Connection whole = single.connect()) {
            Tpch.load(own, table);
            whole.setSchema(source);
            Tpch.load(whole, table);
        }
        single.execute("analyze " + source + "." + table);
    }

    Connection connect(String user) throws SQLException {
        return DriverManager.getConnection(
                RunningRelay.url("postgresql", relay.port("postgresql"), "prepareThreshold=0"),
                user,
                RunningRelay.PASSWORD);
    }

    Connection connectToSingle() throws SQLException {
        return DriverManager.getConnection(
                single.jdbcUrl() + (single.jdbcUrl().contains("?") ? "&" : "?") + "prepareThreshold=0",
                single.user(),
                single.password());
    }

    /** A line of names and types and then the rows; or the one line of an error. */
    static List<String> answer(Connection connection, String sql, Object... binds) {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int at = 0; at < binds.length; at++) {
                statement.setObject(at + 1, binds[at]);
            }
            return statement.execute()
                    ? Lines.of(statement.getResultSet())
                    : List.of("changed " + statement.getUpdateCount());
        } catch (SQLException failure) {
            return List.of("error " + failure.getSQLState() + " " + failure.getMessage());
        }
    }

    @Override
    public void close() {
        relay.close();
    }
}
