package sqlrelay.relayctl;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "run",
        description = {
            "Run the relay in the foreground.",
            "Without --id it runs every instance that is not enabled=\"no\". SIGHUP reloads. SIGTERM and Ctrl-C let"
                    + " transactions end and then stop it; a second one stops it at once."
        })
final class RunCommand extends BaseCommand {
    static final String DETACHED = "--detached";

    @Mixin
    Target target = new Target();

    @Mixin
    LogOptions log = new LogOptions();

    @Option(names = DETACHED, hidden = true)
    boolean detached;

    @Override
    public Integer call() {
        return new Foreground(target, log, detached).run(err());
    }
}
