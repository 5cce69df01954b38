package sqlrelay.bench;

import java.util.ArrayList;
import java.util.List;
import sqlrelay.testkit.Command;
import sqlrelay.testkit.PostgresDatabase;
import sqlrelay.testkit.PostgresServer;

/** Runs pgbench with a database's login, on that database's own port or on that of something in front of it. */
final class Pgbench {
    private Pgbench() {}

    /** Makes pgbench's own tables, with 100,000 accounts for each step of the scale. */
    static void initialise(PostgresDatabase database, int scale) {
        command(database, database.port(), "-i", "-q", "-s", scale).output();
    }

    /** A run without TLS, and without a vacuum first. */
    static Command run(PostgresDatabase database, int port, Object... options) {
        List<Object> words = new ArrayList<>(List.of("-n"));
        words.addAll(List.of(options));
        return command(database, port, words.toArray());
    }

    /** The transactions a second in a run's output; NaN if the logins took all of a short run. */
    static double rate(String output) {
        return output.contains("actually processed: 0") ? Double.NaN : Reports.number("tps = ([\\d.]+)", output);
    }

    /** The transactions a second of pgbench's own point selects. */
    static double selects(PostgresDatabase database, int port, int clients, String mode, int seconds) {
        return rate(run(database, port, "-S", "-c", clients, "-M", mode, "-T", seconds)
                .output());
    }

    /** Points any of libpq's programs at the port. */
    static Command connecting(Command command, PostgresDatabase database, int port) {
        return command.env(database.environment())
                .env("PGPORT", Integer.toString(port))
                .env("PGSSLMODE", "disable");
    }

    private static Command command(PostgresDatabase database, int port, Object... options) {
        List<Object> words = new ArrayList<>(List.of(PostgresServer.binary("pgbench")));
        words.addAll(List.of(options));
        return connecting(Command.of(words), database, port);
    }
}
