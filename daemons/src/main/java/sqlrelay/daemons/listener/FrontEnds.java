package sqlrelay.daemons.listener;

import sqlrelay.config.ListenerConfig;
import sqlrelay.config.Protocol;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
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
        if (listener.protocol() == Protocol.POSTGRESQL) {
            return new PgFrontEnd(instance, listener);
        }
        if (listener.protocol() == Protocol.MYSQL) {
            return new MyFrontEnd(instance, listener);
        }
        if (listener.protocol() == Protocol.SQLRCLIENT) {
            return new SqlrclientFrontEnd(instance, listener);
        }
        if (listener.protocol() == Protocol.HTTP) {
            return new HttpFrontEnd(instance, listener);
        }
        if (listener.protocol() == Protocol.METRICS) {
            return new MetricsFrontEnd(instance, listener);
        }
        if (listener.protocol() == Protocol.PEER) {
            return new PeerFrontEnd(instance.authenticator(), listener);
        }
        throw new RelayError(ErrorKind.UNSUPPORTED, "there is no front end for protocol " + listener.protocol());
    }
}
