package sqlrelay.relayctl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import sqlrelay.client.ConnectionSettings;
import sqlrelay.client.RelayConnection;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.ConnectString;
import sqlrelay.config.Dbase;
import sqlrelay.config.Elements;
import sqlrelay.config.Protocol;
import sqlrelay.config.Settings;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.StatementSplitter;
import sqlrelay.daemons.control.Daemon;
import sqlrelay.daemons.listener.Listener;
import sqlrelay.daemons.log.Logging;
import sqlrelay.relayctl.init.Draft;
import sqlrelay.sqlrsh.Sqlrsh;

@Command(
        name = "demo",
        description = {
            "Try the relay on a throwaway SQLite database.",
            "It starts a relay on free loopback ports, shows a query answered through it and how to connect, and opens"
                    + " the shell. Everything is removed when the shell ends."
        })
final class DemoCommand extends BaseCommand {
    private static final String NAME = "demo";
    private static final String HOST = "127.0.0.1";
    private static final String SAMPLE = "select p.name as planet, count(*) as moons, max(m.radius_km) as largest_km\n"
            + "  from planets p join moons m on m.planet_id = p.id group by p.id order by p.id;";

    @Option(names = "--command", paramLabel = "SQL", description = "Run this through the relay, and exit.")
    @Nullable
    String command;

    /** Other users of the machine can reach the ports too. */
    private final String password = UUID.randomUUID().toString().substring(24);

    @Override
    public Integer call() throws IOException {
        Path folder = Files.createTempDirectory("sqlrelay-demo");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> remove(folder)));
        Path file = Files.writeString(folder.resolve("sqlrelay.conf"), configuration(folder));
        Path log = folder.resolve(NAME + ".log");
        Logging.start(new LogOptions().resolve(log, false));
        Daemon.Launch launch = new Daemon.Launch(new StateDirectory(folder), file, null, log.toString(), List.of());
        try (Daemon daemon =
                Daemon.start(launch, ConfigLoader.load(file).orThrow().instances())) {
            List<Listener> listeners = daemon.relay().listeners();
            int port = listeners.get(0).port();
            ConnectionSettings relay =
                    new ConnectionSettings().address(HOST, port).login(NAME, password);
            loadSampleData(relay);
            if (command != null) {
                return Sqlrsh.open(relay, NAME, command);
            }
            out().printf("SQL Relay is pooling a sample SQLite database. A query through it:%n%n%s%n%n", SAMPLE);
            Sqlrsh.open(relay, NAME, SAMPLE);
            explain(folder, port, listeners.get(1).port());
            daemon.ended().thenRunAsync(() -> System.exit(0));
            return Sqlrsh.open(relay, NAME, null);
        }
    }

    private String configuration(Path folder) {
        Draft root = Draft.root();
        Draft instance = root.add(Elements.INSTANCE)
                .set(Settings.ID, NAME)
                .set(Settings.DBASE, Dbase.SQLITE)
                .set(Settings.CONNECTIONS, 1)
                .set(Settings.MAX_CONNECTIONS, 5);
        for (Protocol protocol : List.of(Protocol.SQLRCLIENT, Protocol.POSTGRESQL)) {
            instance.add(Elements.LISTENER).set(Settings.PROTOCOL, protocol).set(Settings.PORT, 0);
        }
        instance.add(Elements.USER)
                .set(Settings.USER, NAME)
                .set(Settings.PASSWORD, password)
                .set(Settings.ADMIN, "yes");
        ConnectString database =
                ConnectString.parse("").with("db", folder.resolve("demo.db").toString());
        instance.add(Elements.CONNECTION).set(Settings.STRING, database.render());
        return root.toXml();
    }

    private void loadSampleData(ConnectionSettings settings) throws IOException {
        try (InputStream resource = Objects.requireNonNull(getClass().getResourceAsStream("demo.sql"));
                RelayConnection relay = new RelayConnection(settings)) {
            String script = new String(resource.readAllBytes(), UTF_8);
            relay.autoCommitOn();
            for (StatementSplitter.Statement statement : StatementSplitter.split(script, LexicalRules.SQLITE)) {
                relay.cursor().sendQuery(statement.text(script)).close();
            }
        }
    }

    private void explain(Path folder, int sqlrclientPort, int postgresPort) {
        String bin = System.getProperty("sqlrelay.bin", "bin") + "/";
        out().printf("%nWhile this runs, from another terminal:%n%n");
        out().printf("  psql postgresql://%s:%s@%s:%d/%1$s%n", NAME, password, HOST, postgresPort);
        out().printf("  %ssqlrsh %s %d '' %s %s%n", bin, HOST, sqlrclientPort, NAME, password);
        out().printf("  %s=%s %srelayctl top%n", StateDirectory.VARIABLE, folder, bin);
        out().printf(
                        "%nThe tables are planets and moons; \"show pools;\" asks the relay itself. Ctrl-D ends the demo.%n%n");
    }

    private static void remove(Path folder) {
        try (Stream<Path> files = Files.walk(folder)) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        } catch (IOException e) {
            // It is a temporary folder, which the system clears in time.
        }
    }
}
