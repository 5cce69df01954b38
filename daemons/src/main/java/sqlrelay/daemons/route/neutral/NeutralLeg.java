package sqlrelay.daemons.route.neutral;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.Databases;
import sqlrelay.daemons.route.Conversation;
import sqlrelay.daemons.route.Destination;
import sqlrelay.daemons.route.Leg;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Link;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.session.TransactionStatus;

/** A member of any kind, reached by its neutral session. Operations queue for it, since it takes one at a time. */
final class NeutralLeg extends Leg {
    final Database database;

    /** Whether its rows go to the client, rather than to a policy that paces them itself. */
    boolean isShowing = true;

    private final RoutedSession owner;
    private final MemberSession shared = new MemberSession(this);
    private final Queue<Operation<?>> operations = new ArrayDeque<>(2);
    private final Map<SessionProperty, String> properties = new EnumMap<>(SessionProperty.class);
    private @Nullable Session session;

    private record Operation<T>(Function<Session, CompletableFuture<T>> work, CompletableFuture<T> result) {}

    NeutralLeg(RoutedSession owner, Conversation conversation, Destination destination) {
        super(conversation, destination);
        this.owner = owner;
        this.database = Databases.of(destination.config());
    }

    @Override
    public Session session() {
        return shared;
    }

    /** Runs an operation once the leg is ready. Its future is completed in a later task. */
    <T> CompletableFuture<T> call(boolean alone, Function<Session, CompletableFuture<T>> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        use(new Job() {
            @Override
            public void start() {
                enqueue(new Operation<>(work, result));
            }

            @Override
            public void refuse(RelayError reason) {
                loop.execute(() -> result.completeExceptionally(reason));
            }

            @Override
            public boolean isAlone() {
                return alone;
            }
        });
        return result;
    }

    /** Gives the sink all but its end, which is in the outcome. The future never fails. */
    CompletableFuture<Outcome> stream(boolean alone, BiConsumer<Session, ResultSink> work, Collector sink) {
        return call(alone, target -> sink.take(target, work)).handle((done, failure) -> sink.outcome(failure, status));
    }

    void onPropertySet(SessionProperty property, String value) {
        properties.put(property, value);
    }

    @Override
    protected void connect(Client member) {
        session = destination().openSession(member);
        onConnected();
    }

    @Override
    protected void disconnect(RelayError reason) {
        List<Operation<?>> unfinished = List.copyOf(operations);
        operations.clear();
        properties.clear();
        if (session != null) {
            session.close();
            session = null;
        }
        loop.execute(() -> unfinished.forEach(operation -> operation.result.completeExceptionally(reason)));
    }

    @Override
    protected CompletableFuture<Outcome> transmit(String sql) {
        Collector sink = Collector.keeping();
        Request request = Request.of(Utf8View.toText(sql));
        return now(target -> sink.take(target, (same, rows) -> same.execute(request, rows)))
                .handle((done, failure) -> sink.outcome(failure, status));
    }

    /** A BEGIN with options means something only to the kind of database that the client was written for. */
    @Override
    protected String beginning(String begin) {
        return database == owner.database ? begin : "";
    }

    @Override
    protected CompletableFuture<Void> join(List<String> statements) {
        CompletableFuture<Void> done = CompletableFuture.completedFuture(null);
        for (String sql : statements) {
            done = done.thenCompose(previous -> sql.isEmpty() ? now(Session::begin) : sendInTurn(List.of(sql)));
        }
        return done;
    }

    @Override
    protected CompletableFuture<Outcome> end(boolean commit) {
        Completion completion =
                new Completion(commit && status != TransactionStatus.FAILED ? "COMMIT" : "ROLLBACK", -1);
        return now(commit ? Session::commit : Session::rollback)
                .handle((done, failure) -> failure == null
                        ? Outcome.success(completion, status)
                        : Outcome.failure(RelayError.from(failure), status));
    }

    @Override
    protected boolean isBusy() {
        return !operations.isEmpty();
    }

    @Override
    protected void interrupt() {
        if (session != null) {
            session.cancel();
        }
    }

    @Override
    protected CompletableFuture<Boolean> renew() {
        return requireNonNull(session).renew(true);
    }

    @Override
    protected void onClientWritable() {
        if (isShowing) {
            resume();
        }
    }

    @Override
    protected Link.@Nullable Reading reading() {
        LexicalRules rules = session == null || database != owner.database ? null : session.rules();
        return rules == null ? null : new Link.Reading(rules, "");
    }

    void resume() {
        if (session != null) {
            session.resume();
        }
    }

    private <T> CompletableFuture<T> now(Function<Session, CompletableFuture<T>> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        enqueue(new Operation<>(work, result));
        return result;
    }

    private void enqueue(Operation<?> operation) {
        if (session == null) {
            operation.result.completeExceptionally(new RelayError(
                    ErrorKind.CONNECTION_LOST,
                    "the connection to \"" + destination().id() + "\" is closed"));
            return;
        }
        operations.add(operation);
        if (operations.size() == 1) {
            run(operation);
        }
    }

    private <T> void run(Operation<T> operation) {
        Session target = requireNonNull(session);
        withProperties(target)
                .thenCompose(ready -> operation.work.apply(target))
                .whenComplete((value, failure) -> {
                    if (session != target) {
                        return;
                    }
                    operations.remove();
                    status = target.transactionStatus();
                    RelayError error = failure == null ? null : RelayError.from(failure);
                    if (error != null && error.kind() == ErrorKind.CONNECTION_LOST) {
                        onLost(error);
                    } else if (!operations.isEmpty()) {
                        run(operations.element());
                    }
                    if (error == null) {
                        operation.result.complete(value);
                    } else {
                        operation.result.completeExceptionally(error);
                    }
                });
    }

    /** An isolation level can't change within a transaction, and so waits for its end. */
    private CompletableFuture<Void> withProperties(Session target) {
        CompletableFuture<Void> done = CompletableFuture.completedFuture(null);
        for (Map.Entry<SessionProperty, String> wanted :
                owner.propertiesFor(this).entrySet()) {
            SessionProperty property = wanted.getKey();
            String value = wanted.getValue();
            if (!value.equals(properties.get(property))
                    && (property != SessionProperty.ISOLATION || status == TransactionStatus.IDLE)) {
                done = done.thenCompose(previous -> target.set(property, value))
                        .thenRun(() -> properties.put(property, value));
            }
        }
        return done;
    }
}
