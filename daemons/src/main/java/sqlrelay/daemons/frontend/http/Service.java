package sqlrelay.daemons.frontend.http;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.config.Dbase;
import sqlrelay.config.ListenerConfig;
import sqlrelay.config.Settings;
import sqlrelay.daemons.auth.ServerTls;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.Databases;
import sqlrelay.daemons.endpoints.Limits.Limit;
import sqlrelay.daemons.endpoints.Site;
import sqlrelay.daemons.endpoints.file.EndpointsFile;
import sqlrelay.daemons.endpoints.plan.Catalog;
import sqlrelay.daemons.instance.Instance;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.stats.HttpCounts;

/** What a listener serves until the next reload. A request keeps the one that it began with. */
record Service(
        Instance instance,
        Site site,
        Database database,
        @Nullable ServerTls tls,
        boolean hasClientCertificates,
        boolean joinsInserts,
        Map<String, Catalog> catalogs) {
    private static final Logger LOG = LoggerFactory.getLogger(Service.class);

    static Service load(Instance instance, ListenerConfig listener) {
        Database database = Databases.of(instance.config());
        EndpointsFile.Result file = EndpointsFile.load(Path.of(listener.get(Settings.ENDPOINTS)), database);
        Site site = file.orThrow();
        file.problems().forEach(warning -> LOG.warn("{}", warning));
        // MySQL's warnings must be read before its next statement, and the JDBC back end would not stop for them.
        boolean joinsInserts = database != Database.MYSQL
                || instance.config().withMembers().noneMatch(each -> each.dbase() == Dbase.JDBC);
        return new Service(
                instance,
                site,
                database,
                ServerTls.load(listener),
                listener.tls() && listener.get(Settings.TLS_VALIDATE),
                joinsInserts,
                new ConcurrentHashMap<>());
    }

    int limit(Limit limit) {
        return site.limits().get(limit);
    }

    HttpCounts counts() {
        return instance.monitor().http();
    }

    /** Database users, and the users of a router, may each see other tables under the same names. */
    Catalog catalogOf(Client.Identity identity) {
        boolean isShared =
                identity.databaseLogin() == null && instance.config().members().isEmpty();
        return catalogs.computeIfAbsent(isShared ? "" : identity.user(), user -> new Catalog(database));
    }
}
