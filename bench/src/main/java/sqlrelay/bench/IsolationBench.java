package sqlrelay.bench;

import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** How much one client's trouble costs the others: a locked table, a huge result read slowly, DDL from outside. The heap is 128 MB. */
public final class IsolationBench {
    private static final int BLOCKED_CLIENTS = 200;
    private static final long LOCK_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long BYTES_PER_SECOND = 200_000_000;

    private final PostgresDatabase database;
    private final int port;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private IsolationBench(PostgresDatabase database, int port) {
        this.database = database;
        this.port = port;
    }

    public static void main(String[] arguments) throws Exception {
        int port = Ports.free();
        try (PostgresServer server = PostgresServer.start().withUsualLogins()) {
            PostgresDatabase database = server.createDatabase();
            database.execute("create table locked (id int primary key)", "create table other (id int primary key)");
            String xml = RelayProcess.xml(database, RelayProcess.listener("postgresql", port));
            try (RelayProcess relay = new RelayProcess(xml, port, "-Xmx128m")) {
                IsolationBench bench = new IsolationBench(database, port);
                if (Race.isChosen(arguments, "lock")) {
                    bench.lockedTable();
                }
                if (Race.isChosen(arguments, "slow-reader")) {
                    bench.slowReader();
                    System.out.printf("Peak resident memory: %d MB%n", relay.megabytes("VmHWM"));
                }
                if (Race.isChosen(arguments, "outside-ddl")) {
                    bench.outsideDdl();
                }
                bench.threads.shutdownNow();
            }
        }
    }

    private void lockedTable() throws Exception {
        List<Statement> clients = new ArrayList<>();
        while (clients.size() < BLOCKED_CLIENTS) {
            clients.add(connect().createStatement());
        }
        Statement bystander = connect().createStatement();
        long warm = System.nanoTime() + LOCK_NANOS;
        longestRead(bystander, () -> System.nanoTime() < warm);
        for (String kind : List.of("one batched statement", "one new statement", "a new statement each")) {
            for (int round = 0; kind.contains("batched") && round < 20; round++) {
                clients.get(0).execute("select id from locked where id = 1");
            }
            try (Connection locker = database.connect()) {
                locker.setAutoCommit(false);
                locker.createStatement().execute("lock table locked");
                List<Future<Boolean>> blocked = new ArrayList<>();
                for (Statement client : clients) {
                    String alias =
                            kind.contains("batched") ? "" : " as c" + (kind.contains("each") ? blocked.size() : "");
                    blocked.add(
                            threads.submit(() -> client.execute("select id" + alias + " from locked where id = 1")));
                }
                long until = System.nanoTime() + LOCK_NANOS;
                double longest = longestRead(bystander, () -> System.nanoTime() < until);
                locker.commit();
                for (Future<Boolean> read : blocked) {
                    read.get();
                }
                System.out.printf(
                        "%d clients blocked with %s: another table's slowest read took %.0f ms%n",
                        BLOCKED_CLIENTS, kind, longest);
            }
        }
    }

    private void slowReader() throws Exception {
        ProcessBuilder psql = new ProcessBuilder(
                PostgresServer.binary("psql").toString(),
                "-Xc",
                "copy (select repeat('x', 99999) from generate_series(1, 50000)) to stdout");
        psql.environment().putAll(database.environment());
        psql.environment().put("PGPORT", Integer.toString(port));
        Process reader = psql.start();
        Future<Long> bytes = threads.submit(() -> readSlowly(reader.getInputStream()));
        double longest = longestRead(connect().createStatement(), () -> !bytes.isDone());
        System.out.printf(
                "%,d bytes reached the slow reader; another client's slowest read took %.0f ms%n",
                bytes.get(), longest);
    }

    /** How long a kept plan goes on reading a table that a new one, made on a direct connection, shadows. */
    private void outsideDdl() throws SQLException {
        long longest = 0;
        for (int round = 0; round < Race.ROUNDS; round++) {
            String schema = "s" + round;
            database.execute("create schema " + schema);
            Statement client = connect().createStatement();
            client.execute("set search_path = " + schema + ", public");
            long warm = System.nanoTime() + LOCK_NANOS + round * 130_000_000L;
            longestRead(client, () -> System.nanoTime() < warm);
            database.execute(
                    "create table %s.other (id int primary key); insert into %1$s.other values (1)".formatted(schema));
            long began = System.nanoTime();
            while (!client.executeQuery("select id from other where id = 1").next()) {
                LockSupport.parkNanos(1_000_000);
            }
            longest = Math.max(longest, System.nanoTime() - began);
        }
        System.out.printf("Outside DDL was obeyed after at most %.0f ms%n", longest / 1e6);
    }

    /** Pauses at the start, and then keeps below the server's pace. */
    private static long readSlowly(InputStream in) throws IOException {
        byte[] buffer = new byte[1 << 16];
        long began = System.nanoTime() + LOCK_NANOS;
        long total = 0;
        for (int count = 0; count >= 0; count = in.read(buffer)) {
            total += count;
            LockSupport.parkNanos(began + total * 1_000 / (BYTES_PER_SECOND / 1_000_000) - System.nanoTime());
        }
        return total;
    }

    static double longestRead(Statement client, BooleanSupplier goOn) throws SQLException {
        long longest = 0;
        while (goOn.getAsBoolean()) {
            long began = System.nanoTime();
            client.execute("select id from other where id = 1");
            longest = Math.max(longest, System.nanoTime() - began);
            LockSupport.parkNanos(100_000);
        }
        return longest / 1e6;
    }

    private Connection connect() throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + port + "/bench", database.user(), database.password());
    }
}
