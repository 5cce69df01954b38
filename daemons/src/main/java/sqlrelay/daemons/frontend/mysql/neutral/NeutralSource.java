package sqlrelay.daemons.frontend.mysql.neutral;

import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_AUTOCOMMIT;

import sqlrelay.config.Dbase;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Replication;
import sqlrelay.config.Restrictions;
import sqlrelay.config.Settings;
import sqlrelay.daemons.database.Databases;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;

/** Plays the part of a MySQL server in front of any other database, or of the admin console. */
public record NeutralSource(Instance instance, boolean isConsole) implements MyLink.Source {
    /** Drivers choose their start-up queries by the number. */
    static final String VERSION = "8.0.36-SQLRelay";

    public static MyLink.Greeting greeting(InstanceConfig config) {
        return new MyLink.Greeting(
                VERSION,
                MyProtocol.UTF8MB4_GENERAL_CI,
                SERVER_STATUS_AUTOCOMMIT | Quoting.status(Databases.of(config)));
    }

    @Override
    public MyLink.Greeting greeting() {
        return greeting(instance.config());
    }

    /**
     * Only where the relay can undo a failed one, and a driver's packets fit. SQLite would store a batch's bound times as
     * other text than the driver pastes into its queries.
     */
    @Override
    public boolean takesBulk() {
        InstanceConfig config = instance.config();
        return config.dbase() == Dbase.POSTGRESQL
                && !isConsole
                && !Replication.isOn(config)
                && !Restrictions.areIn(config.section())
                && config.get(Settings.MAX_QUERY_SIZE) > MyProtocol.LONGEST_PACKET;
    }

    @Override
    public MyLink link(Client client, MyLink.Startup startup, MyLink.Peer peer) {
        return new NeutralLink(new Context(this, client, startup, peer));
    }

    Session openSession(Client client) {
        return isConsole ? instance.openConsole(client) : instance.openSession(client);
    }
}
