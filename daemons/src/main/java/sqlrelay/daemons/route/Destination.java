package sqlrelay.daemons.route;

import java.util.List;
import java.util.Optional;
import sqlrelay.config.InstanceConfig;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pool.Occupancy;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;

/**
 * A place that work can be sent to: another instance, or one server of this instance. All clients share it, and it is
 * compared by identity. A client's own connection to it is a {@link Member}.
 */
public interface Destination {
    /** The instance's or server's id, for messages. */
    String id();

    /** Of the instance that it is or belongs to. {@link InstanceConfig#dialect} tells the kind of database. */
    InstanceConfig config();

    /** Asked for only if it is PostgreSQL. */
    PgLink.Source postgres();

    /** Asked for only if it is MySQL or MariaDB. */
    MyLink.Source mysql();

    /** A session that has nothing to do with any route. Call it on the client's event loop. */
    Session openSession(Client client);

    /** Whom it takes a client for. */
    default Client.Identity identityOf(Client.Identity client) {
        return client;
    }

    /** What each new connection runs first. */
    default List<String> startQueries() {
        return List.of();
    }

    /** What each connection runs when its client has left. */
    default List<String> endQueries() {
        return List.of();
    }

    /** The maintenance connection of its one writable server, if it has such. It works however full the pool is. */
    default Optional<Queries> besidePool() {
        return Optional.empty();
    }

    /** Of its pool, if it has one of its own with native connections. The parties are the router's clients. */
    default Optional<Occupancy> occupancy() {
        return Optional.empty();
    }

    /** A client's connection is about to open. A RelayError refuses it. */
    default void join(Client client) {}

    default void leave(Client client) {}
}
