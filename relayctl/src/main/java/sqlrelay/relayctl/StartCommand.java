package sqlrelay.relayctl;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "start",
        description = {
            "Start the relay in the background.",
            "Returns once it serves, or prints why it can't. A database that is down is a warning: the relay keeps"
                    + " trying it."
        })
final class StartCommand extends BaseCommand {
    @Mixin
    Target target = new Target();

    @Mixin
    LogOptions log = new LogOptions();

    @Override
    public Integer call() {
        return new Background(target.state, this).startRelay(Foreground.arguments(target, log));
    }
}
