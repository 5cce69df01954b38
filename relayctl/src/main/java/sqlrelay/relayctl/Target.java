package sqlrelay.relayctl;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import sqlrelay.config.ConfigFiles;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.LoadResult;
import sqlrelay.config.control.ControlClient;
import sqlrelay.config.control.ControlClient.Found;
import sqlrelay.config.control.ServerStatus;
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

    List<RunningInstance> instances() {
        return running(0, 0).stream()
                .flatMap(relay -> relay.status().instances().stream()
                        .map(instance -> new RunningInstance(relay.client(), instance)))
                .toList();
    }

    /**
     * The one instance that has such a server.
     *
     * @param what the server in a message, after "a" or "no"
     */
    RunningInstance instanceWith(Predicate<ServerStatus> server, String what) {
        List<RunningInstance> found = instances().stream()
                .filter(instance -> instance.status().servers().stream().anyMatch(server))
                .toList();
        if (found.size() != 1) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    (found.isEmpty() ? "there is no " : "several instances have a ") + what,
                    "",
                    "See \"relayctl show servers\", and name the instance with --id.");
        }
        return found.get(0);
    }

    String notRunning() {
        String subject =
                !id.isEmpty() ? "instance \"" + id + "\"" : config == null ? "SQL Relay" : "the relay for " + config;
        return subject + " is not running"
                + (StateDirectory.isServiceHidden() ? " as this user; use sudo to reach the service" : "");
    }
}
