package sqlrelay.relayctl;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import sqlrelay.config.control.ControlClient.Found;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.PidFile;
import sqlrelay.config.control.PoolStatus;
import sqlrelay.config.control.ServerStatus;
import sqlrelay.config.control.Table;
import sqlrelay.config.control.View;

@Command(
        name = "status",
        description = {
            "Tell whether the relay runs, and how it is doing.",
            "The exit status is 0 if it runs, and 3 if not."
        })
final class StatusCommand extends BaseCommand {
    private static final int NOT_RUNNING = 3;

    @Mixin
    Target target = new Target();

    @Option(names = "--json", description = "Print an array with an object for each instance.")
    boolean json;

    @Override
    public Integer call() throws IOException {
        if (!json) {
            return report(out(), target);
        }
        Table table = Table.withColumns("instance state pid# uptime_s# dbase listeners config log");
        for (Found relay : target.find(0, 0)) {
            for (InstanceStatus instance : relay.status().instances()) {
                table.add(
                        instance.id(),
                        View.words(instance.state()),
                        relay.status().pid(),
                        instance.stats().uptimeMillis() / 1000,
                        instance.dbase(),
                        String.join(", ", instance.listeners()),
                        relay.status().configFile(),
                        relay.status().logFile());
            }
        }
        TablePrinter.json(table, out());
        return table.rows().isEmpty() ? NOT_RUNNING : 0;
    }

    static int report(PrintWriter out, Target target) throws IOException {
        List<Found> relays = target.find(0, 0);
        for (Found relay : relays) {
            for (InstanceStatus instance : relay.status().instances()) {
                describe(out, instance, relay.status().pid());
            }
        }
        if (!relays.isEmpty()) {
            return 0;
        }
        out.println(target.notRunning());
        for (Path file : target.state.list(".pid")) {
            if ((target.id.isEmpty() || file.equals(target.state.pidFile(target.id)))
                    && PidFile.holder(file).isEmpty()) {
                out.println("  " + file + " is stale: its process died, and the next start replaces it");
            }
        }
        return NOT_RUNNING;
    }

    private static void describe(PrintWriter out, InstanceStatus instance, long pid) {
        PoolStatus pool = instance.pool();
        out.println(instance.id() + ": running (pid " + pid + "), " + View.words(instance.state()) + ", up "
                + duration(instance.stats().uptimeMillis() / 1000));
        for (String listener : instance.listeners()) {
            out.println("  listener     " + listener);
        }
        out.println("  clients      " + pool.clients() + " connected, " + pool.waiting() + " waiting, "
                + pool.idleInTransaction() + " idle in a transaction");
        out.println("  connections  " + pool.open() + " of " + pool.maxConnections() + " open: " + pool.active()
                + " active, " + pool.pinned() + " pinned, " + pool.idle() + " idle");
        for (ServerStatus server : instance.servers()) {
            out.println(Table.printable("  server       " + server.id() + " (" + instance.dbase() + " "
                    + server.address() + ") " + View.words(server.health())
                    + (server.lastError().isEmpty() ? "" : ": " + server.lastError())));
        }
    }

    private static String duration(long seconds) {
        if (seconds < 3600) {
            return seconds < 60 ? seconds + " s" : seconds / 60 + " min";
        }
        long hours = seconds / 3600;
        return hours < 24 ? hours + " h " + seconds / 60 % 60 + " min" : hours / 24 + " d " + hours % 24 + " h";
    }
}
