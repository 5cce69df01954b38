package sqlrelay.daemons.instance;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.control.StateDirectory;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;

/** What an instance needs from the relay around it. */
public interface Host {
    List<Instance> instances();

    /** Where to keep what must outlast a restart, or null in a trial run that keeps nothing. */
    @Nullable
    StateDirectory state();

    /**
     * A session that answers the admin console's commands.
     *
     * @param database takes all other SQL, or null to refuse it
     */
    Session openConsole(Instance instance, Client client, @Nullable Session database);
}
