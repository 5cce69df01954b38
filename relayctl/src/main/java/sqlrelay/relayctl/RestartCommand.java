package sqlrelay.relayctl;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.control.ControlClient.Found;
import sqlrelay.config.control.RelayStatus;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.auth.ServerTls;
import sqlrelay.daemons.control.RunAs;

@Command(
        name = "restart",
        description = {
            "Stop the relay and start it again.",
            "It keeps the options that it was started with, unless they are given anew. If the configuration has"
                    + " errors, the relay is left running. Clients are disconnected; reload keeps them."
        })
final class RestartCommand extends BaseCommand {
    @Mixin
    Target target = new Target();

    @Mixin
    Timeout timeout = new Timeout();

    @Mixin
    LogOptions log = new LogOptions();

    @Override
    public Integer call() {
        List<Found> relays = target.find(0, 0);
        if (relays.isEmpty()) {
            return new Background(target.state, this).startRelay(Foreground.arguments(target, log));
        }
        log.check();
        relays.forEach(relay -> check(optionsFor(relay.status())));
        int status = 0;
        for (Found relay : relays) {
            List<String> arguments = new ArrayList<>();
            optionsFor(relay.status()).forEach((name, value) -> arguments.add(name + "=" + value));
            StopCommand.stop(this, relay, target.id, timeout.get());
            Path directory = Path.of(relay.status().directory());
            status |= new Background(target.state, directory, out(), err()).startRelay(arguments);
        }
        return status;
    }

    private static void check(Map<String, String> options) {
        Path file = Path.of(options.getOrDefault("--config", ""));
        for (InstanceConfig instance :
                ConfigLoader.load(file).select(options.get("--id")).orThrow().instances()) {
            RunAs.check(instance);
            instance.listeners().forEach(ServerTls::load);
        }
    }

    private Map<String, String> optionsFor(RelayStatus relay) {
        if (relay.arguments().isEmpty() || !Owner.owns(target.state.controlSocket(relay.pid()))) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "the relay with pid " + relay.pid() + " belongs to systemd or to another user",
                    "",
                    "Restart it as it was started, such as by \"systemctl restart sqlrelay\".");
        }
        Stream<String> given = Foreground.arguments(target, log).stream()
                .filter(argument -> target.config != null || !argument.startsWith("--config="));
        Map<String, String> options = new LinkedHashMap<>();
        Stream.concat(relay.arguments().stream(), given)
                .map(argument -> argument.split("=", 2))
                .forEach(option -> options.put(option[0], option[1]));
        return options;
    }
}
