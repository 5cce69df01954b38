package sqlrelay.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import sqlrelay.testkit.CertificateAuthority;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.PgBouncerServer;
import sqlrelay.testkit.Ports;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** The relay, PgBouncer in transaction mode and a direct connection, side by side under pgbench. */
public final class PgbouncerBench {
    private static final int WARM_UP_SECONDS = 6;

    /** pgbench's arguments; ORM stands for the script of ORM-style reads. */
    private record Case(String name, String arguments) {
        boolean uses(String argument) {
            return arguments.contains(argument);
        }
    }

    private static final List<Case> CASES = List.of(
            new Case("simple", "-S -c 64"),
            new Case("extended", "-S -c 64 -M extended"),
            new Case("prepared", "-S -c 64 -M prepared"),
            new Case("one-client", "-S -c 1"),
            new Case("orm-simple", "-c 64 -f ORM"),
            new Case("orm-extended", "-c 64 -M extended -f ORM"),
            new Case("updates", "-N -c 64"),
            new Case("tpc-b", "-c 64"),
            new Case("1000-clients", "-S -c 1000 -t 150"),
            new Case("tls", "-S -c 64"),
            new Case("reconnect", "-S -c 8 -C"));

    private record Target(String name, int port, long pid) {}

    private record Sample(double perSecond, double p99Millis, double cpuMicros) {}

    private final PostgresDatabase database;
    private final Path folder;
    private final List<Target> targets;

    private PgbouncerBench(PostgresDatabase database, Path folder, List<Target> targets) {
        this.database = database;
        this.folder = folder;
        this.targets = targets;
    }

    public static void main(String[] arguments) throws Exception {
        Path folder = Files.createTempDirectory("sqlrelay-pgbench-");
        CertificateAuthority.Identity tls = new CertificateAuthority().issueForLocalhost();
        int port = Ports.free();
        int tlsPort = Ports.free();
        try (PostgresServer server =
                PostgresServer.start("shared_buffers=512MB", "max_wal_size=4GB").withUsualLogins()) {
            PostgresDatabase database = server.createDatabase();
            Pgbench.initialise(database, 10);
            database.execute(resource("orm-schema.sql"));
            Files.writeString(folder.resolve("ORM"), resource("orm-reads.sql"));
            String listeners = RelayProcess.listener("postgresql", port)
                    + "<listener protocol='postgresql' port='%d' tls='yes' tlscert='%s' tlskey='%s'/>"
                            .formatted(tlsPort, tls.certificate(), tls.key());
            try (RelayProcess relay = new RelayProcess(RelayProcess.xml(database, listeners), port, "");
                    PgBouncerServer bouncer = new PgBouncerServer(database, RelayProcess.POOL, tls)) {
                System.out.println(Command.of(PgBouncerServer.binary(), "--version")
                        .output()
                        .lines()
                        .findFirst()
                        .orElse(""));
                System.out.println(
                        "| Case | Relay | PgBouncer | Direct | Ratio to PgBouncer | to direct | p99 ms, relay / PgBouncer | CPU µs, relay / PgBouncer |");
                System.out.println("|---|--:|--:|--:|--:|--:|--:|--:|");
                Target peer = new Target("pgbouncer", bouncer.port(), bouncer.pid());
                Target direct = new Target("direct", database.port(), 0);
                for (Case each : CASES) {
                    if (Race.isChosen(arguments, each.name())) {
                        boolean secure = each.name().equals("tls");
                        List<Target> targets =
                                new ArrayList<>(List.of(new Target("relay", secure ? tlsPort : port, relay.pid())));
                        targets.addAll(each.uses("prepared") ? List.of() : List.of(peer));
                        targets.addAll(secure || each.uses("1000") ? List.of() : List.of(direct));
                        new PgbouncerBench(database, folder, targets).pgbench(each);
                    }
                }
                new PgbouncerBench(database, folder, List.of(new Target("relay", port, relay.pid()), peer, direct))
                        .streams(arguments);
            }
        } finally {
            Command.of("rm", "-rf", folder).output();
        }
    }

    private void pgbench(Case each) throws Exception {
        Race<Sample> race = new Race<>();
        for (Target target : targets) {
            pgbench(each, target, target.name().equals("relay") ? WARM_UP_SECONDS : 1);
            race.add(target.name(), () -> pgbench(each, target, Race.SECONDS));
        }
        print(each.name(), race.run());
    }

    private Sample pgbench(Case each, Target target, int seconds) throws IOException {
        List<Object> words = new ArrayList<>(List.of(each.arguments().split(" ")));
        words.addAll(List.of("--log", "--log-prefix=latencies", "--sampling-rate=" + (each.uses("-C") ? "1" : "0.05")));
        words.addAll(each.uses("-t") ? List.of() : List.of("-T", seconds));
        double cpuBefore = cpuMicros(target);
        String output = Pgbench.run(database, target.port(), words.toArray())
                .env("PGSSLMODE", each.name().equals("tls") ? "require" : "disable")
                .in(folder)
                .output();
        double cpu = (cpuMicros(target) - cpuBefore) / Reports.number("actually processed: (\\d+)", output);
        return new Sample(Pgbench.rate(output), p99Millis(), cpu);
    }

    /** A million rows through psql, in rows a second. */
    private void streams(String[] arguments) throws Exception {
        Path rows = folder.resolve("rows");
        database.execute("create unlogged table loaded (like pgbench_accounts)");
        psql("\\copy pgbench_accounts to " + rows, targets.get(2));
        List<Case> cases = List.of(
                new Case("copy-in", "\\copy loaded from " + rows),
                new Case("copy-out", "\\copy pgbench_accounts to /dev/null"),
                new Case("large-result", "select * from pgbench_accounts"));
        for (Case each : cases) {
            if (Race.isChosen(arguments, each.name())) {
                Race<Sample> race = new Race<>();
                for (Target target : targets) {
                    stream(each, target);
                    race.add(target.name(), () -> stream(each, target));
                }
                print(each.name(), race.run());
            }
        }
    }

    private Sample stream(Case each, Target target) {
        database.execute("truncate loaded");
        double cpuBefore = cpuMicros(target);
        long began = System.nanoTime();
        psql(each.arguments(), target);
        return new Sample(
                1e15 / (double) (System.nanoTime() - began), Double.NaN, (cpuMicros(target) - cpuBefore) / 1e6);
    }

    private void psql(String command, Target target) {
        Command psql = Command.of(
                PostgresServer.binary("psql"), "-XAt", "-o", "/dev/null", "-v", "ON_ERROR_STOP=1", "-c", command);
        Pgbench.connecting(psql, database, target.port()).output();
    }

    private double p99Millis() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            Path log = files.filter(file -> file.getFileName().toString().startsWith("latencies"))
                    .findFirst()
                    .orElseThrow();
            double[] micros = Files.readAllLines(log).stream()
                    .mapToDouble(line -> Double.parseDouble(line.split(" ", -1)[2]))
                    .sorted()
                    .toArray();
            Files.delete(log);
            return micros.length == 0 ? Double.NaN : micros[micros.length * 99 / 100] / 1000;
        }
    }

    private static double cpuMicros(Target target) {
        return ProcessHandle.of(target.pid())
                .flatMap(process -> process.info().totalCpuDuration())
                .map(time -> time.toNanos() / 1e3)
                .orElse(Double.NaN);
    }

    private static void print(String name, Race<Sample> race) {
        double relay = race.median("relay", Sample::perSecond);
        double peer = race.median("pgbouncer", Sample::perSecond);
        double direct = race.median("direct", Sample::perSecond);
        System.out.println(String.format(
                        Locale.ROOT,
                        "| %s | %,.0f | %,.0f | %,.0f | %.2f | %.2f | %.2f / %.2f | %.1f / %.1f |",
                        name,
                        relay,
                        peer,
                        direct,
                        relay / peer,
                        relay / direct,
                        race.median("relay", Sample::p99Millis),
                        race.median("pgbouncer", Sample::p99Millis),
                        race.median("relay", Sample::cpuMicros),
                        race.median("pgbouncer", Sample::cpuMicros))
                .replace("NaN", "-"));
    }

    private static String resource(String name) throws IOException {
        try (InputStream stream = requireNonNull(PgbouncerBench.class.getResourceAsStream(name))) {
            return new String(stream.readAllBytes(), UTF_8);
        }
    }
}
