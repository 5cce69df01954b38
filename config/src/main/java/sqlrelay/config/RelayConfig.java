package sqlrelay.config;

import java.util.List;
import java.util.Optional;

/** A whole configuration. Like its parts, it is immutable and equal to any other that says the same. */
public record RelayConfig(List<InstanceConfig> instances) {
    public RelayConfig {
        instances = List.copyOf(instances);
    }

    public Optional<InstanceConfig> instance(String id) {
        return instances.stream().filter(instance -> instance.id().equals(id)).findFirst();
    }
}
