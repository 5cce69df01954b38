package sqlrelay.relayctl;

import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import sqlrelay.config.control.ControlClient.Found;

@Command(
        name = "stop",
        description = {
            "Stop the relay, letting transactions end first.",
            "It closes its ports and starts no new work. Transactions that outlast the timeout are rolled back."
                    + " Stopping what is not running succeeds."
        })
final class StopCommand extends BaseCommand {
    private static final Duration EXIT_TIME = Duration.ofSeconds(15);

    @Mixin
    Target target = new Target();

    @Mixin
    Timeout timeout = new Timeout();

    @Override
    public Integer call() {
        return stop(this, target, timeout.get());
    }

    static int stop(BaseCommand command, Target target, Duration timeout) {
        List<Found> relays = target.find(0, 0);
        if (relays.isEmpty()) {
            command.out().println(target.notRunning());
        }
        relays.forEach(relay -> stop(command, relay, target.id, timeout));
        return 0;
    }

    /** Returns once the instances are closed and, if they were its last, the process is gone. */
    static void stop(BaseCommand command, Found relay, String id, Duration timeout) {
        boolean ends =
                id.isEmpty() || relay.client().status("", 0, 0).instances().size() == 1;
        command.print(relay.client().stop(id, timeout));
        if (ends) {
            ProcessHandle.of(relay.status().pid()).ifPresent(process -> Background.awaitEnd(process, EXIT_TIME));
        }
    }
}
