package sqlrelay.relayctl;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "resume", description = "Serve again after a pause.")
final class ResumeCommand extends BaseCommand {
    @Mixin
    Target target = new Target();

    @Override
    public Integer call() {
        target.running(0, 0).forEach(relay -> print(relay.client().resume(target.id)));
        return 0;
    }
}
