package sqlrelay.daemons.frontend.postgres;

import io.netty.channel.Channel;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.ListenerConfig;
import sqlrelay.config.Settings;
import sqlrelay.daemons.auth.Login;
import sqlrelay.daemons.auth.ServerTls;
import sqlrelay.daemons.frontend.FrontEnd;
import sqlrelay.daemons.frontend.postgres.neutral.NeutralLink;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.translate.PgTranslation;

/** Serves PostgreSQL's own clients: by pass-through to PostgreSQL, and over a neutral session to anything else. */
public final class PgFrontEnd implements FrontEnd {
    /** The listener's settings, as a client that connects now gets them. */
    record Security(@Nullable ServerTls tls, Login.Method preferredMethod) {
        static Security of(ListenerConfig listener) {
            Login.Method method =
                    switch (listener.get(Settings.PASSWORDS)) {
                        case "md5" -> Login.Method.MD5;
                        case "cleartext" -> Login.Method.PASSWORD;
                        default -> Login.Method.SCRAM;
                    };
            return new Security(ServerTls.load(listener), method);
        }
    }

    private final Instance instance;
    private volatile Security security;

    public PgFrontEnd(Instance instance, ListenerConfig listener) {
        this.instance = instance;
        this.security = Security.of(listener);
    }

    @Override
    public void serve(Channel channel) {
        instance.authenticator().expectLogin(channel);
        channel.pipeline().addLast(new StartupHandler(this, security, channel));
    }

    @Override
    public Runnable reconfigure(ListenerConfig next) {
        Security loaded = Security.of(next);
        return () -> security = loaded;
    }

    Instance instance() {
        return instance;
    }

    /** Where a client that asks for this database is served. It throws if there is no such database here. */
    PgLink.Source linksTo(String database) {
        InstanceConfig config = instance.config();
        if (instance.isConsole(database)) {
            return NeutralLink.over(instance::openConsole, config);
        }
        instance.requireServed(database);
        PgLink.Source source = instance.pgLinks().orElseGet(() -> NeutralLink.over(instance::openSession, config));
        return StartQueries.around(PgTranslation.around(source, instance.translator()), config.sessionStartQueries());
    }
}
