package sqlrelay.federation.source;

import static java.util.Objects.requireNonNull;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Protocol;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.Policy;
import sqlrelay.daemons.route.Route;
import sqlrelay.daemons.route.Statement;
import sqlrelay.daemons.session.ForwardingSink;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.Session;
import sqlrelay.federation.Running;
import sqlrelay.federation.Shards;
import sqlrelay.federation.run.Servers;
import sqlrelay.federation.value.Errors;

/** One client of a router over sources. */
final class SourcePolicy implements Policy {
    private static final int NONE = -1;

    private final SourceRouter router;
    private final Route route;
    private @Nullable Running running;
    /** The source that the open transaction has stored rows in. */
    private volatile int written = NONE;

    SourcePolicy(SourceRouter router, Route route) {
        this.router = router;
        this.route = route;
    }

    @Override
    public Member home() {
        Servers servers = servers();
        return member(servers.reference()
                .or(() -> IntStream.range(0, servers.sources().size())
                        .filter(at -> servers.sources().get(at).isAllowed())
                        .boxed()
                        .findFirst())
                .orElseThrow(() -> new RelayError(
                        ErrorKind.ACCESS_DENIED,
                        "this login has rights on none of the sources",
                        "",
                        "Add it to the users of a source's instance.")));
    }

    @Override
    public void route(Statement statement) {
        Servers servers = servers();
        String sql = sqlOf(statement);
        if (isPlanned(statement, sql, servers)) {
            List<Value> values = IntStream.range(0, statement.parameterCount())
                    .mapToObj(index -> statement.parameter(index, ValueType.UNKNOWN))
                    .toList();
            running = router.queries()
                    .execute(
                            Request.of(sql, values),
                            servers,
                            statement.answer(() -> requireNonNull(running).resume()));
        }
    }

    @Override
    public void describe(Statement statement) {
        Servers servers = servers();
        String sql = sqlOf(statement);
        if (isPlanned(statement, sql, servers)) {
            List<ValueType> types = IntStream.range(0, statement.parameterCount())
                    .mapToObj(statement::parameterType)
                    .toList();
            running = router.queries().describe(sql, types, servers, (description, failure) -> {
                if (description != null) {
                    statement.describeAs(description);
                } else {
                    statement.fail(RelayError.from(failure));
                }
            });
        }
    }

    @Override
    public void list(Listing listing, ResultSink sink) {
        if (!SourceListing.covers(listing.kind())) {
            Policy.super.list(listing, sink);
            return;
        }
        running = router.queries()
                .start(
                        servers(),
                        new ForwardingSink(sink) {
                            /** Nothing would resume a list, which is small and already in memory. */
                            @Override
                            public boolean onRow(Row row) {
                                super.onRow(row);
                                return true;
                            }
                        },
                        job -> new SourceListing(job, listing).answer());
    }

    /** The one that has something to commit goes last, so that an error always means that nothing was stored. */
    @Override
    public CompletableFuture<Void> commit(List<Member> joined) {
        List<Member> ordered = new ArrayList<>(joined);
        if (written != NONE && ordered.remove(member(written))) {
            ordered.add(member(written));
        }
        return Policy.super.commit(ordered);
    }

    @Override
    public void cancel() {
        if (running != null) {
            running.cancel();
        }
    }

    @Override
    public void close() {
        if (running != null) {
            running.abandon();
        }
    }

    /** Ends the statement in some other way if it is not for the planner. */
    private boolean isPlanned(Statement statement, String sql, Servers servers) {
        Triage triage = Triage.of(sql, servers.sources());
        if (triage == Triage.REFUSED) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "across databases the relay runs only SELECT, INSERT ... SELECT and EXPLAIN",
                    "",
                    "Send other statements to the source's own instance.");
        }
        if (triage == Triage.REFERENCE
                && servers.reference().isPresent()
                && Utf8View.of(sql).equals(statement.sql())) {
            statement.forward(home());
            return false;
        }
        return true;
    }

    private String sqlOf(Statement statement) {
        String sql = Utf8View.toText(statement.sql());
        return route.client().identity().protocol().equals(Protocol.MYSQL.toString())
                ? Triage.withoutBackticks(sql)
                : sql;
    }

    private Member member(int source) {
        return route.member(router.member(source));
    }

    private Servers servers() {
        if (written != NONE && !route.joined().contains(member(written))) {
            written = NONE;
        }
        return new View(router.sourcesFor(route.client()), route.client().timeZone());
    }

    private final class View implements Servers {
        private final List<Source> sources;
        private final String timeZone;

        View(List<Source> sources, String timeZone) {
            this.sources = sources;
            this.timeZone = timeZone;
        }

        @Override
        public EventLoop loop() {
            return route.client().loop();
        }

        @Override
        public List<Source> sources() {
            return sources;
        }

        @Override
        public String timeZone() {
            return timeZone;
        }

        @Override
        public Session session(int source, int server) {
            return member(source).session();
        }

        @Override
        public Optional<Shards> shards() {
            return Optional.empty();
        }

        @Override
        public void onWrite(int source) {
            if (written != NONE && written != source) {
                throw Errors.unsupported(
                        "storing rows in a second source within one transaction",
                        "Commit first: the two could not be all or nothing.");
            }
            written = source;
        }
    }
}
