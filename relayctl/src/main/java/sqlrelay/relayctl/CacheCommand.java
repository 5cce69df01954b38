package sqlrelay.relayctl;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import sqlrelay.config.control.CacheStatus;
import sqlrelay.config.control.ControlClient.Found;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

@Command(
        name = "cache",
        description = {
            "List or clear the result cache.",
            "list shows what can be served now, by statement and without literal values. For the counters, see"
                    + " \"relayctl show cache\"."
        })
final class CacheCommand extends BaseCommand {
    private static final int TOP_STATEMENTS = 50;

    enum Action {
        LIST,
        CLEAR
    }

    @Parameters(paramLabel = "ACTION", arity = "0..1", description = "list (the default) or clear.")
    Action action = Action.LIST;

    @Mixin
    Target target = new Target();

    @Option(
            names = "--table",
            paramLabel = "NAME",
            description = "Clear only the results of this table or view, named without its schema."
                    + " * stands for any characters.")
    @Nullable
    String table;

    @Option(names = "--json", description = "List as an array with an object for each row.")
    boolean json;

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "Statements to list for each instance. Default: " + TOP_STATEMENTS + ".")
    int limit;

    @Override
    public Integer call() throws IOException {
        if (table != null && (action != Action.CLEAR || table.isEmpty() || table.contains("."))) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "--table goes with clear, and takes a name without a schema",
                    "",
                    "For example: relayctl cache clear --table products");
        }
        int statements = action == Action.CLEAR ? 0 : limit > 0 ? limit : TOP_STATEMENTS;
        List<Found> relays = target.running(0, statements);
        List<InstanceStatus> instances = relays.stream()
                .flatMap(relay -> relay.status().instances().stream())
                .toList();
        if (instances.stream().noneMatch(instance -> instance.cache().exists())) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "there is no result cache",
                    "",
                    "Add <cache><rule tables=\"...\"/></cache> to the instance, and reload it.");
        }
        if (action == Action.CLEAR) {
            relays.forEach(relay -> print(relay.client().clearCache(target.id, table == null ? "*" : table)));
        } else if (json) {
            TablePrinter.json(CacheStatus.contents(instances), out());
        } else {
            TablePrinter.columns(CacheStatus.contents(instances), out());
        }
        return 0;
    }
}
