package sqlrelay.relayctl;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import sqlrelay.config.ConfigFiles;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.ConnectString;
import sqlrelay.config.Dbase;
import sqlrelay.config.Elements;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.LoadResult;
import sqlrelay.config.Protocol;
import sqlrelay.config.Settings;
import sqlrelay.config.StoredPassword;
import sqlrelay.config.control.Table;
import sqlrelay.config.edit.ConfigDocument;
import sqlrelay.config.edit.ConfigFile;
import sqlrelay.config.xml.XmlException;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.relayctl.init.Conversion;
import sqlrelay.relayctl.init.DatabaseUrl;
import sqlrelay.relayctl.init.Draft;

@Command(
        name = "init",
        description = {
            "Write a configuration from a database URL, a pgbouncer.ini or a pgpool.conf.",
            "From a URL it writes one instance and tests its database. Clients log in as the URL's user; where it has"
                    + " none, a login is made up. From another pooler's file it lists what it could not carry over."
        })
final class InitCommand extends BaseCommand {
    private static final String MADE_UP_USER = "app";
    private static final int POSTGRESQL_PORT = 6432;
    private static final int MYSQL_PORT = 6033;

    @Parameters(
            arity = "0..1",
            paramLabel = "URL",
            description = "Such as postgresql://USER:PASSWORD@HOST:PORT/DB, mysql://..., sqlite:FILE or jdbc:...."
                    + " On a terminal, a password that is left out is asked for.")
    @Nullable
    String url;

    @Option(names = "--from", paramLabel = "FILE", description = "Convert this pgbouncer.ini or pgpool.conf instead.")
    @Nullable
    Path from;

    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            description = "The file to write. Default: /etc/sqlrelay/sqlrelay.conf.")
    Path config = ConfigFiles.DEFAULT;

    @Option(names = "--id", paramLabel = "ID", description = "The instance's name. Default: main.")
    String id = "main";

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description = "For PostgreSQL clients, or with a mysql:// URL for MySQL clients. Default: 6432, or 6033.")
    @Nullable
    Integer port;

    @Option(names = "--sqlrclient-port", paramLabel = "PORT", description = "For sqlrclient clients. Default: 9000.")
    int sqlrclientPort = Settings.PORT.defaultValue();

    @Option(
            names = "--database",
            paramLabel = "NAME",
            description = "With --from: the database to serve where the file allows any. Default: postgres.")
    String database = "postgres";

    @Option(names = "--no-test", description = "Don't try the database.")
    boolean skipTest;

    @Option(names = "--force", description = "Replace the file, keeping the old one as FILE.bak.")
    boolean force;

    @Override
    public Integer call() throws XmlException {
        if (from != null && url == null) {
            return convert(from, target());
        } else if (url != null && from == null) {
            return create(DatabaseUrl.parse(url), target());
        }
        throw new ParameterException(spec.commandLine(), "Give either a URL or --from FILE");
    }

    private ConfigFile target() {
        if (!force && config.toFile().length() > 0) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    config + " exists",
                    "",
                    "Change it with \"relayctl config\", name another with --config, or replace it with --force.");
        }
        return ConfigFile.open(config);
    }

    private int convert(Path source, ConfigFile file) throws XmlException {
        Conversion conversion = Conversion.of(source, database);
        save(file, conversion.draft());
        list("Works differently:", conversion.differences());
        list("Not carried over:", conversion.dropped());
        LoadResult loaded = ConfigLoader.load(config).select(null);
        loaded.warnings().forEach(err()::println);
        loaded.orThrow();
        out().println("Next: relayctl check --connect --config " + config);
        return 0;
    }

    private int create(DatabaseUrl database, ConfigFile file) throws XmlException {
        ConnectString keys = withPassword(database.keys());
        Draft root = Draft.root();
        Draft instance = root.add(Elements.INSTANCE)
                .set(Settings.ID, id)
                .set(Settings.DBASE, database.dbase())
                .set(Settings.CONNECTIONS, 2)
                .set(Settings.MAX_CONNECTIONS, 20);
        addListener(
                instance,
                database.dbase() == Dbase.MYSQL ? Protocol.MYSQL : Protocol.POSTGRESQL,
                port(database.dbase()));
        addListener(instance, Protocol.SQLRCLIENT, sqlrclientPort);
        instance.add(Elements.CONNECTION).set(Settings.STRING, keys.render());
        String user = keys.get("user").orElse(MADE_UP_USER);
        Optional<String> password = keys.get("password");
        Draft login = instance.add(Elements.USER)
                .set(Settings.USER, user)
                .set(Settings.PASSWORD, StoredPassword.hash(password.orElse("")));
        // Checked before anything is written, and so before the password's file exists.
        ConfigLoader.parse(root.toXml(), config, System.getenv()).select(null).orThrow();
        Path passwordFile = Path.of(config + ".password");
        if (password.isEmpty()) {
            login.set(Settings.PASSWORD, "[" + passwordFile.getFileName() + "]");
        }
        save(file, root);
        if (password.isEmpty()) {
            makeUpPassword(passwordFile);
            out().println("The password of user \"" + user + "\" is in " + passwordFile);
        }
        return test(user);
    }

    private int test(String user) {
        LoadResult loaded = ConfigLoader.load(config).select(id);
        loaded.warnings().forEach(err()::println);
        InstanceConfig instance = loaded.orThrow().instances().get(0);
        // A test would create an embedded database's file as root, and the service could not write to it.
        boolean leftToService = ConfigFiles.belongsToService(config)
                && (instance.dbase() == Dbase.SQLITE || instance.dbase() == Dbase.H2);
        if (!skipTest && !leftToService && CheckCommand.tryDatabases(this, instance) > 0) {
            err().println("Correct the file with \"relayctl config\", or run init again with --force.");
            return 1;
        }
        out().println("Next: " + ConfigFiles.startCommand(config));
        String client = instance.dbase() == Dbase.MYSQL
                ? "mariadb -h 127.0.0.1 -P %d -u %s -p"
                : "psql -h 127.0.0.1 -p %d -U %s %s";
        out().println("Then: " + client.formatted(port(instance.dbase()), user, id));
        return 0;
    }

    private int port(Dbase dbase) {
        return Objects.requireNonNullElse(port, dbase == Dbase.MYSQL ? MYSQL_PORT : POSTGRESQL_PORT);
    }

    private static void addListener(Draft instance, Protocol protocol, int port) {
        instance.add(Elements.LISTENER)
                .set(Settings.PROTOCOL, protocol)
                .set(Settings.PORT, port)
                .set(Settings.ADDRESSES, Settings.ADDRESSES.defaultText());
    }

    private static ConnectString withPassword(ConnectString keys) {
        SecretInput input = new SecretInput();
        if (!input.isTyped()
                || keys.get("user").isEmpty()
                || keys.get("password").isPresent()) {
            return keys;
        }
        String typed = input.next("The database's password (empty for none): ");
        return typed.isEmpty() ? keys : keys.with("password", typed);
    }

    private void save(ConfigFile file, Draft draft) throws XmlException {
        file.saveOrThrow(ConfigDocument.parse(draft.toXml()));
        out().println("Wrote " + config);
    }

    /** Whoever may read the configuration, such as the service's user, must be able to read this too. */
    private void makeUpPassword(Path file) {
        try {
            if (!Files.exists(file)) {
                PosixFileAttributes like = Files.readAttributes(config, PosixFileAttributes.class);
                Files.createFile(
                        file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
                Files.writeString(file, UUID.randomUUID() + "\n");
                PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
                view.setOwner(like.owner());
                view.setGroup(like.group());
                view.setPermissions(like.permissions());
            }
        } catch (IOException e) {
            throw new RelayError(ErrorKind.CONFIGURATION, "can't write " + file + ": " + ConfigFiles.reason(e));
        }
    }

    private void list(String heading, List<String> lines) {
        if (!lines.isEmpty()) {
            out().println(heading);
            lines.forEach(line -> out().println("  " + Table.printable(line)));
        }
    }
}
