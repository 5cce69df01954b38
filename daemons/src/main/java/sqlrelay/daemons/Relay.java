package sqlrelay.daemons;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.admin.ConsoleSession;
import sqlrelay.daemons.instance.Host;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.instance.Operations;
import sqlrelay.daemons.listener.Listener;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;

/** The running relay: its instances and their listeners, on one set of event loops. Its methods block. */
public final class Relay implements Host, AutoCloseable {
    private final Transport transport;
    private final @Nullable StateDirectory state;
    private final Function<String, List<String>> reloader;
    private final List<Instance> instances = new CopyOnWriteArrayList<>();
    private final List<Listener> listeners = new CopyOnWriteArrayList<>();

    /**
     * A relay with no instance yet.
     *
     * @param reloader reads the configuration of the instance with the given id again, for the console's RELOAD
     */
    public Relay(int loopCount, @Nullable StateDirectory state, Function<String, List<String>> reloader) {
        this.transport = new Transport(loopCount);
        this.state = state;
        this.reloader = reloader;
    }

    /** Returns once every instance has tried its databases and every port is open. */
    public static Relay start(List<InstanceConfig> configs, int loopCount) {
        Relay relay = new Relay(loopCount, null, id -> {
            throw new RelayError(ErrorKind.UNSUPPORTED, "this relay was not started from a file, so it can't reload");
        });
        try {
            relay.apply(configs, List.of());
            return relay;
        } catch (RuntimeException failure) {
            relay.close();
            throw failure;
        }
    }

    public Transport transport() {
        return transport;
    }

    @Override
    public List<Instance> instances() {
        return List.copyOf(instances);
    }

    @Override
    public @Nullable StateDirectory state() {
        return state;
    }

    public List<Listener> listeners() {
        return List.copyOf(listeners);
    }

    @Override
    public Session openConsole(Instance instance, Client client, @Nullable Session database) {
        return new ConsoleSession(instance, client, database, () -> reloader.apply(instance.id()));
    }

    /**
     * Starts the instances that are new and reconfigures the others. If that fails, nothing has changed.
     *
     * @param leaving instances that are about to be stopped, whose ports the others may take over
     */
    public synchronized void apply(List<InstanceConfig> configs, List<Instance> leaving) {
        Change change = new Change(this, listenersOf(leaving, listener -> true));
        try {
            change.prepare(configs);
            change.open();
        } catch (RuntimeException failure) {
            change.undo(failure);
            throw failure;
        }
        change.commit(instances, listeners);
        transport.awaitTasks(); // So that nothing which is sent afterwards can run under the old settings.
        for (Instance instance : instances) {
            instance.monitor()
                    .setListeners(listenersOf(List.of(instance), listener -> true).stream()
                            .flatMap(listener -> listener.describe().stream())
                            .toList());
        }
    }

    /** Closes the instances' ports, lets their transactions end until the timeout, and closes them. */
    public List<String> stop(List<Instance> leaving, Duration timeout) {
        // Health checks go on during the drain, so that they can report it, and so do cancels from peers.
        closeListeners(leaving, listener -> listener.config().protocol().servesClients());
        List<String> outcomes = new ArrayList<>();
        for (List<Instance> tier : Instance.routersFirst(leaving)) {
            List<CompletableFuture<String>> stops = new ArrayList<>();
            tier.forEach(instance -> stops.add(new Operations(instance).stop(timeout)));
            stops.forEach(stop -> outcomes.add(stop.join()));
        }
        closeListeners(leaving, listener -> true);
        instances.removeAll(leaving);
        return outcomes;
    }

    @Override
    public void close() {
        stop(instances(), Duration.ZERO);
        transport.close();
    }

    private synchronized void closeListeners(List<Instance> owners, Predicate<Listener> which) {
        List<Listener> closing = listenersOf(owners, which);
        closing.forEach(Listener::close);
        listeners.removeAll(closing);
    }

    private List<Listener> listenersOf(List<Instance> owners, Predicate<Listener> which) {
        return listeners.stream()
                .filter(listener -> owners.contains(listener.instance()))
                .filter(which)
                .toList();
    }
}
