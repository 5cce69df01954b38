package sqlrelay.federation.shard;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.route.Bound;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.ObjectIds;
import sqlrelay.daemons.route.Policy;
import sqlrelay.daemons.route.Route;
import sqlrelay.daemons.route.Statement;
import sqlrelay.daemons.route.StraightReads;
import sqlrelay.daemons.session.Link;
import sqlrelay.federation.shard.cluster.Cluster;
import sqlrelay.federation.shard.cluster.Edition;
import sqlrelay.federation.shard.cluster.Transaction;
import sqlrelay.federation.shard.plan.Shortcut;
import sqlrelay.federation.shard.plan.Values;
import sqlrelay.federation.shard.run.Job;
import sqlrelay.federation.shard.run.SessionObjects;
import sqlrelay.federation.shard.sql.Tokens;

/** One client on shards. A statement whose shape is known and whose values name one shard goes there; any other is a job. */
final class ShardPolicy implements Policy, StraightReads {
    private record Memo(Edition edition, Shortcut shortcut) {}

    private static final Pattern SNAPSHOT = Pattern.compile("(?i)snapshot");

    private final Cluster cluster;
    private final Route route;
    private final Transaction transaction;
    private final SessionObjects objects = new SessionObjects();
    private @Nullable Job job;

    ShardPolicy(Cluster cluster, Route route) {
        this.cluster = cluster;
        this.route = route;
        transaction = new Transaction(cluster, route);
    }

    @Override
    public Member home() {
        return transaction.member(transaction.homeShard());
    }

    /** A shape that has a shortcut is that of one query or write, unless the character set hides where strings end. */
    @Override
    public void consider(Offer offer) {
        Link.Reading reading = route.reading();
        Values values = new Values(offer.sql(), offer, reading);
        Shortcut shortcut = Values.isUtf8(offer.sql(), reading) ? shortcut(offer, values, reading) : null;
        int shard = shortcut == null || shortcut.mayWrite() ? Shortcut.NONE : shardOf(shortcut, values);
        if (shard != Shortcut.NONE && cluster.isClear(shard) && offer.passTo(transaction.member(shard))) {
            cluster.count(Cluster.Count.KEYED);
        }
    }

    @Override
    public void route(Statement statement) {
        transaction.onStatementStart(statement);
        Link.Reading reading = route.reading();
        Values values = new Values(statement.sql(), statement, reading);
        Shortcut shortcut = shortcut(statement, values, reading);
        int shard = shortcut == null ? Shortcut.NONE : shardOf(shortcut, values);
        if (shortcut == null
                || shard == Shortcut.NONE
                || (shortcut.readsClock() && transaction.hasOtherClockThan(shard))) {
            job = new Job(cluster, route, transaction, objects, statement);
            job.start();
            return;
        }
        cluster.count(Cluster.Count.KEYED);
        if (!shortcut.mayWrite() && !transaction.isOpen() && cluster.isClear(shard)) {
            statement.forward(transaction.member(shard));
            return;
        }
        List<Integer> shards = List.of(shard);
        forwardAfter(
                shortcut.mayWrite()
                        ? transaction.enterToWrite(shards, shortcut.written())
                        : transaction.enterWithSnapshots(shards),
                statement,
                shard);
    }

    @Override
    public void screen(Statement statement) {
        if (cluster.all().size() > 1
                && SNAPSHOT.matcher(statement.sql()).find()
                && Tokens.of(statement.sql(), route.reading().rules()).contains("transaction", "snapshot")) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "a snapshot belongs to one shard, so a transaction on shards can't take over another's",
                    "",
                    "Read in one transaction: run pg_dump without --jobs and --snapshot.");
        }
    }

    @Override
    public CompletableFuture<Void> beforeHome(Statement statement) {
        transaction.onStatementStart(statement);
        return transaction.seatAtHome();
    }

    @Override
    public void describe(Statement statement) {
        transaction.onStatementStart(statement);
        int shard = transaction.homeShard();
        if (!transaction.isOpen()) {
            statement.forward(transaction.member(shard));
            return;
        }
        forwardAfter(transaction.consult(shard), statement, shard);
    }

    @Override
    public ObjectIds objectIds(Member member) {
        return transaction.objectIds(member);
    }

    @Override
    public void onStatementEnd(boolean failed) {
        job = null;
        transaction.onStatementEnd();
    }

    @Override
    public void onSavepointRollback() {
        transaction.onSavepointRollback();
    }

    @Override
    public List<String> begin(Member member, String begin) {
        return List.of(transaction.begin(begin));
    }

    @Override
    public CompletableFuture<Void> commit(List<Member> joined) {
        transaction.stopWatching();
        return transaction.commit(joined);
    }

    @Override
    public CompletableFuture<Void> rollback(List<Member> joined) {
        transaction.stopWatching();
        return Policy.super.rollback(joined).whenComplete((done, failure) -> transaction.end());
    }

    @Override
    public void cancel() {
        RelayError reason = RelayError.cancelled();
        if (job != null) {
            job.stop(reason);
        }
        transaction.interrupt(reason);
    }

    @Override
    public void close() {
        if (job != null) {
            job.abandon();
        }
        transaction.close();
    }

    private void forwardAfter(CompletableFuture<Void> ready, Statement statement, int shard) {
        ready.whenComplete((done, failure) -> {
            if (failure == null) {
                statement.forward(transaction.member(shard));
            } else {
                statement.fail(RelayError.from(failure));
            }
        });
    }

    private int shardOf(Shortcut shortcut, Values values) {
        int found = shortcut.shard(values);
        return found == Shortcut.ANY ? transaction.anyShard() : found;
    }

    private @Nullable Shortcut shortcut(Bound statement, Values values, Link.Reading reading) {
        Edition edition = cluster.edition().orElse(null);
        if (edition == null
                || transaction.ownEdition() != null
                || !Edition.mayCache(statement.sql(), reading.rules())) {
            return null;
        }
        if (statement.memo() instanceof Memo memo && memo.edition.equals(edition)) {
            return memo.shortcut;
        }
        Shortcut shortcut = edition.shortcut(values.shape().key());
        if (shortcut != null && statement.parameterCount() > 0) {
            statement.setMemo(new Memo(edition, shortcut));
        }
        return shortcut;
    }
}
