package sqlrelay.daemons.backend.jdbc.cache;

import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.jdbc.cache.Recording.Answer;
import sqlrelay.daemons.cache.Fill;
import sqlrelay.daemons.cache.Plan;
import sqlrelay.daemons.classify.postgres.Repeatable;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Session;

/** One cacheable read of a session: replayed, perhaps after another's query, or else run and recorded. */
final class CachedQuery {
    private static final int LONGEST_REQUEST = 32 << 10;
    private static final int PARAMETER_BYTES = 80;

    private record Key(@Nullable Credentials login, Request request, boolean typed) {}

    private enum State {
        LOOKING,
        REPLAYING,
        PAUSED,
        ON_DATABASE,
        ENDED
    }

    private final CachingSessions shared;
    private final Session session;
    private final Client client;
    private final Request request;
    private final ResultSink sink;
    private final long beganNanos = System.nanoTime();
    private State state = State.LOOKING;
    private @Nullable Fill fill;
    private @Nullable Answer answer;
    private int nextRow;

    CachedQuery(CachingSessions shared, Session session, Client client, Request request, ResultSink sink) {
        this.shared = shared;
        this.session = session;
        this.client = client;
        this.request = request;
        this.sink = sink;
    }

    /** Firebird, like PostgreSQL, reads 'now' and 'today' as the present. */
    static boolean admits(Request request) {
        return sizeOf(request) <= LONGEST_REQUEST
                && !Repeatable.mayNameThePresent(request.sql())
                && request.parameters().stream()
                        .allMatch(parameter -> parameter.direction() == Request.Direction.IN
                                && !Repeatable.mayNameThePresent(Objects.requireNonNullElse(
                                        parameter.value().text(), "")));
    }

    void begin(Plan plan, BooleanSupplier premise) {
        client.setStatement(plan.fingerprint());
        client.setActivity(Client.Activity.ACTIVE, beganNanos);
        client.loop().execute(() -> lookUp(plan, premise, true));
    }

    /** Returns false if it is for the database's session to do. */
    boolean resume() {
        if (state == State.PAUSED) {
            state = State.REPLAYING;
            client.loop().execute(this::replay);
        }
        return state != State.ON_DATABASE;
    }

    /** Returns false if it is for the database's session to do. A replay is as good as over, so it goes on. */
    boolean cancel() {
        if (state == State.LOOKING) {
            client.loop().execute(() -> {
                if (state == State.LOOKING) {
                    end(RelayError.cancelled());
                } else if (state == State.ON_DATABASE) {
                    session.cancel();
                }
            });
        }
        return state != State.ON_DATABASE;
    }

    void close() {
        state = State.ENDED;
        if (fill != null) {
            fill.abandon();
        }
    }

    private void lookUp(Plan plan, BooleanSupplier premise, boolean mayWait) {
        if (state != State.LOOKING) {
            return;
        }
        Key key = new Key(client.identity().databaseLogin(), request, sink.reliesOnColumnTypes());
        if (shared.cache.find(key) instanceof Answer found) {
            answer = found;
            state = State.REPLAYING;
            sink.onColumns(found.columns());
            replay();
            return;
        }
        Runnable waiter = mayWait ? () -> client.loop().execute(() -> lookUp(plan, premise, false)) : null;
        fill = shared.cache.fill(key, plan, premise, waiter);
        if (fill != null) {
            state = State.ON_DATABASE;
            session.execute(request, new Recording(sink, fill, sizeOf(request)));
        }
    }

    private void replay() {
        Answer replayed = Objects.requireNonNull(answer);
        while (state == State.REPLAYING && nextRow < replayed.rows().size()) {
            if (!sink.onRow(replayed.rows().get(nextRow++)) && state == State.REPLAYING) {
                state = State.PAUSED;
            }
        }
        if (state == State.REPLAYING) {
            sink.onComplete(replayed.completion());
            end(null);
        }
    }

    private void end(@Nullable RelayError failure) {
        if (state != State.ENDED) {
            state = State.ENDED;
            long now = System.nanoTime();
            shared.observer.onStatement(client, client.statement(), now - beganNanos, failure != null, true);
            client.setActivity(Client.Activity.IDLE, now);
            sink.onEnd(failure);
        }
    }

    private static long sizeOf(Request request) {
        long size = 2L * request.sql().length();
        for (Request.Parameter parameter : request.parameters()) {
            byte[] value = parameter.value().bytes();
            size += PARAMETER_BYTES + (value == null ? 0 : value.length);
        }
        return size;
    }
}
