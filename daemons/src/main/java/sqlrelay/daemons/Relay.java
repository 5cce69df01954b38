package sqlrelay.daemons;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import sqlrelay.config.InstanceConfig;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.listener.Listener;
import sqlrelay.daemons.net.Transport;

/** The running relay: its instances and their listeners, on one set of event loops. */
public final class Relay implements AutoCloseable {
    private final Transport transport;
    private final List<Instance> instances = new ArrayList<>();
    private final List<Listener> listeners = new ArrayList<>();

    private Relay(Transport transport) {
        this.transport = transport;
    }

    /** Returns once every instance has tried its databases and every port is open. */
    public static Relay start(List<InstanceConfig> configs, int loopCount) {
        Relay relay = new Relay(new Transport(loopCount));
        try {
            relay.open(configs);
            return relay;
        } catch (RuntimeException failure) {
            relay.close();
            throw failure;
        }
    }

    public List<Instance> instances() {
        return List.copyOf(instances);
    }

    public List<Listener> listeners() {
        return List.copyOf(listeners);
    }

    @Override
    public void close() {
        listeners.forEach(Listener::close);
        CompletableFuture.allOf(instances.stream().map(Instance::close).toArray(CompletableFuture[]::new))
                .completeOnTimeout(null, 5, TimeUnit.SECONDS)
                .join();
        transport.close();
    }

    private void open(List<InstanceConfig> configs) {
        for (InstanceConfig config : configs) {
            Instance instance = new Instance(config, transport);
            instances.add(instance);
            config.listeners().forEach(listener -> listeners.add(new Listener(instance, listener)));
        }
        CompletableFuture.allOf(instances.stream()
                        .map(instance -> instance.backend().start())
                        .toArray(CompletableFuture[]::new))
                .join();
        listeners.forEach(Listener::open);
    }
}
