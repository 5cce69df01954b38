package sqlrelay.daemons.backend.mysql;

import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.daemons.backend.BackendContext;
import sqlrelay.daemons.backend.SharingBackend;
import sqlrelay.daemons.backend.mysql.connection.MyConnection;
import sqlrelay.daemons.backend.mysql.connection.MyEndpoint;
import sqlrelay.daemons.backend.mysql.connection.MyLogin;
import sqlrelay.daemons.backend.mysql.connection.ServerDefaults;
import sqlrelay.daemons.backend.mysql.monitor.MyDialect;
import sqlrelay.daemons.backend.mysql.monitor.MyMonitor;
import sqlrelay.daemons.backend.mysql.neutral.MyNeutralSession;
import sqlrelay.daemons.backend.mysql.session.Logins;
import sqlrelay.daemons.backend.mysql.session.MySession;
import sqlrelay.daemons.backend.mysql.state.SessionState;
import sqlrelay.daemons.database.DriverTargets;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.sharing.session.SessionHost;
import sqlrelay.daemons.sharing.watch.ServerMonitor;
import sqlrelay.daemons.topology.Dialect;

/** The native back end for MySQL and MariaDB. Its neutral sessions are clients of its links. */
public final class MyBackend extends SharingBackend<MyConnection, MyMonitor> implements MyLink.Source {
    private final Logins logins = new Logins(this::config);

    public MyBackend(BackendContext context) {
        super(context);
        InstanceConfig config = context.config().get();
        config.servers().forEach(server -> new MyEndpoint(server.connectString()).check());
        Logins.isolationLevel(config);
    }

    @Override
    public MyLink.@Nullable Greeting greeting() {
        ServerDefaults defaults = logins.defaults();
        return defaults == null ? null : defaults.greeting();
    }

    @Override
    public boolean takesBulk() {
        ServerDefaults defaults = logins.defaults();
        return defaults != null && defaults.takesBulk();
    }

    @Override
    public MyLink link(Client client, MyLink.Startup asked, MyLink.Peer peer) {
        return link(this, client, asked, peer);
    }

    /** Links that use only this server of the pool, whatever its role and even while it is withheld. */
    public MyLink.Source on(Server server) {
        SessionHost<MyConnection, MyMonitor> host = fixedTo(server);
        return new MyLink.Source() {
            @Override
            public MyLink.@Nullable Greeting greeting() {
                return MyBackend.this.greeting();
            }

            @Override
            public MyLink link(Client client, MyLink.Startup startup, MyLink.Peer peer) {
                return MyBackend.this.link(host, client, startup, peer);
            }
        };
    }

    private MyLink link(
            SessionHost<MyConnection, MyMonitor> host, Client client, MyLink.Startup asked, MyLink.Peer peer) {
        boolean foundRows = asked.collation() == 0
                && DriverTargets.isOn(config().servers().get(0).connectString(), "foundrows");
        int capabilities = asked.capabilities() | (foundRows ? MyProtocol.CLIENT_FOUND_ROWS : 0);
        MyLink.Startup startup = new MyLink.Startup(
                capabilities, asked.collation(), asked.database(), asked.alias(), asked.connectionId());
        return MySession.open(host, logins, new SessionState(client, startup, observer(), peer), peer);
    }

    @Override
    public Session openSession(Client client) {
        return new MyNeutralSession(this, client);
    }

    @Override
    protected CompletableFuture<MyConnection> connect(Server server, @Nullable Credentials login, EventLoop loop) {
        MyEndpoint endpoint = new MyEndpoint(server.config().connectString());
        return CompletableFuture.runAsync(endpoint::check, loop)
                .thenCompose(checked -> MyLogin.connect(endpoint, server.signsOfLife(), login, loop))
                .thenCompose(connection -> server.isServing() || greeting() == null
                        ? learnDefaults(connection)
                        : CompletableFuture.completedFuture(connection));
    }

    @Override
    protected Dialect dialect() {
        return new MyDialect();
    }

    @Override
    protected MyMonitor newMonitor(ServerMonitor.Access access) {
        return new MyMonitor(access, globals -> {
            ServerDefaults defaults = logins.defaults();
            if (defaults != null
                    && access.server().isServing()
                    && !defaults.globals().equals(globals)) {
                logins.setDefaults(defaults.with(globals));
            }
        });
    }

    private CompletableFuture<MyConnection> learnDefaults(MyConnection connection) {
        MyLink.Greeting known = greeting();
        if (known != null && known.version().equals(connection.greeting().version())) {
            return CompletableFuture.completedFuture(connection);
        }
        return ServerDefaults.read(connection).thenApply(defaults -> {
            logins.setDefaults(defaults);
            return connection;
        });
    }
}
