package sqlrelay.relayctl;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "switchover",
        description = {
            "Make a replica the primary, losing no transaction.",
            "Clients wait while the primary stops writing and the replica catches up. The other replicas then follow the new primary."
        })
final class SwitchoverCommand extends BaseCommand {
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
        RunningInstance instance = target.instanceWith(
                each -> each.role().equals("replica")
                        && (server.isEmpty() || each.id().equals(server)),
                server.isEmpty() ? "replica" : "replica \"" + server + '"');
        print(instance.relay().switchOver(instance.id(), server, timeout.get()));
        return 0;
    }
}
