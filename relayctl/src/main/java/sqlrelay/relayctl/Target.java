package sqlrelay.relayctl;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import sqlrelay.config.ConfigFiles;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.LoadResult;
import sqlrelay.config.control.ControlClient;
import sqlrelay.config.control.ControlClient.Found;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** The instances that a command is about. */
final class Target {
    @Option(
            names = {"-c", "--config"},
            paramLabel = "FILE",
            description = "The configuration. Commands that read it default to /etc/sqlrelay/sqlrelay.conf;"
                    + " the others, to every running relay.")
    @Nullable
    Path config;

    @Option(names = "--id", paramLabel = "ID", description = "Only this instance.")
    String id = "";

    StateDirectory state = StateDirectory.fromEnvironment();

    Path configFile() {
        return config != null ? config : ConfigFiles.DEFAULT;
    }

    @Nullable
    String idOrNull() {
        return id.isEmpty() ? null : id;
    }

    LoadResult load() {
        return ConfigLoader.load(configFile()).select(idOrNull());
    }

    List<Found> find(int maxClients, int maxStatements) {
        return ControlClient.find(state, config, id, maxClients, maxStatements);
    }

    /** The relays that run these instances; at least one. */
    List<Found> running(int maxClients, int maxStatements) {
        List<Found> relays = find(maxClients, maxStatements);
        if (relays.isEmpty()) {
            throw new RelayError(
                    ErrorKind.CONNECTION_LOST,
                    notRunning(),
                    "looked in " + state.path(),
                    "Start it with \"relayctl start\", or point " + StateDirectory.VARIABLE + " at its state.");
        }
        return relays;
    }

    String notRunning() {
        if (!id.isEmpty()) {
            return "instance \"" + id + "\" is not running";
        }
        return config == null ? "SQL Relay is not running" : "the relay for " + config + " is not running";
    }
}
