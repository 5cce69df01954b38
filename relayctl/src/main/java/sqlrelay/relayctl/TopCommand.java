package sqlrelay.relayctl;

import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import sqlrelay.tui.kit.Tty;
import sqlrelay.tui.top.Dashboard;
import sqlrelay.tui.top.Watch;

@Command(
        name = "top",
        description = {"Watch and steer running relays on a live dashboard.", "Press ? there for its keys."})
final class TopCommand extends BaseCommand {
    @Mixin
    Target target = new Target();

    @Option(names = "--interval", paramLabel = "SECONDS", description = "The time between readings; 1 by default.")
    double interval = 1;

    @Override
    public Integer call() {
        if (!(interval >= 0.1 && interval <= 3600)) {
            throw new ParameterException(spec.commandLine(), "--interval must be from 0.1 to 3600 seconds");
        }
        Watch watch = new Watch(target.state, target.config, target.id, Duration.ofMillis(Math.round(interval * 1000)));
        Tty.run("From a script, use \"relayctl show\" or \"relayctl status\".", ui -> Dashboard.open(ui, watch));
        return 0;
    }
}
