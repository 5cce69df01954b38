package sqlrelay.daemons.backend;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.session.StatementObserver;

/**
 * What an instance gives its back end.
 *
 * @param config the current configuration, which a reload replaces
 * @param state where to keep what must outlast a restart, or null in a trial run that keeps nothing
 */
public record BackendContext(
        Supplier<InstanceConfig> config,
        Transport transport,
        StatementObserver observer,
        @Nullable StateDirectory state) {}
