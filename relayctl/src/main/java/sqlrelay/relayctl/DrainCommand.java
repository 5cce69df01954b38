package sqlrelay.relayctl;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import sqlrelay.config.control.ControlClient;
import sqlrelay.config.control.ControlClient.Found;
import sqlrelay.config.control.InstanceStatus;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

@Command(
        name = "drain",
        description = {
            "Take one database server out of service, or put it back.",
            "New work goes to the other servers. Returns once the server's last connection has closed."
        })
final class DrainCommand extends BaseCommand {
    private record Place(ControlClient relay, String instance) {}

    @Parameters(paramLabel = "SERVER", description = "Its connectionid, as in \"relayctl show servers\".")
    String server = "";

    @Option(names = "--enable", description = "Put the server back into service.")
    boolean enable;

    @Mixin
    Target target = new Target();

    @Mixin
    Timeout timeout = new Timeout();

    @Override
    public Integer call() {
        List<Place> places = new ArrayList<>();
        for (Found relay : target.running(0, 0)) {
            for (InstanceStatus instance : relay.status().instances()) {
                if (instance.servers().stream().anyMatch(each -> each.id().equals(server))) {
                    places.add(new Place(relay.client(), instance.id()));
                }
            }
        }
        if (places.size() != 1) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    (places.isEmpty() ? "there is no server \"" : "several instances have a server \"") + server + '"',
                    "",
                    "See \"relayctl show servers\", and name the instance with --id.");
        }
        Place place = places.get(0);
        print(
                enable
                        ? place.relay().enable(place.instance(), server)
                        : place.relay().drain(place.instance(), server, timeout.get()));
        return 0;
    }
}
