package sqlrelay.federation.shard.cluster;

import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.commit.Steps;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.ObjectIds;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Route;
import sqlrelay.daemons.route.Statement;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.TransactionStatus;

/** One client's use of the shards, in whatever transaction it is in now. Use it on the client's event loop. */
public final class Transaction {
    private static final String REPEATABLE_READ = "repeatable read";
    private static final String SHOW_ISOLATION = "SHOW transaction_isolation";

    private final Cluster cluster;
    private final Route route;
    private final List<Member> members;
    private final BitSet entered = new BitSet();
    private final BitSet used = new BitSet();
    private final BitSet limited = new BitSet();
    private final Writes writes;
    private final List<Fence.Pass> passes = new ArrayList<>();

    /** The id of its server process on each shard, once it is on several. */
    private final Map<Integer, String> processes = new ConcurrentHashMap<>();

    private @Nullable Statement running;
    private Deadlocks.@Nullable Suspect suspect;
    private String isolation = "";
    private int clockShard = -1;
    private boolean isOwnSnapshot;
    private boolean hasSnapshot;
    private boolean isSeatedAlone;
    private boolean hasDefined;
    private boolean mayHaveUndone;
    private @Nullable Edition baseEdition;
    private @Nullable Edition ownEdition;
    private @Nullable CompletableFuture<Void> waiting;

    public Transaction(Cluster cluster, Route route) {
        this.cluster = cluster;
        this.route = route;
        members = cluster.destinations().stream().map(route::member).toList();
        writes = new Writes(cluster, members, route.client().loop(), this);
    }

    public Member member(int shard) {
        return members.get(shard);
    }

    public boolean isOpen() {
        return route.transactionStatus() != TransactionStatus.IDLE;
    }

    /**
     * A shard for what any can do: the transaction's first, so that its calls of set_config stay together, or else this
     * client's share of those that answer.
     */
    public int anyShard() {
        int own = (int) (route.client().id() % members.size());
        return clockShard >= 0 ? clockShard : cluster.keeper().answers(own) ? own : 0;
    }

    /** The first shard, which alone has temporary tables and notifications; or another while that is down. */
    public int homeShard() {
        return cluster.keeper().answers(0)
                ? 0
                : cluster.all().stream()
                        .filter(cluster.keeper()::answers)
                        .findFirst()
                        .orElse(0);
    }

    /** The shard whose {@code now()} is the transaction's: the first that it entered. */
    public OptionalInt clockShard() {
        return clockShard < 0 ? OptionalInt.empty() : OptionalInt.of(clockShard);
    }

    public boolean hasOtherClockThan(int shard) {
        return clockShard >= 0 && clockShard != shard;
    }

    /** The catalog as this transaction has changed or found it, or null if the shared one does. */
    public @Nullable Edition ownEdition() {
        return ownEdition;
    }

    public void setOwnEdition(Edition edition, boolean isOwnWork) {
        ownEdition = edition;
        hasDefined |= isOwnWork;
        mayHaveUndone &= !isOwnWork;
    }

    /** Has a statement that only reads see all shards as of one moment, unless it is part of a transaction. */
    public void readAtomically(Statement statement) {
        if (!isOpen()) {
            isOwnSnapshot = true;
            isolation = REPEATABLE_READ;
            statement.makeAtomic();
        }
    }

    public String begin(String clientsOwn) {
        return isOwnSnapshot ? "BEGIN ISOLATION LEVEL REPEATABLE READ" : clientsOwn;
    }

    /** Whether every statement of the transaction reads from one snapshot. Known once a shard has been entered. */
    public boolean keepsSnapshot() {
        return isolation.equals(REPEATABLE_READ);
    }

    public ObjectIds objectIds(Member member) {
        Edition edition = ownEdition != null ? ownEdition : cluster.lastEdition();
        return edition == null
                ? ObjectIds.SAME
                : edition.objectIds(cluster.destinations().indexOf(member.destination()));
    }

    /** Readies these shards, given in order, for a statement. */
    public CompletableFuture<Void> enter(List<Integer> shards) {
        return ready(shards).thenRun(() -> {
            if (isolation.equals("serializable")) {
                shards.forEach(used::set);
            }
            if (used.cardinality() > 1) {
                throw new RelayError(
                        ErrorKind.UNSUPPORTED,
                        "a SERIALIZABLE transaction can use only one shard",
                        "No server would see the conflicts that run through another.",
                        "Use REPEATABLE READ, and lock the rows that you depend on.");
            }
        });
    }

    /** A SET in a transaction keeps a connection too. It does not enter the shard, since the isolation may still change. */
    public CompletableFuture<Void> seatAtHome() {
        if (!isOpen()) {
            return Steps.done();
        }
        watchOnItsWayTo(List.of(homeShard()));
        return seat(homeShard());
    }

    /** Readies a shard for a question about its catalog, which would take its snapshot too. */
    public CompletableFuture<Void> consult(int shard) {
        return ready(List.of(shard))
                .thenCompose(ready -> isOwnSnapshot ? Steps.done() : takeSnapshots(List.of(shard), Fence.ALL));
    }

    private CompletableFuture<Void> ready(List<Integer> shards) {
        CompletableFuture<Void> joined = isOpen() ? join(shards) : Steps.done();
        return joined.thenCompose(done -> waitFor(cluster.fence().calm()))
                .thenCompose(calm ->
                        Steps.each(shards, shard -> waitFor(cluster.keeper().admitted(shard))));
    }

    /** For a statement that need not hold off commits itself. */
    public CompletableFuture<Void> enterWithSnapshots(List<Integer> shards) {
        return enter(shards).thenCompose(entered -> isOwnSnapshot ? Steps.done() : takeSnapshots(shards, Fence.ALL));
    }

    /**
     * Takes the snapshots of a REPEATABLE READ transaction together, if this is one and they have not been taken.
     *
     * @param shards those that a statement made atomic reads. Later statements of another transaction may read any
     */
    public CompletableFuture<Void> takeSnapshots(List<Integer> shards, Set<Long> tables) {
        if (!keepsSnapshot() || hasSnapshot) {
            return Steps.done();
        }
        List<Integer> seen = isOwnSnapshot ? shards : cluster.all();
        // Each has its connection before the fence, where a wait for the pool would hold up those that have one.
        return enter(seen)
                .thenCompose(ready ->
                        Steps.each(isOwnSnapshot ? List.<Integer>of() : seen, shard -> query(shard, SHOW_ISOLATION)))
                .thenCompose(connected -> pass(Fence.Kind.SNAPSHOT, isOwnSnapshot ? tables : Fence.ALL, seen))
                .thenCompose(pass -> Steps.all(seen, this::limitLockWaits)
                        .thenRun(() -> {
                            if (pass.overtaken().isDone()) {
                                throw overtaken();
                            }
                            hasSnapshot = true;
                        })
                        .whenComplete((taken, failure) -> pass.close()));
    }

    /** Waits at the fence. The pass is closed with the statement, if not before. */
    public CompletableFuture<Fence.Pass> pass(Fence.Kind kind, Set<Long> tables, List<Integer> shards) {
        Fence.Pass pass = cluster.fence().enter(kind, tables, this);
        passes.add(pass);
        return waitFor(pass.admitted()).thenApply(admitted -> {
            if (!shards.stream().allMatch(cluster.keeper()::isAdmitted)) {
                throw new RelayError(
                        ErrorKind.DATABASE_DOWN, "a shard has failed in the middle of a commit", "", "Try again.");
            }
            return pass;
        });
    }

    /** Has a write on several shards wait for those before it, if it can still do so without holding a connection. */
    public CompletableFuture<?> queueToWrite(Set<Long> tables) {
        return entered.isEmpty() ? pass(Fence.Kind.NEWCOMER, tables, List.of()) : Steps.done();
    }

    public static RelayError overtaken() {
        return new RelayError(
                        ErrorKind.DATABASE,
                        "could not read all shards as of one moment, because of a concurrent write",
                        "",
                        "Try again. A query outside a transaction, or any statement at REPEATABLE READ, holds no commit up.")
                .withCodes("40001", 0);
    }

    public CompletableFuture<Void> enterToWrite(List<Integer> shards, Set<Long> tables) {
        if (!isOpen() && shards.size() == 1 && cluster.isClear(shards.get(0))) {
            return passAlone(shards, tables); // As nearly every keyed write does, with nothing else to wait for.
        }
        CompletableFuture<Void> entered = enterWithSnapshots(shards);
        return isOpen()
                ? entered.thenRun(() -> noteWrite(shards, tables))
                : entered.thenCompose(ready -> passAlone(shards, tables));
    }

    /** A write must not wait inside the fence for a connection, since those that have them all may be waiting for it. */
    private CompletableFuture<Void> passAlone(List<Integer> shards, Set<Long> tables) {
        int shard = shards.get(0);
        Set<Long> reach = Writes.reach(shard, tables);
        return pass(Fence.Kind.LONE_WRITE, reach, shards).thenCompose(pass -> {
            if (!cluster.seats().isFull(shard)) {
                return Steps.done();
            }
            pass.close();
            isSeatedAlone = true;
            return seat(shard)
                    .thenCompose(seated -> pass(Fence.Kind.LONE_WRITE, reach, shards))
                    .thenApply(again -> null);
        });
    }

    public void noteWrite(Collection<Integer> shards, Set<Long> tables) {
        if (isOpen()) {
            writes.note(shards, tables);
        }
    }

    public void noteMove(long table) {
        writes.noteMove(table);
    }

    /** Ends any wait of its own with this error. */
    public void interrupt(RelayError reason) {
        if (waiting != null) {
            waiting.completeExceptionally(reason);
        }
    }

    public void onStatementStart(Statement statement) {
        stopWatching();
        running = statement;
    }

    /** Call it before a commit or rollback, which hands the transaction's processes to other clients one by one. */
    public void stopWatching() {
        running = null;
        if (suspect != null) {
            cluster.deadlocks().forget(suspect);
            suspect = null;
        }
    }

    public void onStatementEnd() {
        stopWatching();
        if (!passes.isEmpty()) {
            passes.forEach(Fence.Pass::close);
            passes.clear();
        }
        if (isSeatedAlone && !isOpen()) {
            cluster.seats().leave(route.client());
        }
        isSeatedAlone = false;
    }

    public void onSavepointRollback() {
        limited.clear();
        mayHaveUndone = hasDefined;
    }

    public void close() {
        interrupt(new RelayError(ErrorKind.CANCELLED, "the client has left"));
        onStatementEnd();
        end();
    }

    public CompletableFuture<Void> commit(List<Member> joined) {
        List<Member> writers = writes.writersAmong(joined);
        List<Member> readers =
                joined.stream().filter(member -> !writers.contains(member)).toList();
        // A reader's commit only releases locks; but a serializable one can fail.
        return writes.commit(writers, this::publish)
                .thenCompose(done -> Steps.all(
                        readers,
                        reader -> used.get(members.indexOf(reader))
                                ? reader.commit()
                                : reader.commit().exceptionally(lost -> null)))
                .whenComplete((done, failure) -> end());
    }

    public void end() {
        if (hasDefined) {
            cluster.planner().invalidate();
        }
        cluster.seats().leave(route.client());
        entered.clear();
        used.clear();
        limited.clear();
        processes.clear();
        writes.clear();
        isolation = "";
        clockShard = -1;
        isOwnSnapshot = false;
        hasSnapshot = false;
        hasDefined = false;
        baseEdition = null;
        ownEdition = null;
    }

    private void publish() {
        if (hasDefined && ownEdition != null) {
            cluster.publish(ownEdition, mayHaveUndone ? null : baseEdition);
        }
    }

    private CompletableFuture<Void> join(List<Integer> shards) {
        List<Integer> fresh =
                shards.stream().filter(shard -> !entered.get(shard)).toList();
        watchOnItsWayTo(shards);
        return Steps.each(
                        fresh,
                        shard -> waitFor(cluster.keeper().admitted(shard))
                                .thenCompose(admitted -> seat(shard))
                                .thenRun(() -> {
                                    if (entered.isEmpty()) {
                                        clockShard = shard;
                                        baseEdition = cluster.edition().orElse(null);
                                    }
                                    entered.set(shard);
                                }))
                .thenCompose(seated -> isolation.isEmpty() && members.size() > 1
                        ? query(shards.get(0), SHOW_ISOLATION)
                                .thenAccept(outcome -> isolation =
                                        String.valueOf(outcome.rows().get(0).text(0)))
                        : Steps.done())
                .thenCompose(known -> entered.cardinality() > 1 ? span() : Steps.done());
    }

    private CompletableFuture<Void> span() {
        // With a lasting snapshot the limit is set as that is taken, since this query would take it.
        List<Integer> unlimited = entered.stream()
                .filter(shard -> !limited.get(shard) && (hasSnapshot || !keepsSnapshot()))
                .boxed()
                .toList();
        limited.or(entered);
        return Steps.all(unlimited, this::limitLockWaits);
    }

    /** Has the statement watched for deadlocks, if the transaction is on several shards once it is on these. */
    private void watchOnItsWayTo(List<Integer> shards) {
        if (shards.size() > 1 || route.joined().stream().anyMatch(joined -> !joined.equals(member(shards.get(0))))) {
            watch();
        }
    }

    private void watch() {
        Statement statement = running;
        if (suspect == null && statement != null && !isOwnSnapshot) {
            suspect = new Deadlocks.Suspect(
                    route.client(), processes, error -> route.client().loop().execute(() -> statement.cancel(error)));
            cluster.deadlocks().watch(suspect);
        }
    }

    /** Whoever has a seat must need no pool in which it has none. */
    private CompletableFuture<Void> seat(int shard) {
        return route.joined().isEmpty() && entered.isEmpty()
                ? member(shard).gatherSettings().thenCompose(gathered -> takeSeat(shard))
                : takeSeat(shard);
    }

    /** After the lock timeout the pool's own queue takes over, and its timeout. */
    private CompletableFuture<Void> takeSeat(int shard) {
        CompletableFuture<Void> seat = cluster.seats().take(route.client(), shard);
        if (!seat.isDone()
                && (!route.joined().isEmpty() || !route.client().pinReason().isEmpty())) {
            watch(); // It has a connection, for which those who have the seats may be waiting.
        }
        Duration limit = cluster.config().lockTimeout();
        return waitFor(
                seat.isDone() || limit.isZero()
                        ? seat
                        : seat.completeOnTimeout(null, limit.toMillis(), TimeUnit.MILLISECONDS));
    }

    /** Also learns its process, unless that is a replica's, whose id means nothing on the primary. */
    private CompletableFuture<Void> limitLockWaits(int shard) {
        String sql = "SELECT pg_catalog.pg_backend_pid(), pg_catalog.pg_is_in_recovery(), ("
                + cluster.log().dialect().limitLockWaits(cluster.config().lockTimeout()) + ")";
        return query(shard, sql).thenAccept(outcome -> {
            Row row = outcome.rows().get(0);
            if ("f".equals(row.text(1))) {
                processes.put(shard, Objects.requireNonNull(row.text(0)));
            }
        });
    }

    private CompletableFuture<Outcome> query(int shard, String sql) {
        return member(shard).query(sql).thenApply(Outcome::orThrow);
    }

    /** Brings a future to the event loop, where {@link #interrupt} can end the wait. */
    private CompletableFuture<Void> waitFor(CompletableFuture<Void> elsewhere) {
        if (elsewhere.isDone()) {
            return elsewhere;
        }
        CompletableFuture<Void> here = new CompletableFuture<>();
        waiting = here;
        elsewhere.whenCompleteAsync(
                (done, failure) -> {
                    if (failure == null) {
                        here.complete(null);
                    } else {
                        here.completeExceptionally(failure);
                    }
                },
                route.client().loop());
        return here;
    }
}
