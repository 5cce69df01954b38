package sqlrelay.relayctl;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "drain",
        description = {
            "Take one database server out of service, or put it back.",
            "New work goes to the other servers. Returns once the server's last connection has closed."
        })
final class DrainCommand extends BaseCommand {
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
        RunningInstance instance = target.instanceWith(each -> each.id().equals(server), "server \"" + server + '"');
        print(
                enable
                        ? instance.relay().enable(instance.id(), server)
                        : instance.relay().drain(instance.id(), server, timeout.get()));
        return 0;
    }
}
