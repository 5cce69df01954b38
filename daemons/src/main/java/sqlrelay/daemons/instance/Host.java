package sqlrelay.daemons.instance;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;

/** What an instance needs from the relay around it. */
public interface Host {
    List<Instance> instances();

    /**
     * A session that answers the admin console's commands.
     *
     * @param database takes all other SQL, or null to refuse it
     */
    Session openConsole(Instance instance, Client client, @Nullable Session database);
}
