package sqlrelay.relayctl;

import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import sqlrelay.config.control.ControlClient.Found;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** The original's programs that are other names for what {@code relayctl} does. */
final class OriginalCommands {
    private OriginalCommands() {}

    @Command(name = "sqlr-start", description = "Start SQL Relay in the background, as \"relayctl start\" does.")
    static final class Start extends OriginalCommand.WithTarget {
        @Override
        public Integer call() {
            return new Background(state(), this).startRelay(Foreground.arguments(target(), new LogOptions()));
        }
    }

    @Command(name = "sqlr-stop", description = "Stop SQL Relay, as \"relayctl stop\" does.")
    static final class Stop extends OriginalCommand.WithTarget {
        @Override
        public Integer call() {
            return StopCommand.stop(this, target(), new Timeout().get());
        }
    }

    @Command(
            name = "sqlr-status",
            description = {
                "Tell whether SQL Relay runs, as \"relayctl status\" does.",
                "The exit status is 0 if it runs, and 3 if not."
            })
    static final class Status extends OriginalCommand.WithTarget {
        @Override
        public Integer call() throws IOException {
            return StatusCommand.report(out(), target());
        }
    }

    @Command(
            name = "sqlr-listener",
            description = {
                "Start an instance's listeners and its pool.",
                "They are one process here, so this starts the whole instance, as sqlr-start does."
            })
    static final class Listener extends OriginalCommand.WithTarget {
        @Option(names = "-nodetach", description = "Stay in the foreground.")
        boolean foreground;

        @Override
        public Integer call() {
            return foreground
                    ? new Foreground(target(), new LogOptions(), false).run(err())
                    : new Background(state(), this).startRelay(Foreground.arguments(target(), new LogOptions()));
        }
    }

    @Command(
            name = "sqlr-connection",
            description = {
                "Add a database connection to a running instance.",
                "The pool keeps it open until the relay stops, within maxconnections. The names sqlr-connection-DBASE"
                        + " do the same."
            })
    static final class Connection extends OriginalCommand.WithTarget {
        @Option(
                names = {"-connectionid", "--connectionid"},
                paramLabel = "SERVER",
                description = "The server to connect to. Default: the first.")
        String server = "";

        @Override
        public Integer call() {
            List<Found> relays = target().running(0, 0);
            if (relays.size() > 1 || relays.get(0).status().instances().size() > 1) {
                throw new RelayError(
                        ErrorKind.INVALID_INPUT, "several instances are running", "", "Name one with -id.");
            }
            print(relays.get(0).client().addConnection(id, server));
            return 0;
        }
    }
}
