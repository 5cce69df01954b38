package sqlrelay.bench;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** A relay with the launcher's flags under great numbers. The cases are clients, logins, statements and tables. */
public final class ScaleBench {
    private static final int CLIENTS = 10_000;
    private static final int STORMING_CLIENTS = 2000;
    private static final int STATEMENTS = 1_000_000;
    private static final int WRITERS = 16;
    private static final int TABLES = 10_000;

    private final PostgresDatabase database;
    private final RelayProcess relay;
    private final int port;

    private ScaleBench(PostgresDatabase database, RelayProcess relay, int port) {
        this.database = database;
        this.relay = relay;
        this.port = port;
    }

    public static void main(String[] arguments) throws Exception {
        try (PostgresServer server = PostgresServer.start().withUsualLogins()) {
            PostgresDatabase database = server.createDatabase();
            database.execute("create table other (id int primary key)");
            Pgbench.initialise(database, 1);
            for (String name : List.of("clients", "logins", "statements", "tables")) {
                if (Race.isChosen(arguments, name)) {
                    runOnNewRelay(name, database);
                }
            }
        }
    }

    private static void runOnNewRelay(String name, PostgresDatabase database) throws Exception {
        int port = Ports.free();
        // Clear-text logins spare the load generator its key derivations, and so come much faster.
        String listener = "<listener protocol='postgresql' port='%d' passwords='cleartext'/>".formatted(port);
        try (RelayProcess relay = new RelayProcess(RelayProcess.xml(database, listener), port, "")) {
            ScaleBench bench = new ScaleBench(database, relay, port);
            System.out.printf("%s: idle at %d MB%n", name, relay.megabytes("VmRSS"));
            switch (name) {
                case "clients" -> bench.beside("10,000 clients", () -> bench.pgbench("-S", "-c", CLIENTS, "-t", 10));
                case "logins" -> bench.loginStorm();
                case "statements" -> bench.distinctStatements();
                default -> bench.manyTables();
            }
        }
    }

    private void loginStorm() throws Exception {
        for (int wave = 1; wave <= 3; wave++) {
            beside("20,000 logins", () -> pgbench("-S", "-C", "-j", 16, "-c", STORMING_CLIENTS, "-t", 10));
        }
    }

    private void distinctStatements() throws Exception {
        for (int half = 0; half < 2; half++) {
            int first = half * STATEMENTS / 2;
            beside("500,000 new statements", () -> {
                IntStream.range(0, WRITERS)
                        .mapToObj(writer -> CompletableFuture.runAsync(
                                () -> sendStatements(first + writer, first + STATEMENTS / 2),
                                task -> new Thread(task).start()))
                        .toList()
                        .forEach(CompletableFuture::join);
                return "";
            });
        }
    }

    private void sendStatements(int from, int to) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (int number = from; number < to; number += WRITERS) {
                statement.execute("select abalance as c" + number + " from pgbench_accounts where aid = 7");
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private void manyTables() throws Exception {
        database.execute("""
                do $$ begin for n in 1..%d loop
                  execute format('create table t%%s (id serial primary key, a int, b int, c date, d numeric, e bool)', n);
                  commit;
                end loop; end $$""".formatted(TABLES));
        beside("10 DDL statements among 10,000 tables", () -> {
            try (Connection connection = connect();
                    Statement statement = connection.createStatement()) {
                for (int round = 0; round < 10; round++) {
                    statement.execute("alter table t1 add column c" + round + " int");
                    statement.execute("select pg_sleep(1)");
                }
            }
            return "";
        });
    }

    /** Runs the load, and reports what it cost another client and the relay's memory. */
    private void beside(String what, Callable<String> load) throws Exception {
        try (Connection connection = connect();
                Statement bystander = connection.createStatement()) {
            FutureTask<String> running = new FutureTask<>(load);
            long began = System.nanoTime();
            new Thread(running).start();
            double longest = IsolationBench.longestRead(bystander, () -> !running.isDone());
            System.out.printf(
                    "  %s in %.1f s%s; another client's slowest read took %.0f ms; peak %d MB%n",
                    what, (System.nanoTime() - began) / 1e9, running.get(), longest, relay.megabytes("VmHWM"));
        }
    }

    private String pgbench(Object... arguments) {
        return Pgbench.run(database, port, arguments)
                .output()
                .replaceFirst("(?s).*actually processed: (\\S+).*", ", $1 queries answered");
    }

    private Connection connect() throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:%d/bench?sslmode=disable".formatted(port),
                database.user(),
                database.password());
    }
}
