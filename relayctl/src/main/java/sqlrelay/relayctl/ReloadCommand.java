package sqlrelay.relayctl;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "reload",
        description = {
            "Apply the configuration file without dropping a client.",
            "Pool sizes, users, servers, listeners, certificates and whole instances may change. If anything is wrong, it is reported and the old settings remain."
        })
final class ReloadCommand extends BaseCommand {
    @Mixin
    Target target = new Target();

    @Override
    public Integer call() {
        target.running(0, 0).forEach(relay -> print(relay.client().reload(target.id)));
        return 0;
    }
}
