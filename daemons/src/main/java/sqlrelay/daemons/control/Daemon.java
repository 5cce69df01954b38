package sqlrelay.daemons.control;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.LoadResult;
import sqlrelay.config.control.ControlRequest;
import sqlrelay.config.control.PidFile;
import sqlrelay.config.control.RelayStatus;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.Relay;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.net.Transport;

/** A relay as a process that is run from a file: its pid files and control socket, and its reloads and its end. */
public final class Daemon implements AutoCloseable {
    public static final Duration DRAIN_TIME = Duration.ofSeconds(ControlRequest.DEFAULT_WAIT_SECONDS);

    private static final Logger LOG = LoggerFactory.getLogger(Daemon.class);

    /**
     * How the process was started.
     *
     * @param id the one instance to run, or null for all that are enabled
     * @param logFile where it logs, or empty
     * @param arguments see {@link RelayStatus#arguments}
     */
    public record Launch(
            StateDirectory state, Path configFile, @Nullable String id, String logFile, List<String> arguments) {}

    private final Launch launch;
    private final long startedNanos = System.nanoTime();
    private final Relay relay;
    private final Map<String, PidFile> pidFiles = new HashMap<>();
    /** Instances that were stopped by hand, which a reload must not bring back. */
    private final Set<String> stopped = new HashSet<>();

    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private @Nullable ControlServer control;

    private Daemon(Launch launch) {
        this.launch = launch;
        this.relay = new Relay(Transport.defaultLoopCount(), launch.state(), this::reload);
    }

    /** Returns once the instances serve. */
    public static Daemon start(Launch launch, List<InstanceConfig> instances) {
        Daemon daemon = new Daemon(launch);
        try {
            daemon.open(instances);
            return daemon;
        } catch (RuntimeException failure) {
            daemon.close();
            throw failure;
        }
    }

    public Relay relay() {
        return relay;
    }

    /** Completes when the last instance has been stopped. */
    public CompletableFuture<Void> ended() {
        return ended;
    }

    /**
     * Reads the file again, and applies all of it or none.
     *
     * @param only the id of the one instance to reload, or empty for all
     */
    public List<String> reload(String only) {
        List<String> notes = new ArrayList<>();
        List<Instance> removed;
        try {
            removed = applyFile(only, notes);
        } catch (RelayError error) {
            LOG.error("the reload failed, and the old settings remain: {}", error.fullText());
            throw new RelayError(
                    error.kind(),
                    "the reload failed, and the old settings remain",
                    (error.getMessage() + "\n" + error.detail()).strip(),
                    error.hint());
        }
        notes.addAll(retire(removed, DRAIN_TIME));
        return notes;
    }

    /** Stops the instance, or all for an empty id. */
    public List<String> stop(String only, Duration timeout) {
        List<Instance> leaving;
        synchronized (this) {
            leaving = leavingWith(only);
            leaving.forEach(instance -> stopped.add(instance.id()));
        }
        if (leaving.size() == relay.instances().size()) {
            Systemd.tell("STOPPING=1", relay.transport().loops());
        }
        return retire(leaving, timeout);
    }

    @Override
    public void close() {
        if (control != null) {
            control.close();
        }
        relay.close();
        releaseUnusedPidFiles();
    }

    /** The running instance with this id, or all for an empty one. */
    List<Instance> instances(String only) {
        return relay.instances().stream()
                .filter(instance -> only.isEmpty() || instance.id().equals(only))
                .toList();
    }

    RelayStatus status(String only, int maxClients, int maxStatements) {
        return new RelayStatus(
                ProcessHandle.current().pid(),
                launch.configFile().toAbsolutePath().toString(),
                launch.logFile(),
                Path.of("").toAbsolutePath().toString(),
                Systemd.isSupervising() ? List.of() : launch.arguments(),
                Duration.ofNanos(System.nanoTime() - startedNanos).toMillis(),
                instances(only).stream()
                        .map(instance -> instance.monitor().status(maxClients, maxStatements))
                        .toList());
    }

    private synchronized void open(List<InstanceConfig> instances) {
        admit(instances);
        ControlServer server;
        try {
            server = new ControlServer(
                    launch.state().controlSocket(ProcessHandle.current().pid()));
        } catch (IOException e) {
            throw launch.state().unusable(e);
        }
        control = server;
        relay.apply(instances, List.of());
        server.serve(new Dispatcher(this)::answer);
        for (Instance instance : relay.instances()) {
            LOG.info("{}: {}", instance.id(), instance.monitor().status(0, 0).reach());
        }
        Systemd.tell("READY=1", relay.transport().loops());
    }

    /** Returns the instances that the file no longer has. */
    private synchronized List<Instance> applyFile(String only, List<String> notes) {
        List<Instance> running = instances(only).stream()
                .filter(instance -> !stopped.contains(instance.id()))
                .toList();
        if (running.isEmpty()) {
            throw new RelayError(ErrorKind.SHUTTING_DOWN, "the relay is stopping");
        }
        LoadResult loaded = ConfigLoader.load(launch.configFile()).select(only.isEmpty() ? launch.id() : only);
        List<InstanceConfig> configs = loaded.orThrow().instances().stream()
                .filter(config -> !stopped.contains(config.id()) && !runsElsewhere(config.id()))
                .toList();
        List<Instance> removed = running.stream()
                .filter(instance -> loaded.config().instance(instance.id()).isEmpty())
                .toList();
        List<String> outcomes = configs.stream()
                .map(config -> config.id() + (pidFiles.containsKey(config.id()) ? ": reloaded" : ": started"))
                .toList();
        try {
            admit(configs);
            relay.apply(configs, removed);
        } finally {
            releaseUnusedPidFiles();
        }
        loaded.warnings().forEach(warning -> notes.add(warning.toString()));
        notes.addAll(outcomes);
        notes.forEach(note -> LOG.info("{}", note));
        return removed;
    }

    /** A router that the relay was started for takes its members along. A member can't leave its router. */
    private List<Instance> leavingWith(String only) {
        List<Instance> leaving = instances(only.equals(launch.id()) ? "" : only);
        for (Instance router : relay.instances()) {
            if (!leaving.contains(router)
                    && router.config()
                            .withMembers()
                            .anyMatch(member -> member.id().equals(only))) {
                throw new RelayError(
                        ErrorKind.INVALID_INPUT,
                        "instance \"%s\" is a member of router \"%s\"".formatted(only, router.id()),
                        "",
                        "Stop the router first, or pause the member.");
            }
        }
        return leaving;
    }

    private boolean runsElsewhere(String id) {
        return !pidFiles.containsKey(id) && launch.state().holderOf(id).isPresent();
    }

    private void admit(List<InstanceConfig> configs) {
        configs.forEach(RunAs::check);
        for (InstanceConfig config : configs) {
            pidFiles.computeIfAbsent(
                    config.id(),
                    id -> PidFile.claim(
                            launch.state(),
                            launch.state().pidFile(id),
                            "instance \"" + id + "\"",
                            "Stop it first, or use \"relayctl reload\" or \"relayctl restart\"."));
        }
    }

    private List<String> retire(List<Instance> leaving, Duration timeout) {
        List<String> outcomes = relay.stop(leaving, timeout);
        if (relay.instances().isEmpty()) {
            // The last pid files stay until the process closes, so that a new start can't overlap with it.
            ended.complete(null);
        } else {
            releaseUnusedPidFiles();
        }
        return outcomes;
    }

    private synchronized void releaseUnusedPidFiles() {
        for (String id : List.copyOf(pidFiles.keySet())) {
            if (instances(id).isEmpty()) {
                pidFiles.remove(id).close();
            }
        }
    }
}
