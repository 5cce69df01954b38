package sqlrelay.daemons.frontend.sqlrclient;

import io.netty.channel.Channel;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.ListenerConfig;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.auth.ServerTls;
import sqlrelay.daemons.frontend.FrontEnd;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.session.Client;

/** Serves SQL Relay's native protocol and its extension, over a neutral session to any database. */
public final class SqlrclientFrontEnd implements FrontEnd {
    private record Endpoint(
            ListenerConfig listener, @Nullable ServerTls tls) {
        static Endpoint of(ListenerConfig listener) {
            return new Endpoint(listener, ServerTls.load(listener));
        }
    }

    private final Instance instance;
    private final Set<Client> suspended = ConcurrentHashMap.newKeySet();
    private volatile Endpoint endpoint;
    private volatile Profile profile;

    public SqlrclientFrontEnd(Instance instance, ListenerConfig listener) {
        this.instance = instance;
        this.endpoint = Endpoint.of(listener);
        this.profile = Profile.of(instance.config());
    }

    @Override
    public void serve(Channel channel) {
        instance.authenticator().expectLogin(channel);
        greet(
                channel,
                (socket, identity, signature) ->
                        new Conversation(this, profile(), socket, identity).attach(socket, signature));
    }

    @Override
    public Runnable reconfigure(ListenerConfig next) {
        Endpoint loaded = Endpoint.of(next);
        return () -> endpoint = loaded;
    }

    @Override
    public void close() {
        RelayError reason = new RelayError(ErrorKind.SHUTTING_DOWN, "the listener has closed");
        suspended.forEach(client -> client.disconnect(reason));
    }

    void greet(Channel channel, Greeting.Entrance entrance) {
        ServerTls tls = endpoint.tls();
        if (tls != null) {
            channel.pipeline().addLast(tls.newHandler(channel.alloc()));
        }
        ClientSocket socket = new ClientSocket(channel);
        socket.handTo(new Greeting(instance, profile(), socket, entrance));
        channel.pipeline().addLast(socket);
    }

    Instance instance() {
        return instance;
    }

    ListenerConfig listener() {
        return endpoint.listener();
    }

    Set<Client> suspended() {
        return suspended;
    }

    @SuppressWarnings("ReferenceEquality") // A reload always makes a new object, and comparing contents is slow.
    private Profile profile() {
        InstanceConfig config = instance.config();
        Profile known = profile;
        if (known.config() != config) {
            known = Profile.of(config);
            profile = known;
        }
        return known;
    }
}
