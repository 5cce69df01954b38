package sqlrelay.daemons.backend.postgres;

import io.netty.channel.EventLoop;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Settings;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.backend.SharingBackend;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.connection.PgEndpoint;
import sqlrelay.daemons.backend.postgres.connection.PgLogin;
import sqlrelay.daemons.backend.postgres.feed.ChangeFeeds;
import sqlrelay.daemons.backend.postgres.monitor.PgDialect;
import sqlrelay.daemons.backend.postgres.monitor.PgMonitor;
import sqlrelay.daemons.backend.postgres.neutral.PgNeutralSession;
import sqlrelay.daemons.backend.postgres.session.Logins;
import sqlrelay.daemons.backend.postgres.session.PgSession;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.cache.ResultCache;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.sharing.Profile;
import sqlrelay.daemons.sharing.session.SessionHost;
import sqlrelay.daemons.sharing.watch.ServerMonitor;
import sqlrelay.daemons.topology.Dialect;

/** The native PostgreSQL back end. Its neutral sessions are clients of its links, so all front ends share one machinery. */
public final class PgBackend extends SharingBackend<PgConnection, PgMonitor> implements PgLink.Source {
    private final Logins logins = new Logins();
    private final PgLink.Source source = sourceOn(this);

    public PgBackend(BackendContext context) {
        super(context);
    }

    @Override
    public PgLink link(Client client, int processId, Map<String, String> startup, PgLink.Peer peer) {
        return source.link(client, processId, startup, peer);
    }

    /** Links that use only this server of the pool, whatever its role and even while it is withheld. */
    public PgLink.Source on(Server server) {
        return sourceOn(fixedTo(server));
    }

    @Override
    public boolean takesBatches() {
        return true;
    }

    @Override
    public Session openSession(Client client) {
        return new PgNeutralSession(this, client, config().servers().get(0).connectString());
    }

    @Override
    protected CompletableFuture<PgConnection> connect(Server server, @Nullable Credentials login, EventLoop loop) {
        PgEndpoint endpoint = new PgEndpoint(server.config().connectString(), config().get(Settings.ISOLATION_LEVEL));
        return PgLogin.connect(endpoint, server.signsOfLife(), login, loop).thenApply(connection -> {
            if (server.isServing() || !Logins.isOfStandby(connection.reported())) {
                logins.remember(login, Profile.DEFAULT, connection.reported());
            }
            return connection;
        });
    }

    @Override
    protected void feed(ResultCache cache, EventLoop loop) {
        cache.setFeed(
                new ChangeFeeds(config().id(), cache, loop, pool()::servers, server -> connect(server, null, loop)));
    }

    @Override
    protected Dialect dialect() {
        return new PgDialect();
    }

    @Override
    protected PgMonitor newMonitor(ServerMonitor.Access access) {
        return new PgMonitor(access);
    }

    private PgLink.Source sourceOn(SessionHost<PgConnection, PgMonitor> host) {
        return (client, processId, startup, peer) ->
                PgSession.open(host, logins, new SessionState(client, processId, observer(), peer), startup, peer);
    }
}
