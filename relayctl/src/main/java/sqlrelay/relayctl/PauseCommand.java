package sqlrelay.relayctl;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "pause",
        description = {
            "Hold new work until resume.",
            "Returns once the transactions under way have ended. Clients stay connected and wait, up to listenertimeout. If transactions outlast the timeout, the relay serves again and the command fails."
        })
final class PauseCommand extends BaseCommand {
    @Mixin
    Target target = new Target();

    @Mixin
    Timeout timeout = new Timeout();

    @Override
    public Integer call() {
        target.running(0, 0).forEach(relay -> print(relay.client().pause(target.id, timeout.get())));
        return 0;
    }
}
