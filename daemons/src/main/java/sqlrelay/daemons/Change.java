package sqlrelay.daemons;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.ListenerConfig;
import sqlrelay.config.Replication;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.listener.Listener;

/** A start or reload, all or nothing: whatever can fail is done first, in a way that can be undone. */
final class Change {
    private final Relay relay;
    private final List<Instance> newInstances = new ArrayList<>();
    private final List<Listener> newListeners = new ArrayList<>();
    private final List<Listener> oldListeners;
    private final List<Runnable> updates = new ArrayList<>();

    Change(Relay relay, List<Listener> leaving) {
        this.relay = relay;
        this.oldListeners = new ArrayList<>(leaving);
    }

    /** Members are made before their routers, but the instances keep the order of the file. */
    void prepare(List<InstanceConfig> configs) {
        configs.stream().sorted(Comparator.comparingInt(InstanceConfig::depth)).forEach(this::prepare);
        List<String> ids = configs.stream().map(InstanceConfig::id).toList();
        newInstances.sort(Comparator.comparingInt(instance -> ids.indexOf(instance.id())));
    }

    private void prepare(InstanceConfig config) {
        Instance instance = relay.instances().stream()
                .filter(running -> running.id().equals(config.id()))
                .findFirst()
                .orElse(null);
        if (instance == null) {
            instance = new Instance(config, relay.transport(), relay, this::member);
            newInstances.add(instance);
        } else {
            prepareUpdate(instance, config);
        }
        prepareListeners(instance, config.listeners());
    }

    /** Lets the new instances try their databases, then moves to the new ports. */
    void open() {
        for (List<Instance> tier : Instance.membersFirst(newInstances)) {
            RelayError.await(CompletableFuture.allOf(
                    tier.stream().map(instance -> instance.backend().start()).toArray(CompletableFuture[]::new)));
        }
        // A new listener may want an old one's port.
        oldListeners.forEach(Listener::unbind);
        newListeners.forEach(Listener::open);
    }

    void undo(RuntimeException failure) {
        newListeners.forEach(Listener::close);
        newInstances.forEach(Instance::close);
        for (Listener listener : oldListeners) {
            try {
                listener.open();
            } catch (RelayError taken) {
                failure.addSuppressed(taken);
            }
        }
    }

    void commit(List<Instance> instances, List<Listener> listeners) {
        updates.forEach(Runnable::run);
        oldListeners.forEach(Listener::close);
        listeners.removeAll(oldListeners);
        listeners.addAll(newListeners);
        instances.addAll(newInstances);
    }

    private void prepareUpdate(Instance instance, InstanceConfig config) {
        if (Replication.isOn(config) != Replication.isOn(instance.config())) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    "instance \"%s\" can't start or stop replicating while it runs".formatted(config.id()),
                    "",
                    "Use \"relayctl restart\".");
        }
        if (config.dbase() != instance.config().dbase()) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    "instance \"%s\" can't change its dbase from %s to %s while it runs"
                            .formatted(config.id(), instance.config().dbase(), config.dbase()),
                    "",
                    "Use \"relayctl restart\".");
        }
        instance.prepare(config, this::member);
        updates.add(() -> instance.reconfigure(config));
    }

    private Instance member(String id) {
        return Stream.concat(newInstances.stream(), relay.instances().stream())
                .filter(instance -> instance.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new RelayError(
                        ErrorKind.CONFIGURATION,
                        "instance \"%s\" is a router's member, but is stopped or runs in another relay".formatted(id),
                        "",
                        "Stop it there, and start the router, which starts its members."));
    }

    private void prepareListeners(Instance instance, List<ListenerConfig> configs) {
        List<Listener> unmatched = new ArrayList<>(relay.listeners());
        unmatched.removeIf(listener -> listener.instance() != instance);
        for (ListenerConfig config : configs) {
            unmatched.stream()
                    .filter(listener -> listener.canBecome(config))
                    .findFirst()
                    .ifPresentOrElse(
                            kept -> {
                                unmatched.remove(kept);
                                updates.add(kept.prepare(config));
                            },
                            () -> newListeners.add(new Listener(instance, config)));
        }
        oldListeners.addAll(unmatched);
    }
}
