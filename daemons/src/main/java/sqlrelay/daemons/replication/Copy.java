package sqlrelay.daemons.replication;

import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.commit.Recovery;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.route.Destination;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Session;

/** One server of a replicated instance, and what it said when it was last asked. */
final class Copy implements Destination {
    final Server server;
    final LongAdder reads = new LongAdder();

    /** The version of the schema that has been seen to have committed here. */
    volatile long settledVersion = -1;
    /** As the lead: the version of the schema under which its roster was last read. */
    volatile long checkedVersion = -1;

    // Written on the membership's loop.
    volatile long heardNanos = System.nanoTime() - Membership.LEASE_NANOS;
    volatile @Nullable RelayError silence;

    @Nullable
    Roster stored;

    String connection = "";
    boolean hasAnswered;
    boolean isSetUp;
    int polls;

    private final Servers servers;

    Copy(Server server, Servers servers) {
        this.server = server;
        this.servers = servers;
    }

    /** Its maintenance connection, which works however full the pool is. */
    Queries maintenance() {
        return servers.backend().besidePool(server);
    }

    Recovery.Site site() {
        return new Recovery.Site(id(), maintenance());
    }

    /** Each lead counts the versions by itself, so the next may give the same numbers again. */
    void forgetVersions() {
        settledVersion = -1;
        checkedVersion = -1;
    }

    boolean isReadable(long now) {
        return silence == null && now - heardNanos < Membership.LEASE_NANOS && server.isInService();
    }

    boolean belongsTo(Roster roster) {
        return stored != null && stored.group().equals(roster.group());
    }

    /** Why what it has said since that time doesn't bear the roster out; or empty. */
    String whyNoWitness(Roster roster, long sinceNanos) {
        RelayError reason = silence;
        if (reason != null) {
            return "does not answer: " + reason.getMessage();
        }
        if (!hasAnswered || heardNanos - sinceNanos < 0) {
            return "has not answered yet";
        }
        boolean agrees = id().equals(roster.lead()) ? roster.equals(stored) : belongsTo(roster);
        return agrees ? "" : "holds another database than it did";
    }

    /** Whether it is drained, has been replaced, or its host says that no server there takes work. */
    boolean isGone(Roster roster) {
        RelayError reason = silence;
        return !server.isInService()
                || (reason == null
                        ? !belongsTo(roster)
                        : reason.fullText().matches("(?is).*(connection refused|no such file|database system is).*"));
    }

    @Override
    public String id() {
        return server.id();
    }

    @Override
    public InstanceConfig config() {
        return servers.config();
    }

    @Override
    public PgLink.Source postgres() {
        return ((Servers.Postgres) servers).backend().on(server);
    }

    @Override
    public MyLink.Source mysql() {
        return ((Servers.MariaDb) servers).backend().on(server);
    }

    @Override
    public Session openSession(Client client) {
        return servers.openSession(this, client);
    }
}
