package sqlrelay.daemons.frontend.mysql;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Command;

/** Stock MySQL clients, pointed at a relay. */
final class Clients {
    private Clients() {}

    /** The driver is {@code mysql} or {@code mariadb}. Each option is {@code name=value}, as in its URL. */
    static Connection connect(RunningRelay relay, String driver, String... options) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:%s://127.0.0.1:%d/%s?%s"
                        .formatted(driver, relay.port("mysql"), RunningRelay.ID, String.join("&", options)),
                RunningRelay.USER,
                RunningRelay.PASSWORD);
    }

    /** One of MariaDB's programs. Later options override the login. */
    static Command program(String name, RunningRelay relay, Object... options) {
        List<Object> words = new ArrayList<>(List.of(Command.require(name), "--no-defaults", "-h127.0.0.1"));
        words.addAll(List.of("-P" + relay.port("mysql"), "-u" + RunningRelay.USER, "-p" + RunningRelay.PASSWORD));
        words.add("--default-character-set=utf8mb4");
        words.addAll(List.of(options));
        return Command.of(words);
    }

    /** What the mariadb client prints for a script, errors included. */
    static String mariadb(RunningRelay relay, String script, Object... options) {
        List<Object> words = new ArrayList<>(List.of("-N", "--skip-print-query-on-error"));
        words.addAll(List.of(options));
        Command.Result result =
                program("mariadb", relay, words.toArray()).input(script).run();
        return result.stdout() + result.stderr();
    }

    /** Runs a script that lies beside this class. It gets the port, user, password and database as arguments. */
    static String script(String interpreter, String name, RunningRelay relay) throws URISyntaxException {
        Path file = Path.of(Clients.class.getResource(name).toURI());
        return Command.of(
                        interpreter,
                        file,
                        relay.port("mysql"),
                        RunningRelay.USER,
                        RunningRelay.PASSWORD,
                        RunningRelay.ID)
                .output();
    }
}
