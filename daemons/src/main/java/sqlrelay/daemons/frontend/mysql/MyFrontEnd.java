package sqlrelay.daemons.frontend.mysql;

import io.netty.channel.Channel;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Elements;
import sqlrelay.config.ListenerConfig;
import sqlrelay.daemons.auth.ServerTls;
import sqlrelay.daemons.cancel.ClientIds;
import sqlrelay.daemons.frontend.FrontEnd;
import sqlrelay.daemons.frontend.mysql.neutral.NeutralSource;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.mywire.MyLink;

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
        instance.authenticator().expectLogin(channel);
        Handshake handshake = new Handshake(this, channel, ClientIds.draw(instance.config()), null);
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
        MyLink.Greeting known = instance.backend() instanceof MyLink.Source server ? server.greeting() : null;
        return known == null ? NeutralSource.greeting(instance.config()) : known;
    }

    /** The offer has drivers bind the values that they would paste, which would hide them from filters and translations. */
    boolean offersBulk() {
        return instance.config().section().children(Elements.FILTER).isEmpty()
                && instance.translator().isEmpty()
                && (instance.backend() instanceof MyLink.Source server ? server : new NeutralSource(instance, false))
                        .takesBulk();
    }

    /** Where a client that asks for this database is served. It throws if there is no such database here. */
    MyLink.Source linksTo(String database) {
        if (instance.isConsole(database)) {
            return new NeutralSource(instance, true);
        }
        if (!database.isEmpty()) {
            instance.requireServed(database);
        }
        return instance.myLinks().orElseGet(() -> new NeutralSource(instance, false));
    }
}
