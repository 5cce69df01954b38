package sqlrelay.daemons.route;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Dbase;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.mywire.InsertId;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Link;
import sqlrelay.daemons.session.Recall;
import sqlrelay.daemons.session.TransactionStatus;

/** A member, apart from its protocol: its connection's life, and the relay's own SQL on it. */
public abstract class Leg implements Member {
    private static final long END_QUERIES_SECONDS = 30;

    /** Something to send once the leg is ready. */
    public interface Job {
        void start();

        void refuse(RelayError reason);

        /** Whether nothing else can run on any member until it has ended. */
        default boolean isAlone() {
            return false;
        }
    }

    protected final Conversation conversation;
    protected final EventLoop loop;

    /** As of the end of the last thing that ran. */
    protected TransactionStatus status = TransactionStatus.IDLE;

    final Jobs jobs;
    final boolean isMysql;
    final Mirror mirror;
    final Mirror.Copy settings = new Mirror.Copy();
    boolean isApart;
    boolean hasJoined;

    /** Whether the client's statement was sent before the relay's own had been answered. */
    boolean isBehindOwnSql;

    private final Destination destination;
    private final List<String> ownSql = new ArrayList<>(2);
    private @Nullable Client client;
    private @Nullable CompletableFuture<Void> connecting;

    /** Set while the policy hears of it, so that a policy which closes the leg doesn't hide the cause. */
    private @Nullable RelayError loss;

    private boolean connected;
    private int clientStatements;

    protected Leg(Conversation conversation, Destination destination) {
        this.conversation = conversation;
        this.destination = destination;
        this.loop = conversation.client().loop();
        this.jobs = new Jobs(this, conversation);
        this.isMysql = destination.config().dialect() == Dbase.MYSQL;
        this.mirror = conversation.legs.mirrorFor(destination);
    }

    /** Opens the link or session, and then calls {@link #onConnected} or {@link #onLost}. It may throw a refusal. */
    protected abstract void connect(Client member);

    /** Drops the link or session, and fails what was running. */
    protected abstract void disconnect(RelayError reason);

    /** Sends the relay's own SQL now. The future never fails. */
    protected abstract CompletableFuture<Outcome> transmit(String sql);

    /** The same for {@link #queryKept}. */
    protected CompletableFuture<Outcome> transmitKept(String sql, List<String> values) {
        throw new UnsupportedOperationException("only a PostgreSQL link keeps the relay's statements");
    }

    protected abstract boolean isBusy();

    /** Cancels what has been sent. */
    protected abstract void interrupt();

    /** The client can take output again. */
    protected abstract void onClientWritable();

    /** As {@link Link#renew}, for a connected member whose statements seem clean. */
    protected abstract CompletableFuture<Boolean> renew();

    /** How the member reads SQL now, or null if it can't tell. */
    protected abstract Link.@Nullable Reading reading();

    /** The names of the settings that the client gave at login. */
    protected Set<String> loginSettings() {
        return Set.of();
    }

    /** Null if the member has to be asked for it, and given it, in SQL. */
    protected @Nullable InsertId insertId() {
        return null;
    }

    /** What {@link Policy#begin} is offered for the client's BEGIN, which is empty if it had no options. */
    protected String beginning(String begin) {
        return begin.isEmpty() ? "BEGIN" : begin;
    }

    /** Runs the statements with which it joins a transaction. The future fails with the first that does. */
    protected CompletableFuture<Void> join(List<String> statements) {
        return sendInTurn(statements);
    }

    /** Ends the transaction plainly, now. */
    protected CompletableFuture<Outcome> end(boolean commit) {
        return sendForClient(commit ? "COMMIT" : "ROLLBACK");
    }

    /** Sends the client's own statement about its transaction, whose notices and warnings it is to hear. */
    protected CompletableFuture<Outcome> sendForClient(String sql) {
        return send(sql);
    }

    @Override
    public final Destination destination() {
        return destination;
    }

    @Override
    public final TransactionStatus transactionStatus() {
        return status;
    }

    @Override
    public final CompletableFuture<Outcome> query(String sql) {
        return whenReady(() -> send(sql));
    }

    @Override
    public final CompletableFuture<Outcome> queryForClient(String sql) {
        return whenReady(() -> sendForClient(sql));
    }

    @Override
    public final CompletableFuture<Outcome> queryKept(String sql, List<String> values) {
        return whenReady(() -> send(sql, text -> transmitKept(text, values)));
    }

    @Override
    public final CompletableFuture<Void> commit() {
        if (!connected) {
            return CompletableFuture.failedFuture(RouteErrors.lost(destination, "nothing was committed there"));
        }
        return whenReady(() -> end(true)).thenAccept(outcome -> {
            if (outcome.orThrow().completion().command().equals("ROLLBACK")) {
                throw RouteErrors.of(
                        "40000",
                        "the transaction had failed on \"%s\", and was rolled back".formatted(destination.id()));
            }
        });
    }

    @Override
    public final CompletableFuture<Void> rollback() {
        return connected ? whenReady(() -> end(false)).thenAccept(Outcome::orThrow) : completedFuture(null);
    }

    @Override
    public final Member another() {
        return conversation.legs.openApart(destination);
    }

    @Override
    public final CompletableFuture<Void> gatherSettings() {
        return mirror.readFromOthers(this);
    }

    @Override
    public final void cancel() {
        jobs.cancel();
        if (connected && isBusy()) {
            interrupt();
        }
    }

    @Override
    public final void close() {
        boolean hadUnread = mirror.dependsOn(this);
        RelayError reason = loss != null ? loss : RouteErrors.lost(destination, "the relay closed it");
        conversation.onClosed(this);
        drop(reason);
        if (hadUnread) {
            conversation.fail(reason);
        }
    }

    /** Starts the job when the leg is ready, and after those that came before it. */
    public final void use(Job job) {
        jobs.add(job);
    }

    public final boolean isConnected() {
        return connected;
    }

    /** Counts the client's own statements that are under way, whose changes to settings are to be copied. */
    public final void countClientStatement(int change) {
        clientStatements += change;
        isBehindOwnSql = change > 0 && !ownSql.isEmpty();
    }

    protected final void onConnected() {
        CompletableFuture<Void> started = connecting;
        if (started != null) {
            connecting = null;
            started.complete(null);
        }
    }

    protected final void onLost(RelayError cause) {
        Client member = client;
        if (member == null) {
            return;
        }
        if (!connected) {
            drop(cause);
            return;
        }
        RelayError reason = RouteErrors.lost(destination, cause.getMessage());
        boolean hadUnread = mirror.dependsOn(this);
        boolean wasAnchored = !member.pinReason().isEmpty() || conversation.listensOn(this);
        connected = false;
        loss = reason;
        conversation.onLost(this, reason);
        loss = null;
        boolean isGivenUp = client == null;
        drop(reason);
        if (!isApart && (hadUnread || (wasAnchored && !isGivenUp))) {
            conversation.fail(reason);
        }
    }

    /** Whether the settings that the member reports are the client's, rather than on their way there. */
    protected final boolean speaksForClient() {
        return !jobs.isPreparing() && !isApart;
    }

    /** A query of the relay's that uses a table, and must not cost the client its warnings. */
    protected CompletableFuture<Outcome> sendAside(String sql) {
        return send(sql);
    }

    /** The relay's own SQL, past the queue. */
    protected final CompletableFuture<Outcome> send(String sql) {
        return send(sql, this::transmit);
    }

    protected final CompletableFuture<Outcome> send(
            String sql, Function<String, CompletableFuture<Outcome>> transmitter) {
        if (client == null) {
            return completedFuture(Outcome.failure(RouteErrors.lost(destination, "it is closed"), status));
        }
        ownSql.add(sql);
        conversation.legs.recalls.onOwn(this, sql);
        return transmitter.apply(sql).thenApply(outcome -> {
            ownSql.remove(sql);
            return outcome;
        });
    }

    protected final CompletableFuture<Void> sendInTurn(List<String> statements) {
        CompletableFuture<Void> done = completedFuture(null);
        for (String sql : statements) {
            done = done.thenCompose(previous -> send(sql).thenAccept(Outcome::orThrow));
        }
        return done;
    }

    protected final CompletableFuture<Outcome> whenReady(Supplier<CompletableFuture<Outcome>> work) {
        CompletableFuture<Outcome> result = new CompletableFuture<>();
        use(new Job() {
            @Override
            public void start() {
                work.get().thenAccept(result::complete);
            }

            @Override
            public void refuse(RelayError reason) {
                result.complete(Outcome.failure(reason, status));
            }
        });
        return result;
    }

    /** The member's own record of this client, while it is connected. */
    final @Nullable Client client() {
        return client;
    }

    /** The client has left. A member that is at work is dropped at once, which stops the work. */
    final void retire() {
        RelayError reason = RouteErrors.lost(destination, "the client has left");
        List<String> queries = destination.endQueries();
        if (queries.isEmpty() || !connected || jobs.isPreparing() || isBusy()) {
            drop(reason);
            return;
        }
        Future<?> deadline = loop.schedule(() -> drop(reason), END_QUERIES_SECONDS, TimeUnit.SECONDS);
        CompletableFuture<?> done = status == TransactionStatus.IDLE ? completedFuture(null) : end(false);
        for (String sql : queries) {
            done = done.thenCompose(previous -> send(Utf8View.of(sql)));
        }
        done.whenComplete((last, failure) -> {
            deadline.cancel(false);
            drop(reason);
        });
    }

    final void drop(RelayError reason) {
        Client member = client;
        CompletableFuture<Void> started = connecting;
        List<Job> refused = jobs.takeAll();
        client = null;
        connecting = null;
        connected = false;
        hasJoined = false;
        status = TransactionStatus.IDLE;
        mirror.forget(this);
        conversation.legs.insertId.forget(this);
        conversation.legs.overrides.forget(this);
        if (member != null) {
            destination.leave(member);
            disconnect(reason);
        }
        if (started != null) {
            started.completeExceptionally(reason);
        }
        refused.forEach(job -> job.refuse(reason));
    }

    final CompletableFuture<Void> open() {
        Client owner = conversation.client();
        Handle handle = new Handle();
        Client member = new Client(destination.identityOf(owner.identity()), loop, handle);
        handle.member = member;
        member.setLabel(owner.label());
        member.setWitness(handle);
        member.setOrigin(owner);
        if (owner.isReadOnly()) {
            member.makeReadOnly();
        }
        destination.join(member);
        CompletableFuture<Void> started = new CompletableFuture<>();
        client = member;
        connecting = started;
        CompletableFuture<Void> ready = started.thenCompose(done -> sendInTurn(
                        destination.startQueries().stream().map(Utf8View::of).toList()))
                .whenComplete((done, failure) -> {
                    if (failure == null) {
                        connected = true;
                    } else if (client == member) {
                        drop(RelayError.from(failure));
                    }
                });
        try {
            connect(member);
        } catch (RelayError refused) {
            drop(refused);
        }
        return ready;
    }

    /** What the member instance, and its operator, can tell this leg about one connection. */
    private final class Handle implements Client.Control, Client.Witness {
        private @Nullable Client member;

        @Override
        public void cancel() {
            if (client == member) {
                Leg.this.cancel();
            }
        }

        @Override
        public void disconnect(RelayError reason) {
            if (client == member) {
                onLost(reason);
            }
        }

        @Override
        public void onSettings(String sql, Set<String> names, boolean orOthers, Scope scope) {
            if (clientStatements > 0 && !isApart && !ownSql.contains(sql)) {
                mirror.onChanging(Leg.this, names, orOthers, scope);
                if (isMysql) {
                    conversation.legs.overrides.onChanging(Leg.this, names, orOthers);
                }
                if (isMysql && orOthers && !conversation.policy().membersAreCopies()) {
                    mirror.onChanging(Leg.this, Set.of(MySettingsDialect.UNNAMED_VARIABLES), false, scope);
                }
                conversation.client().noteSettings(sql, names, orOthers, scope);
            }
        }

        @Override
        public void onMayDraw() {
            if (clientStatements > 0 && ownSql.isEmpty()) {
                conversation.onMayDraw();
            }
        }

        @Override
        public void onCannotDraw() {
            if (clientStatements > 0 && ownSql.isEmpty()) {
                conversation.onCannotDraw();
            }
        }

        @Override
        public void onKept(Recall recall) {
            if (clientStatements > 0 && ownSql.isEmpty()) {
                conversation.legs.recalls.onKept(recall);
                conversation.client().noteKept(recall);
            }
        }

        @Override
        public boolean holds(String sql, Recall recall) {
            return ownSql.contains(sql)
                    || (conversation.findsOn(Leg.this, recall)
                            && conversation.client().holds(sql, recall));
        }

        @Override
        public long drawsElsewhere() {
            long outside = conversation.client().drawsElsewhere();
            if (isMysql) {
                return ownSql.isEmpty() ? outside + conversation.legs.insertId.overtakings() : 0;
            }
            return outside + conversation.policy().drawsElsewhere(Leg.this);
        }
    }
}
