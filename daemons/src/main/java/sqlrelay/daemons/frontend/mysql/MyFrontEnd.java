package sqlrelay.daemons.frontend.mysql;

import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_AUTOCOMMIT;

import io.netty.channel.Channel;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ListenerConfig;
import sqlrelay.daemons.auth.ServerTls;
import sqlrelay.daemons.frontend.FrontEnd;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyProtocol;

/** Serves MySQL's own clients: by pass-through to MySQL and MariaDB, and over a neutral session to anything else. */
public final class MyFrontEnd implements FrontEnd {
    private final Instance instance;
    private volatile @Nullable ServerTls tls;

    public MyFrontEnd(Instance instance, ListenerConfig listener) {
        this.instance = instance;
        this.tls = ServerTls.load(listener);
    }

    @Override
    public void serve(Channel channel) {
        Handshake handshake = new Handshake(this, channel, ConnectionIds.next(), null);
        channel.pipeline().addLast(handshake);
        handshake.greet(channel.localAddress() instanceof InetSocketAddress ? tls : null);
    }

    @Override
    public Runnable reconfigure(ListenerConfig next) {
        ServerTls loaded = ServerTls.load(next);
        return () -> tls = loaded;
    }

    Instance instance() {
        return instance;
    }

    MyLink.Greeting greeting() {
        MyLink.Greeting known = database().greeting();
        return known == null
                ? new MyLink.Greeting("8.0.36", MyProtocol.UTF8MB4_GENERAL_CI, SERVER_STATUS_AUTOCOMMIT)
                : known;
    }

    /** Where a client that asks for this database is served. It throws if there is no such database here. */
    MyLink.Source linksTo(String database) {
        if (!database.isEmpty()) {
            instance.requireServed(database);
        }
        return database();
    }

    private MyLink.Source database() {
        return (MyLink.Source) instance.backend();
    }
}
