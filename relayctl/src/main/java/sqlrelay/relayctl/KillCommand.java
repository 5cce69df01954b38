package sqlrelay.relayctl;

import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import sqlrelay.config.control.ControlClient;
import sqlrelay.config.control.ControlClient.Found;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

@Command(
        name = "kill",
        description = {
            "Disconnect one client, or cancel its statement.",
            "A disconnected client's transaction is rolled back."
        })
final class KillCommand extends BaseCommand {
    @Parameters(paramLabel = "CLIENT", description = "Its id, as in \"relayctl show clients\".")
    long client;

    @Option(names = "--query", description = "Only cancel its running or waiting statement.")
    boolean onlyQuery;

    @Mixin
    Target target = new Target();

    @Override
    public Integer call() {
        // Each process numbers its own clients.
        List<Found> relays = target.running(Integer.MAX_VALUE, 0).stream()
                .filter(relay -> relay.status().instances().stream()
                        .flatMap(instance -> instance.clients().stream())
                        .anyMatch(each -> each.id() == client))
                .toList();
        if (relays.size() != 1) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    (relays.isEmpty() ? "there is no client " : "several relays have a client ") + client,
                    "",
                    "See \"relayctl show clients\", and name the instance with --id.");
        }
        ControlClient relay = relays.get(0).client();
        print(onlyQuery ? relay.cancel(client) : relay.kill(client));
        return 0;
    }
}
