package sqlrelay.relayctl;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import sqlrelay.config.control.ControlClient.Found;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.config.control.View;

@Command(
        name = "show",
        description = {
            "Show pools, clients, servers, top statements or counters.",
            "clients tells who waits, who is idle in a transaction, and who is pinned and why. queries ranks statements"
                    + " by total time, without their literal values."
        })
final class ShowCommand extends BaseCommand {
    private static final int TOP_STATEMENTS = 20;

    @Parameters(
            paramLabel = "VIEW",
            description =
                    "pools, clients, servers, stats, queries, cache, firewall, copies, replication, http, shards or planner.")
    View view = View.POOLS;

    @Mixin
    Target target = new Target();

    @Option(names = "--json", description = "Print an array with an object for each row.")
    boolean json;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "Rows for each instance. Default: all clients, and " + TOP_STATEMENTS + " statements.")
    int limit;

    @Override
    public Integer call() throws IOException {
        int clients = view != View.CLIENTS ? 0 : limit > 0 ? limit : Integer.MAX_VALUE;
        int statements = view != View.QUERIES ? 0 : limit > 0 ? limit : TOP_STATEMENTS;
        List<InstanceStatus> instances = new ArrayList<>();
        for (Found relay : target.running(clients, statements)) {
            instances.addAll(relay.status().instances());
        }
        if (json) {
            TablePrinter.json(view.of(instances), out());
        } else {
            TablePrinter.columns(view.of(instances), out());
        }
        return 0;
    }
}
