package sqlrelay.federation.shard.run;

import io.netty.channel.EventLoop;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.TransactionStatus;
import sqlrelay.federation.Placement;
import sqlrelay.federation.Running;
import sqlrelay.federation.Shards;
import sqlrelay.federation.shard.catalog.Catalog;
import sqlrelay.federation.shard.catalog.Relation;
import sqlrelay.federation.shard.map.KeyType;
import sqlrelay.federation.shard.plan.Plan;
import sqlrelay.federation.shard.plan.Refusal;
import sqlrelay.federation.shard.plan.Values;

/** Hands a query to the planner. Its view of the shards must be open. */
final class Planned implements Shards {
    private final Job job;
    private final Catalog catalog;
    private final boolean keepsSnapshot;

    Planned(Job job, Plans plans) {
        this.job = job;
        catalog = plans.catalog();
        keepsSnapshot = job.onLoop(job.transaction::keepsSnapshot);
    }

    /** Returns the planner's refusal, if that came before any row. */
    Optional<RelayError> pull(String sql, Plan plan, Feed.Taker taker) {
        Feed feed = new Feed(job, taker);
        return unlessRefused(feed::hasRows, () -> {
            Job.Bound bound = job.bind(sql);
            Running running = job.onLoop(() -> start(bound, plan, feed));
            feed.drain(feed.ended(), running::resume, running::cancel);
            job.waitFor(feed.ended());
        });
    }

    @Override
    public EventLoop loop() {
        return job.loop();
    }

    @Override
    public List<String> names() {
        return job.cluster.config().shards();
    }

    @Override
    public Session session(int shard) {
        return job.transaction.member(shard).session();
    }

    @Override
    public boolean keepsSnapshot() {
        return keepsSnapshot;
    }

    @Override
    public Placement placement(String schema, String name) {
        Relation table = catalog.find(Utf8View.of(schema), Utf8View.of(name)).orElse(null);
        if (table == null || !table.isSharded()) {
            return table != null && table.spread() == Relation.Spread.COPIED
                    ? new Placement.Copied()
                    : new Placement.First();
        }
        Refusal.ofFault(table.readFault());
        KeyType type = table.key().keyType();
        return new Placement.Partitioned(
                type == KeyType.OTHER ? "" : Utf8View.toText(table.key().name()),
                table.partitioning().group(),
                text -> {
                    // The text does not tell a date from the midnight of a time zone, say.
                    String key = type.isMoment() ? null : type.canonical(Utf8View.of(text));
                    int shard = key == null ? -1 : table.partitioning().shardOf(key);
                    return shard < 0 ? OptionalInt.empty() : OptionalInt.of(shard);
                });
    }

    private Running start(Job.Bound bound, Plan plan, ResultSink sink) {
        if (plan.outline().locksRows() || plan.callsNeedFirst()) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED, "it locks rows, or calls a function that needs the first shard");
        }
        if (!Values.isUtf8(job.reading) || !job.reading.rules().equals(LexicalRules.POSTGRESQL)) {
            throw new RelayError(ErrorKind.UNSUPPORTED, "the planner takes only UTF8 and standard_conforming_strings");
        }
        List<Integer> parameters = bound.parameters() != null
                ? bound.parameters()
                : IntStream.range(0, job.statement.parameterCount()).boxed().toList();
        Request request = Request.of(
                Utf8View.toText(bound.sql()),
                parameters.stream()
                        .map(index -> job.statement.parameter(index, ValueType.UNKNOWN))
                        .toList());
        Running running = job.cluster.planner().execute(request, this, sink);
        job.departed().thenRun(running::abandon);
        job.stopped().thenRun(running::cancel);
        return running;
    }

    private Optional<RelayError> unlessRefused(BooleanSupplier hasBegun, Runnable query) {
        try {
            query.run();
            return Optional.empty();
        } catch (RelayError error) {
            boolean canGoOn = job.onLoop(() -> !hasBegun.getAsBoolean()
                    && job.cluster.all().stream()
                            .noneMatch(shard ->
                                    job.transaction.member(shard).transactionStatus() == TransactionStatus.FAILED));
            if (error.kind() != ErrorKind.UNSUPPORTED || !canGoOn) {
                throw error;
            }
            return Optional.of(error);
        }
    }
}
