package sqlrelay.daemons.instance;

import java.util.List;
import java.util.Optional;
import sqlrelay.config.InstanceConfig;
import sqlrelay.daemons.backend.SharingBackend;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pool.Occupancy;
import sqlrelay.daemons.pool.PoolSnapshot;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.route.router.RouterBackend;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.sharing.NativeConnection;
import sqlrelay.daemons.translate.MyTranslation;
import sqlrelay.daemons.translate.PgTranslation;

/**
 * An instance as a router's member: the router's clients come in as its own do, but with no socket or password.
 *
 * @param user empty to leave each client its own name
 */
record MemberInstance(Instance instance, String user) implements RouterBackend.InstanceMember {
    /** No listener has this protocol, so no one becomes a member's admin by way of a router. */
    private static final String PROTOCOL = "router";

    @Override
    public String id() {
        return instance.id();
    }

    @Override
    public InstanceConfig config() {
        return instance.config();
    }

    @Override
    public PgLink.Source postgres() {
        return PgTranslation.around(instance.pgLinks().orElseThrow(), instance.translator());
    }

    @Override
    public MyLink.Source mysql() {
        return MyTranslation.around(instance.myLinks().orElseThrow(), instance.translator());
    }

    @Override
    public Session openSession(Client client) {
        return instance.openSession(client);
    }

    @Override
    public Client.Identity identityOf(Client.Identity client) {
        return new Client.Identity(user.isEmpty() ? client.user() : user, PROTOCOL, client.address(), null);
    }

    @Override
    public List<String> startQueries() {
        return config().sessionStartQueries();
    }

    @Override
    public List<String> endQueries() {
        return config().sessionEndQueries();
    }

    @Override
    public Optional<Queries> besidePool() {
        if (!(instance.backend() instanceof SharingBackend<?, ?> backend)) {
            return Optional.empty();
        }
        return backend.pool().servers().stream()
                .filter(Server::isServing)
                .findFirst()
                .map(backend::besidePool);
    }

    @Override
    public Optional<Occupancy> occupancy() {
        return instance.backend() instanceof SharingBackend<?, ?> backend
                ? Optional.of(backend.pool().occupancy(NativeConnection::processId))
                : Optional.empty();
    }

    @Override
    public void join(Client client) {
        instance.join(client);
    }

    @Override
    public void leave(Client client) {
        instance.leave(client);
    }

    @Override
    public PoolSnapshot snapshot() {
        return instance.backend().snapshot();
    }
}
