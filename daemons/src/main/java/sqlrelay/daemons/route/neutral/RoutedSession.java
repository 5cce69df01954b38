package sqlrelay.daemons.route.neutral;

import io.netty.channel.EventLoop;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.route.Conversation;
import sqlrelay.daemons.route.Destination;
import sqlrelay.daemons.route.Leg;
import sqlrelay.daemons.route.RouteErrors;
import sqlrelay.daemons.route.RouteHost;
import sqlrelay.daemons.route.Text;
import sqlrelay.daemons.route.TextCache;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.session.TransactionStatus;

/** A neutral client over members of any kinds. */
public final class RoutedSession implements Session, Conversation.Adaptor {
    /** The kind of database that the client takes it for. */
    final Database database;

    private final Conversation conversation;
    private final EventLoop loop;
    private final TextCache texts = new TextCache();
    private final Map<SessionProperty, String> properties = new EnumMap<>(SessionProperty.class);
    private @Nullable Database propertiesOf;
    private Delivery delivery = new Delivery(Collector.dropping());
    private @Nullable NeutralTurn turn;
    private Consumer<@Nullable RelayError> afterTurn = failure -> {};
    private @Nullable RelayError broken;
    private boolean isQueued;
    private boolean isCancelled;
    private boolean closed;

    /** Throws if the policy refuses the client. */
    public RoutedSession(RouteHost host, Client client, Database database) {
        this.database = database;
        this.loop = client.loop();
        this.conversation = new Conversation(host, client, database.rules(), this);
        conversation.open();
    }

    @Override
    public void execute(Request request, ResultSink sink) {
        delivery = new Delivery(sink);
        runAll(request, delivery::onEnd);
    }

    @Override
    public void resume() {
        later(() -> {
            Delivery resumed = delivery;
            resumed.resume();
            if (!resumed.isPaused() && resumed == delivery) {
                conversation.onClientWritable();
            }
        });
    }

    @Override
    public CompletableFuture<Description> describe(String sql, List<ValueType> parameterTypes) {
        Request request = Request.of(
                sql, parameterTypes.stream().map(type -> new Value(type, null)).toList());
        CompletableFuture<Description> described = new CompletableFuture<>();
        return runInstead(request, next -> {
                    next.description = described;
                    next.instead = (session, passed) -> session.describe(
                                    passed.sql(),
                                    passed.parameters().stream()
                                            .map(parameter -> parameter.value().type())
                                            .toList())
                            .thenAccept(answer -> described.complete(
                                    passed.sql().equals(sql) ? answer : withOwnParameters(answer, request)));
                })
                .thenApply(done -> described.getNow(new Description(List.of(), List.of())));
    }

    @Override
    public void list(Listing listing, ResultSink sink) {
        delivery = new Delivery(sink);
        later(() -> {
            try {
                conversation.policy().list(listing, delivery);
            } catch (RelayError refused) {
                delivery.onEnd(refused);
            }
        });
    }

    /** The policy sees it as an INSERT, which it must leave to one member. */
    @Override
    public CompletableFuture<BulkLoad> load(String quotedTable, List<String> quotedColumns) {
        CompletableFuture<BulkLoad> started = new CompletableFuture<>();
        return runInstead(
                        Request.of("INSERT INTO " + quotedTable + " DEFAULT VALUES"),
                        next -> next.instead = (session, passed) ->
                                session.load(quotedTable, quotedColumns).thenAccept(started::complete))
                .thenApply(done -> {
                    if (!started.isDone()) {
                        throw RouteErrors.unsupported("this router takes no bulk loads", "Use INSERT.");
                    }
                    return started.join();
                });
    }

    @Override
    public CompletableFuture<Void> begin() {
        return transactionStatus() == TransactionStatus.IDLE
                ? control("BEGIN")
                : onHome(home -> CompletableFuture.completedFuture(null));
    }

    @Override
    public CompletableFuture<Void> commit() {
        return control("COMMIT");
    }

    @Override
    public CompletableFuture<Void> rollback() {
        return control("ROLLBACK");
    }

    @Override
    public TransactionStatus transactionStatus() {
        return conversation.transactionStatus();
    }

    @Override
    public LexicalRules rules() {
        return conversation.reading().rules();
    }

    @Override
    public CompletableFuture<String> get(SessionProperty property) {
        return onHome(home -> property == SessionProperty.LAST_INSERT_ID
                ? conversation
                        .memberForLastId()
                        .thenCompose(member -> member.session().get(property))
                : home.session().get(property));
    }

    @Override
    public CompletableFuture<Void> set(SessionProperty property, String value) {
        return onHome(home -> home.session().set(property, value).thenRun(() -> {
            home.onPropertySet(property, value);
            properties.put(property, value);
            propertiesOf = home.database;
        }));
    }

    @Override
    public CompletableFuture<Boolean> renew(boolean seemsClean) {
        return conversation.renew(seemsClean);
    }

    @Override
    public void cancel() {
        isCancelled = isQueued;
        NeutralTurn running = turn;
        later(() -> {
            if (turn == running) {
                conversation.cancel();
            }
        });
    }

    @Override
    public void close() {
        closed = true;
        delivery.close();
        conversation.close();
    }

    @Override
    public Leg newLeg(Destination destination) {
        return new NeutralLeg(this, conversation, destination);
    }

    @Override
    public void onIdle() {
        NeutralTurn ended = turn;
        turn = null;
        if (ended != null && !closed) {
            afterTurn.accept(ended.failure);
        }
    }

    @Override
    public void onFatal(RelayError reason) {
        broken = new RelayError(ErrorKind.CONNECTION_LOST, reason.getMessage(), reason.detail(), reason.hint());
        conversation.close();
        if (turn != null) {
            turn = null;
            afterTurn.accept(broken);
        }
    }

    /** A catalog or schema means something only to the kind of database on which it was chosen. */
    Map<SessionProperty, String> propertiesFor(NeutralLeg leg) {
        String isolation = properties.get(SessionProperty.ISOLATION);
        return leg.database == propertiesOf
                ? properties
                : isolation == null ? Map.of() : Map.of(SessionProperty.ISOLATION, isolation);
    }

    /** The member counted question marks, of which the client's one parameter may have become several. */
    private static Description withOwnParameters(Description answer, Request request) {
        int count = Math.max(request.parameters().size(), NeutralTurn.highestParameter(request.sql()));
        return new Description(Collections.nCopies(count, ValueType.UNKNOWN), answer.columns());
    }

    private CompletableFuture<Void> control(String sql) {
        return runInstead(Request.of(sql), next -> {});
    }

    private CompletableFuture<Void> runInstead(Request request, Consumer<NeutralTurn> setUp) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        Consumer<@Nullable RelayError> end = failure -> {
            if (failure == null) {
                done.complete(null);
            } else {
                done.completeExceptionally(failure);
            }
        };
        delivery = new Delivery(Collector.dropping());
        soon(end, () -> {
            NeutralTurn next = newTurn(new Text(Utf8View.of(request.sql()), conversation.reading()), request);
            setUp.accept(next);
            start(next, false, end);
        });
        return done;
    }

    private void runAll(Request request, Consumer<@Nullable RelayError> end) {
        soon(end, () -> {
            List<Text> statements;
            try {
                statements = statementsOf(request);
            } catch (RelayError unreadable) {
                end.accept(unreadable);
                return;
            }
            runNext(statements.iterator(), request, end);
        });
    }

    /** Other databases' scripts can't be cut at their semicolons. */
    private List<Text> statementsOf(Request request) {
        String sql = Utf8View.of(request.sql());
        Text single = texts.single(sql, conversation.reading());
        boolean isDivisible = request.parameters().isEmpty()
                && (database == Database.POSTGRESQL || database == Database.MYSQL || database == Database.SQLITE);
        return single != null
                ? List.of(single)
                : isDivisible ? Text.split(sql, conversation.reading()) : List.of(Text.whole(sql));
    }

    private void runNext(Iterator<Text> statements, Request request, Consumer<@Nullable RelayError> end) {
        NeutralTurn next = newTurn(statements.next(), request);
        start(next, statements.hasNext() && database == Database.POSTGRESQL, failure -> {
            if (failure == null && statements.hasNext()) {
                soon(problem -> endGroup(problem, end), () -> runNext(statements, request, end));
            } else {
                endGroup(failure, end);
            }
        });
    }

    private void endGroup(@Nullable RelayError failure, Consumer<@Nullable RelayError> end) {
        if (!conversation.isInGroup() || broken != null) {
            end.accept(failure);
            return;
        }
        if (failure != null) {
            conversation.onError();
        }
        conversation.endGroup().whenComplete((done, problem) -> {
            if (!closed) {
                end.accept(problem == null ? failure : RelayError.from(problem));
            }
        });
    }

    private NeutralTurn newTurn(Text text, Request request) {
        return new NeutralTurn(conversation, database, text, request, delivery);
    }

    private void start(NeutralTurn next, boolean moreMayFollow, Consumer<@Nullable RelayError> then) {
        turn = next;
        afterTurn = then;
        conversation.start(next, moreMayFollow);
    }

    private <T> CompletableFuture<T> onHome(Function<NeutralLeg, CompletableFuture<T>> work) {
        return CompletableFuture.supplyAsync(
                        () -> {
                            if (broken != null) {
                                throw broken;
                            }
                            return (NeutralLeg) conversation.policy().home();
                        },
                        this::later)
                .thenCompose(work);
    }

    /** Starts work in a later task, as a session must, unless it is cancelled first. */
    private void soon(Consumer<@Nullable RelayError> end, Runnable work) {
        isQueued = true;
        later(() -> {
            boolean wasCancelled = isCancelled;
            isQueued = false;
            isCancelled = false;
            if (broken != null || wasCancelled) {
                end.accept(broken == null ? RelayError.cancelled() : broken);
            } else {
                work.run();
            }
        });
    }

    private void later(Runnable task) {
        loop.execute(() -> {
            if (!closed) {
                task.run();
            }
        });
    }
}
