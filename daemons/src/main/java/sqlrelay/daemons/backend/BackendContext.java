package sqlrelay.daemons.backend;

import java.util.function.Supplier;
import sqlrelay.config.InstanceConfig;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.session.StatementObserver;

/**
 * What an instance gives its back end.
 *
 * @param config the current configuration, which a reload replaces
 */
public record BackendContext(Supplier<InstanceConfig> config, Transport transport, StatementObserver observer) {}
