package sqlrelay.daemons.control;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import sqlrelay.config.control.ControlReply;
import sqlrelay.config.control.ControlRequest;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.instance.Operations;
import sqlrelay.daemons.replication.ReplicatedBackend;
import sqlrelay.daemons.topology.Topology;

/** Carries out control requests, blocking until each is done. */
record Dispatcher(Daemon daemon) {
    ControlReply answer(ControlRequest request) {
        Duration timeout = Duration.ofMillis(request.timeoutMillis());
        String target = request.target();
        return switch (request.action()) {
            case STATUS ->
                new ControlReply(
                        List.of(),
                        daemon.status(request.instance(), request.maxClients(), request.maxStatements()),
                        null);
            case RELOAD -> notes(daemon.reload(running(request)));
            case STOP -> notes(daemon.stop(running(request), timeout));
            case PAUSE -> pause(chosen(request), timeout);
            case RESUME -> each(chosen(request), Operations::resume);
            case DRAIN -> each(withServer(request), operations -> RelayError.await(operations.drain(target, timeout)));
            case SWITCH_OVER -> notes(switchOver(withServer(request).get(0).instance(), target, timeout));
            case ENABLE -> each(withServer(request), operations -> operations.enable(target));
            case ADD_CONNECTION -> each(withServer(request), operations -> operations.addConnection(target));
            case CLEAR_CACHE -> each(chosen(request), operations -> operations.clearCache(target));
            case VERIFY_COPY -> notes(RelayError.await(copies(request).verify(target)));
            case RESEED_COPY -> notes(RelayError.await(copies(request).reseed(target)));
            case DROP_COPY -> notes(RelayError.await(copies(request).drop(target)));
            case CANCEL -> each(withClient(request), operations -> RelayError.await(operations.cancel(target)));
            case KILL -> each(withClient(request), operations -> RelayError.await(operations.kill(target)));
        };
    }

    /** All pause or none does, so that a failure leaves no instance holding its clients unnoticed. */
    private static ControlReply pause(List<Operations> chosen, Duration timeout) {
        List<Operations> serving = chosen.stream()
                .filter(operations ->
                        !operations.instance().backend().snapshot().paused())
                .toList();
        List<String> outcomes = new ArrayList<>();
        try {
            // A router's transaction may yet need a member that it has not used.
            for (List<Instance> tier : Instance.routersFirst(
                    chosen.stream().map(Operations::instance).toList())) {
                List<CompletableFuture<String>> pauses = tier.stream()
                        .map(instance -> new Operations(instance).pause(timeout))
                        .toList();
                pauses.forEach(pause -> outcomes.add(RelayError.await(pause)));
            }
            return notes(outcomes);
        } catch (RelayError failure) {
            serving.forEach(Operations::resume);
            throw failure;
        }
    }

    private static List<String> switchOver(Instance instance, String heir, Duration timeout) {
        Topology topology = instance.backend().topology();
        if (topology == null) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "instance \"%s\" has no replica".formatted(instance.id()),
                    "",
                    "List each replica as a connection, and reload.");
        }
        return topology.switchOver(heir, timeout);
    }

    private String running(ControlRequest request) {
        if (daemon.instances(request.instance()).isEmpty()) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "instance \"%s\" does not run in this relay".formatted(request.instance()),
                    "",
                    "See \"relayctl status\".");
        }
        return request.instance();
    }

    private List<Operations> chosen(ControlRequest request) {
        return daemon.instances(running(request)).stream().map(Operations::new).toList();
    }

    private List<Operations> withClient(ControlRequest request) {
        return List.of(chosen(request).stream()
                .filter(operations -> operations.hasClient(request.target()))
                .findFirst()
                .orElseThrow(() -> Operations.noSuchClient(request.target())));
    }

    private List<Operations> withServer(ControlRequest request) {
        List<Operations> chosen = chosen(request);
        if (chosen.size() > 1) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT, "this relay runs several instances", "", "Name one with --id.");
        }
        return chosen;
    }

    private ReplicatedBackend copies(ControlRequest request) {
        if (withServer(request).get(0).instance().backend() instanceof ReplicatedBackend copies) {
            return copies;
        }
        throw new RelayError(
                ErrorKind.INVALID_INPUT, "that instance has no replication", "", "See \"relayctl copies\".");
    }

    private static ControlReply each(List<Operations> chosen, Function<Operations, String> action) {
        return notes(chosen.stream().map(action).toList());
    }

    private static ControlReply notes(List<String> notes) {
        return new ControlReply(notes, null, null);
    }
}
