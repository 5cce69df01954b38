package sqlrelay.daemons.listener;

import sqlrelay.config.ListenerConfig;
import sqlrelay.daemons.cancel.PeerFrontEnd;
import sqlrelay.daemons.frontend.FrontEnd;
import sqlrelay.daemons.frontend.http.HttpFrontEnd;
import sqlrelay.daemons.frontend.metrics.MetricsFrontEnd;
import sqlrelay.daemons.frontend.mysql.MyFrontEnd;
import sqlrelay.daemons.frontend.postgres.PgFrontEnd;
import sqlrelay.daemons.frontend.sqlrclient.SqlrclientFrontEnd;
import sqlrelay.daemons.instance.Instance;

/** Picks the front end for a listener's protocol. */
final class FrontEnds {
    private FrontEnds() {}

    static FrontEnd create(Instance instance, ListenerConfig listener) {
        return switch (listener.protocol()) {
            case POSTGRESQL -> new PgFrontEnd(instance, listener);
            case MYSQL -> new MyFrontEnd(instance, listener);
            case SQLRCLIENT -> new SqlrclientFrontEnd(instance, listener);
            case HTTP -> new HttpFrontEnd(instance, listener);
            case METRICS -> new MetricsFrontEnd(instance, listener);
            case PEER -> new PeerFrontEnd(instance.authenticator(), listener);
        };
    }
}
