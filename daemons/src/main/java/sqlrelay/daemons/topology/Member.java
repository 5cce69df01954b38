package sqlrelay.daemons.topology;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.sharing.connect.Endpoint;
import sqlrelay.daemons.sharing.watch.Pulse;
import sqlrelay.daemons.sharing.watch.ServerMonitor;

/** One server, and how the questions put to it have gone. Confined to the topology's loop. */
final class Member {
    private static final long OVERDUE_NANOS = TimeUnit.SECONDS.toNanos(1);

    final Server server;
    final Endpoint endpoint;
    final String address;

    /** Null while the server is drained. */
    @Nullable
    ServerMonitor<?> monitor;

    /** Its part in reading, while it has one. */
    @Nullable
    Replica replica;

    /** Whether a question has been answered or has failed. */
    boolean tried;

    boolean asking;
    boolean scheduled;
    long askedNanos = System.nanoTime() - OVERDUE_NANOS;

    private Dialect.@Nullable Probe probe;
    private long probeLosses;
    private long askedMark;
    private @Nullable Report report;
    private long reportAskedNanos;
    private long reportLosses;
    private @Nullable RelayError failure;
    private boolean failing;
    private boolean lost;

    Member(Server server, Endpoint endpoint) {
        this.server = server;
        this.endpoint = endpoint;
        this.address = (endpoint.socket() != null ? endpoint.socket() : endpoint.host() + ":" + endpoint.port()) + "/"
                + endpoint.value("db", "");
    }

    void watchThrough(@Nullable ServerMonitor<?> current) {
        if (monitor != current) {
            monitor = current;
            probe = null;
            report = null;
            replica = null;
        }
    }

    CompletableFuture<Report> ask(Dialect dialect, ServerMonitor<?> through) {
        askedMark = server.signsOfLife().mark();
        if (probe == null || probeLosses != through.losses()) {
            probe = dialect.probe(through);
            probeLosses = through.losses();
        }
        return probe.report();
    }

    void onReport(Report latest) {
        tried = true;
        report = latest;
        reportAskedNanos = askedNanos;
        reportLosses = probeLosses;
        failure = null;
        failing = false;
        lost = false;
    }

    /** One broken connection proves nothing, and a server that is merely full or slow to log in keeps the role that it had. */
    void onFailure(RelayError error) {
        boolean broken = error.kind() == ErrorKind.CONNECTION_LOST;
        failing = !broken || failure != null;
        tried |= failing;
        failure = error;
        boolean there = Pulse.isSignOfLife(error) || server.signsOfLife().anySince(askedMark);
        if (!broken && (!there || Pulse.isStartingOrStopping(error))) {
            onLost(error);
        }
    }

    /** Whether more has gone wrong than one broken connection. */
    boolean isFailing() {
        return failing;
    }

    void onLost(RelayError reason) {
        tried = true;
        failure = reason;
        report = null;
        replica = null;
        lost = true;
    }

    /** Whether it can't be connected to, as opposed to being slow. */
    boolean isLost() {
        return lost;
    }

    /** The last that it said, unless it has been lost since. */
    @Nullable
    Report report() {
        return report;
    }

    /** The same, if it still answers. */
    @Nullable
    Report freshReport(long now) {
        boolean unbroken = failure == null && monitor != null && monitor.losses() == reportLosses;
        return unbroken && !isOverdue(now) ? report : null;
    }

    /** Only for a member whose report has one. */
    Position position() {
        return Objects.requireNonNull(Objects.requireNonNull(report).position());
    }

    long losses() {
        return reportLosses;
    }

    long reportAskedNanos() {
        return reportAskedNanos;
    }

    /** A server that is slow to answer counts as absent; one that turns the relay away is known to be there. */
    Roles.Sighting sighting(long now) {
        return new Roles.Sighting(address, isOverdue(now) ? null : report, reportAskedNanos);
    }

    String whySilent() {
        return failure == null ? "it has not answered" : failure.getMessage();
    }

    private boolean isOverdue(long now) {
        return asking && now - askedNanos > OVERDUE_NANOS;
    }
}
