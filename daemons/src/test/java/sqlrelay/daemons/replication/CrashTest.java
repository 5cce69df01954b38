package sqlrelay.daemons.replication;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static sqlrelay.daemons.replication.Sql.alike;
import static sqlrelay.daemons.replication.Sql.backend;
import static sqlrelay.daemons.replication.Sql.run;
import static sqlrelay.daemons.replication.Sql.serving;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.TestDatabase;

/**
 * Kills a relay or a server with SIGKILL at one step of a commit, while clients write through two relays. A few cases run
 * by default; {@code -Dsqlrelay.crashes=REGEX} runs all those whose names match.
 */
class CrashTest {
    private static final String USUAL = "POSTGRESQL 2 RELAY DECIDED|MARIADB 2 LEAD DECIDED";

    enum Victim {
        RELAY,
        LEAD,
        FOLLOWER
    }

    enum Step {
        WRITTEN(1, "PREPARE TRANSACTION|XA PREPARE", false),
        PREPARED(1, "PREPARE TRANSACTION|XA PREPARE", true),
        DECIDING(0, "COMMIT(?!TED| PREPARED)", false),
        DECIDED(0, "COMMIT(?!TED| PREPARED)", true),
        FINISHING(1, "COMMIT PREPARED|XA COMMIT", false),
        FINISHED(1, "COMMIT PREPARED|XA COMMIT", true);

        final int copy;
        final String request;
        final boolean afterAnswer;

        Step(int copy, String request, boolean afterAnswer) {
            this.copy = copy;
            this.request = request;
            this.afterAnswer = afterAnswer;
        }
    }

    record Crash(Kind kind, int copies, Victim victim, Step step) {
        @Override
        public String toString() {
            return kind + " " + copies + " " + victim + " " + step;
        }
    }

    private final AtomicInteger tokens = new AtomicInteger();
    private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
    private final Set<String> refused = ConcurrentHashMap.newKeySet();
    private volatile boolean writing = true;
    private volatile boolean isServerDown;

    static Stream<Crash> crashes() {
        return Stream.of(Kind.values())
                .flatMap(kind -> Stream.of(2, 3)
                        .flatMap(copies -> Stream.of(Victim.values())
                                .flatMap(victim ->
                                        Stream.of(Step.values()).map(step -> new Crash(kind, copies, victim, step)))))
                .filter(crash -> crash.toString().matches(System.getProperty("sqlrelay.crashes", USUAL)));
    }

    /** The relay that is to be killed. It ends with its parent. */
    public static void main(String[] arguments) throws IOException {
        RunningRelay relay = RunningRelay.start(arguments[0]);
        System.out.println("port " + relay.port(arguments[1]));
        System.in.readAllBytes();
        System.exit(0);
    }

    @ParameterizedTest
    @MethodSource("crashes")
    void noAcknowledgedWriteIsLostOrRepeated(Crash crash) throws Exception {
        Kind kind = crash.kind();
        List<TestDatabase> copies = kind.newCopies(crash.copies());
        List<Tripwire> wires = new ArrayList<>();
        List<String> wired = new ArrayList<>();
        for (int index = 0; index < copies.size(); index++) {
            wires.add(new Tripwire(kind.host(index).port()));
            wired.add(wires.get(index).inFrontOf(copies.get(index)));
        }
        int host = crash.victim() == Victim.LEAD ? 0 : 1;
        CompletableFuture<Void> killed = new CompletableFuture<>();
        try (RunningRelay bystander = kind.start(copies);
                First first = crash.victim() == Victim.RELAY
                        ? apart(kind, kind.relay(wired).xml())
                        : within(kind, kind.relay(wired).start())) {
            try (Connection client = kind.connect(bystander)) {
                run(
                        client,
                        "create table entry (id %s, token int, at timestamp(6) default current_timestamp(6))"
                                .formatted(kind.serial()));
                run(
                        client,
                        "create table tally (id int primary key, n int)",
                        "insert into tally values (0, 0), (1, 0)");
            }
            int spare = bystander.port(kind.protocol);
            IntSupplier usual = () -> killed.isDone() && crash.victim() == Victim.RELAY ? spare : first.port();
            List<Thread> writers = Stream.of(usual, usual, () -> spare)
                    .map(port -> new Thread(() -> write(kind, port)))
                    .toList();
            writers.forEach(Thread::start);
            awaitWrites();
            wires.get(crash.step().copy).arm(crash.step().request, crash.step().afterAnswer, () -> {
                if (crash.victim() == Victim.RELAY) {
                    first.close();
                } else {
                    wires.get(host).close();
                    kind.host(host).killHard();
                    isServerDown = true;
                }
                killed.complete(null);
            });
            killed.get(20, TimeUnit.SECONDS);
            awaitWrites();
            writing = false;
            for (Thread writer : writers) {
                writer.join();
            }

            List<TestDatabase> survivors = new ArrayList<>(copies);
            if (crash.victim() != Victim.RELAY) {
                survivors.remove(host);
                assertThat(serving(bystander)).doesNotContain("db" + host);
            }
            assertThat(serving(bystander)).hasSameSizeAs(survivors);
            check(kind, survivors);

            if (crash.victim() != Victim.RELAY) {
                kind.host(host).resume();
                isServerDown = false;
                wires.get(host).reopen();
                Await.until(
                        "the copy is reseeded",
                        () -> !backend(bystander).reseed("db" + host).join().isEmpty());
                check(kind, copies);
            }
        } finally {
            writing = false;
            wires.forEach(Tripwire::close);
            if (isServerDown) {
                kind.host(host).resume();
            }
        }
    }

    private void check(Kind kind, List<TestDatabase> copies) throws SQLException {
        String prepared =
                kind.pick("select gid from pg_prepared_xacts where database = current_database()", "xa recover");
        Await.until(
                "nothing is prepared",
                () -> copies.stream()
                        .allMatch(copy -> copy.queryColumn(prepared).isEmpty()));
        List<String> stored = alike(copies, "entry").stream()
                .map(row -> row.split("\\|", -1)[1])
                .toList();
        assertThat(stored).doesNotHaveDuplicates().containsAll(acknowledged).noneMatch(refused::contains);
        assertThat(alike(copies, "(select sum(n) from tally) total")).containsExactly("" + stored.size());
    }

    private void awaitWrites() {
        int wanted = acknowledged.size() + 15;
        Await.until("writes are acknowledged", () -> acknowledged.size() >= wanted);
    }

    private void write(Kind kind, IntSupplier port) {
        while (writing) {
            int token = 0;
            try (Connection client = kind.connect(port.getAsInt(), "socketTimeout=" + kind.pick("30", "30000"))) {
                client.setAutoCommit(false);
                while (writing) {
                    token = tokens.incrementAndGet();
                    run(
                            client,
                            "insert into entry (token) values (" + token + ")",
                            "update tally set n = n + 1 where id = " + token % 2);
                    client.commit();
                    acknowledged.add("" + token);
                    token = 0;
                }
            } catch (SQLException e) {
                if (!String.valueOf(e.getSQLState()).startsWith("08")) {
                    refused.add("" + token);
                }
            }
        }
    }

    private record First(int port, Runnable end) implements AutoCloseable {
        @Override
        public void close() {
            end.run();
        }
    }

    private static First within(Kind kind, RunningRelay relay) {
        return new First(relay.port(kind.protocol), relay::close);
    }

    private static First apart(Kind kind, String xml) throws IOException {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        CrashTest.class.getName(),
                        xml,
                        kind.protocol)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        String port = process.inputReader(UTF_8)
                .lines()
                .filter(line -> line.startsWith("port "))
                .findFirst()
                .orElseThrow();
        return new First(
                Integer.parseInt(port.substring("port ".length())),
                () -> process.destroyForcibly().onExit().join());
    }
}
