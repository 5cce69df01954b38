package sqlrelay.relayctl;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import sqlrelay.config.control.ControlClient;
import sqlrelay.config.control.ControlClient.Found;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

@Command(
        name = "switchover",
        description = {
            "Make a replica the primary, losing no transaction.",
            "Clients wait while the primary stops writing and the replica catches up. The other replicas then follow the new primary."
        })
final class SwitchoverCommand extends BaseCommand {
    private record Place(ControlClient relay, String instance) {}

    @Parameters(
            paramLabel = "SERVER",
            arity = "0..1",
            description = "The replica's connectionid. Default: the one that is furthest ahead.")
    String server = "";

    @Mixin
    Target target = new Target();

    @Mixin
    Timeout timeout = new Timeout();

    @Override
    public Integer call() {
        List<Place> places = new ArrayList<>();
        for (Found relay : target.running(0, 0)) {
            for (InstanceStatus instance : relay.status().instances()) {
                if (instance.servers().stream()
                        .anyMatch(each -> each.role().equals("replica")
                                && (server.isEmpty() || each.id().equals(server)))) {
                    places.add(new Place(relay.client(), instance.id()));
                }
            }
        }
        if (places.size() != 1) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    (places.isEmpty() ? "there is no replica" : "several instances have a replica")
                            + (server.isEmpty() ? "" : " \"" + server + '"'),
                    "",
                    "See \"relayctl show servers\", and name the instance with --id.");
        }
        print(places.get(0).relay().switchOver(places.get(0).instance(), server, timeout.get()));
        return 0;
    }
}
