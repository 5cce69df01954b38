package sqlrelay.sqlrsh.shell;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import picocli.CommandLine;
import sqlrelay.client.DebugTrace;
import sqlrelay.client.RelayConnection;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.shell.Command.Topic;
import sqlrelay.sqlrsh.tool.ConnectionOptions;
import sqlrelay.sqlrsh.tool.TableName;
import sqlrelay.sqlrsh.tool.TextFiles;

/** The commands about the connection, its database and its transactions. */
final class SessionCommands {
    private SessionCommands() {}

    static void addTo(CommandTable table) {
        addSession(table);
        addInformation(table);
        addTransactions(table);
    }

    private static void addSession(CommandTable table) {
        table.topic(Topic.SESSION);
        table.add(
                "\\c, \\connect",
                "[DATABASE | " + ConnectionOptions.WORDS + " | FLAGS]",
                "Start a new session, change the database, or connect elsewhere.",
                SessionCommands::connect);
        table.add("\\conninfo", "", "Show where the shell is connected.", SessionCommands::describeConnection);
        table.add("use", "DATABASE", "Change the database.", select("database", RelayConnection::selectDatabase));
        transaction(table, "begin", "Start a transaction.", RelayConnection::begin);
        transaction(table, "commit", "Commit it.", RelayConnection::commit);
        transaction(table, "rollback", "Roll it back.", RelayConnection::rollback);
        table.setting("autocommit", "on|off", "Commit each statement by itself.", SessionCommands::autocommit);
        table.add("ping", "", "Check that the database answers.", (shell, none) -> {
            shell.session().connection().ping();
            shell.display.value("ping", "The database is up.");
        });
    }

    private static void addInformation(CommandTable table) {
        table.topic(Topic.INFORMATION);
        answer(table, "identify", "The kind of database.", RelayConnection::identify);
        answer(table, "dbversion", "Its version.", RelayConnection::dbVersion);
        answer(table, "dbhostname", "Its host.", RelayConnection::dbHostName);
        answer(table, "dbipaddress", "Its address.", RelayConnection::dbIpAddress);
        answer(table, "serverversion", "The relay's version.", RelayConnection::serverVersion);
        answer(table, "clientversion", "The shell's version.", any -> RelayConnection.clientVersion());
        answer(table, "bindformat", "The database's own placeholders.", RelayConnection::bindFormat);
        answer(table, "nextvalformat", "How it names a sequence's next value.", RelayConnection::nextvalFormat);
        answer(table, "lastinsertid", "The last generated key.", RelayConnection::getLastInsertId);
        answer(table, "currentuser", "The database's user.", RelayConnection::getCurrentUser);
        answer(table, "currentdb", "The current database.", RelayConnection::getCurrentDatabase);
        answer(table, "currentcatalog", "The current catalog.", RelayConnection::getCurrentCatalog);
        answer(table, "currentschema", "The current schema.", RelayConnection::getCurrentSchema);
        answer(table, "databaseisschema", "Whether a database is a schema here.", RelayConnection::getDatabaseIsSchema);
        table.add("usecatalog", "NAME", "Change the catalog.", select("catalog", RelayConnection::selectCatalog));
        table.add("useschema", "NAME", "Change the schema.", select("schema", RelayConnection::selectSchema));
        table.add("databasefeature", "[NAME]", "What the database can do.", SessionCommands::feature);
        table.add(
                "setclientinfo",
                "TEXT",
                "Label the following statements in the relay's logs.",
                (shell, text) -> shell.session().client().settings().setClientInfo(String.join(" ", text.words())));
        answer(table, "getclientinfo", "That label.", relay -> relay.settings().getClientInfo());
        table.add(
                "connect timeout",
                "SECONDS",
                "Limit the wait for a connection.",
                (shell, time) -> shell.session().client().settings().setConnectTimeout(time.seconds(time.word())));
        answer(
                table,
                "getconnecttimeout",
                "That limit.",
                relay -> seconds(relay.settings().getConnectTimeout()));
        table.add(
                "response timeout",
                "SECONDS",
                "Limit the wait for a reply; 0 is for ever.",
                (shell, time) -> shell.session().client().settings().setResponseTimeout(time.seconds(time.word())));
        answer(
                table,
                "getresponsetimeout",
                "That limit.",
                relay -> seconds(relay.settings().getResponseTimeout()));
        table.setting(
                "debug", "on|off|FILE", "Trace the protocol, on standard error or in a file.", SessionCommands::debug);
        answer(
                table,
                "getdebug",
                "Whether it is traced.",
                relay -> relay.debug().getDebug());
    }

    private static void addTransactions(CommandTable table) {
        table.topic(Topic.TRANSACTIONS);
        answer(table, "getautocommit", "Whether autocommit is on.", RelayConnection::getAutoCommit);
        answer(table, "intransaction", "Whether a transaction is open.", RelayConnection::getInTransaction);
        table.setting(
                "txqueries",
                "on|off",
                "Send begin, commit and rollback as SQL.",
                (shell, on) -> shell.runner.transactionsAsSql = on.toggle(false));
        table.add(
                "isolationlevel",
                "[LEVEL]",
                "Show or set the isolation level.",
                property("isolationlevel", RelayConnection::getIsolationLevel, RelayConnection::setIsolationLevel));
        answer(table, "defaultisolationlevel", "The database's own.", RelayConnection::getDefaultIsolationLevel);
        table.add(
                "transactionmodel",
                "[MODEL]",
                "Show or set the transaction model.",
                property(
                        "transactionmodel",
                        RelayConnection::getTransactionModel,
                        RelayConnection::setTransactionModel));
        answer(table, "defaulttransactionmodel", "The database's own.", RelayConnection::getDefaultTransactionModel);
        table.add(
                "endsession",
                "",
                "End the session; endofsession decides about an open transaction.",
                (shell, none) -> shell.session().end(RelayConnection::endSession));
        table.setting(
                "final",
                "on|off",
                "End the session after each statement outside a transaction.",
                (shell, on) -> shell.runner.endsSessionEachTime = on.toggle(false));
        table.add(
                "suspendsession",
                "",
                "Leave the session on the relay for another client.",
                (shell, none) -> shell.session().suspend());
        table.add(
                "connectionport",
                "",
                "The port at which it waits.",
                (shell, none) -> shell.display.value(
                        "connectionport", shell.session().suspended().port()));
        table.add(
                "connectionsocket",
                "",
                "The socket at which it waits.",
                (shell, none) -> shell.display.value(
                        "connectionsocket", shell.session().suspended().socket()));
        table.add(
                "resumesession",
                "[PORT [SOCKET]]",
                "Take over a suspended session, by default the last.",
                SessionCommands::resume);
    }

    private static void answer(CommandTable table, String name, String help, Function<RelayConnection, Object> ask) {
        table.add(
                name,
                "",
                help,
                (shell, none) ->
                        shell.display.value(name, ask.apply(shell.session().connection())));
    }

    private static void transaction(CommandTable table, String name, String help, Consumer<RelayConnection> call) {
        table.add(name, "", help, (shell, none) -> {
            if (shell.runner.transactionsAsSql) {
                shell.runner.run(name);
            } else {
                call.accept(shell.session().connection());
                shell.display.status(name.toUpperCase(Locale.ROOT));
            }
        });
    }

    private static BiConsumer<Shell, Arguments> select(String what, BiConsumer<RelayConnection, String> select) {
        return (shell, arguments) -> {
            boolean quoted =
                    arguments.text().startsWith("`") || arguments.text().startsWith("[");
            String name = quoted
                    ? TableName.parse(arguments.text(), shell.session().rules()).table()
                    : arguments.word();
            shell.session().choose(what, relay -> select.accept(relay, name));
            shell.onSchemaChange();
        };
    }

    private static BiConsumer<Shell, Arguments> property(
            String name, Function<RelayConnection, String> get, BiConsumer<RelayConnection, String> set) {
        return (shell, arguments) -> {
            String value = String.join(" ", arguments.words());
            if (value.isEmpty()) {
                shell.display.value(name, get.apply(shell.session().connection()));
            } else {
                shell.session().choose(name, relay -> set.accept(relay, value));
            }
        };
    }

    private static void autocommit(Shell shell, Arguments arguments) {
        if (arguments.isEmpty()) {
            throw arguments.wrong("expected on or off");
        }
        shell.session().chooseAutocommit(arguments.toggle(false));
    }

    private static void connect(Shell shell, Arguments arguments) {
        List<String> words = arguments.words();
        requireNoWork(shell);
        if (words.isEmpty()) {
            shell.session().end(RelayConnection::close);
            shell.session().connection().connect();
        } else if (words.size() == 1) {
            select("database", RelayConnection::selectDatabase).accept(shell, arguments);
        } else {
            ConnectionOptions options = new ConnectionOptions();
            CommandLine parser = new CommandLine(options).setExpandAtFiles(false);
            new ConnectionOptions.Parsing().transform(parser.getCommandSpec());
            try {
                parser.parseArgs(words.toArray(new String[0]));
            } catch (CommandLine.ParameterException e) {
                throw arguments.wrong(String.valueOf(e.getMessage()));
            }
            shell.switchTo(new Session(options.settings(), options.address()));
        }
        shell.display.acknowledge("Connected to " + shell.session().address() + ".");
    }

    private static void requireNoWork(Shell shell) {
        if (shell.session().inTransaction() && shell.runner.hasUncommittedWork()) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "a transaction is open", "", "Commit or roll it back first.");
        }
    }

    private static void describeConnection(Shell shell, Arguments none) {
        Session session = shell.session();
        RelayConnection relay = session.connection();
        shell.display.value(
                "conninfo",
                "Connected as \"%s\" to the relay at %s, in front of %s database \"%s\"."
                        .formatted(session.user(), session.address(), relay.identify(), relay.getCurrentDatabase()));
    }

    private static void feature(Shell shell, Arguments arguments) {
        RelayConnection relay = shell.session().connection();
        if (arguments.isEmpty()) {
            shell.display.table(
                    "Feature, Value",
                    relay.getDatabaseFeatures().entrySet().stream()
                            .map(entry -> List.of(entry.getKey(), entry.getValue()))
                            .toList());
            return;
        }
        String value = relay.getDatabaseFeature(arguments.word());
        if (value == null) {
            throw arguments.wrong("there is no such feature; without a name it lists them");
        }
        shell.display.value(arguments.word(), value);
    }

    private static void debug(Shell shell, Arguments arguments) {
        DebugTrace trace = shell.session().client().debug();
        boolean toFile = !Arguments.isOnOrOff(arguments.word());
        if (toFile) {
            trace.setDebugFile(TextFiles.path(arguments.word()));
        } else {
            trace.debugPrintFunction(line -> shell.display.message(line + "\n"));
        }
        if (toFile || arguments.toggle(false)) {
            trace.debugOn();
        } else {
            trace.debugOff();
        }
    }

    private static void resume(Shell shell, Arguments arguments) {
        List<String> words = arguments.words(0, 2);
        requireNoWork(shell);
        shell.session()
                .resume(
                        words.isEmpty()
                                ? shell.session().suspended()
                                : new RelayConnection.SuspendedSession(
                                        arguments.number(words.get(0)), words.size() > 1 ? words.get(1) : ""));
        shell.runner.noteWork();
    }

    private static double seconds(Duration time) {
        return time.toMillis() / 1000.0;
    }
}
