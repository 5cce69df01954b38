package sqlrelay.federation.shard.run;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.route.Statement.Rows;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;
import sqlrelay.federation.shard.plan.Values;

/**
 * Gives the client rows that the relay has put together. If a column has a type whose binary form the relay does not know,
 * such as an array, the rows are set aside and sent through the first shard, which does.
 */
final class Answer implements Feed.Taker {
    private static final int ROWS_AT_ONCE = 2000;

    private final Job job;
    private final Gather gather;
    private final List<Row> unsent = new ArrayList<>();
    private List<Column> columns = List.of();
    private @Nullable RowFile aside;
    private @Nullable ResultSink client;
    private Runnable resume = () -> {};
    private boolean isKnownHex;
    private boolean needsServer;
    private long count;

    Answer(Job job, Plans plans) {
        this.job = job;
        gather = new Gather(job, plans);
    }

    /** Ends a write with the rows that it returned, if it returns any. */
    static Job.Ending of(Job job, Plans plans, RowFile returned, Completion completion) {
        if (returned.columns().isEmpty()) {
            return statement -> statement.finish(completion);
        }
        Answer answer = new Answer(job, plans);
        answer.adoptColumns();
        if (hasBytes(returned.columns())) {
            answer.expectBytes();
        }
        answer.onColumns(returned.columns());
        returned.forEachBatch(ROWS_AT_ONCE, rows -> {
            rows.forEach(answer::onRow);
            answer.onPause();
        });
        return answer.end(completion);
    }

    /** The first shard knows the columns' exact types. Its error is the one that a single server would give. */
    void adoptColumns() {
        job.consult();
        Job.checked(job.await(() -> job.statement.adoptColumns(job.transaction.member(0))), true);
    }

    /** Lets bytes go straight to the client, if its session prints them as the relay does. The first shard must be idle. */
    void expectBytes() {
        isKnownHex = job.printing.isHex(0);
    }

    long count() {
        return count;
    }

    @Override
    public void onColumns(List<Column> described) {
        columns = described;
        boolean hasStrangeType =
                columns.stream().anyMatch(column -> column.type() == ValueType.UNKNOWN && !hasNoInput(column));
        needsServer = hasStrangeType || !Values.isUtf8(job.reading);
        aside = needsServer || (!isKnownHex && hasBytes(columns)) ? job.newFile() : null;
    }

    @Override
    public void onRow(Row row) {
        count++;
        if (aside != null) {
            aside.onRow(row);
        } else {
            unsent.add(row);
        }
    }

    @Override
    public void onPause() {
        if (!unsent.isEmpty()) {
            job.await(() -> {
                CompletableFuture<Void> sent = new CompletableFuture<>();
                Iterator<Row> rows = unsent.iterator();
                resume = () -> push(rows, sent);
                resume.run();
                return sent;
            });
            unsent.clear();
        }
    }

    /** The first shard must be idle. */
    Job.Ending end(Completion completion) {
        if (aside != null && !needsServer && columns.stream().anyMatch(Answer::hasNoInput)) {
            sendAsTheyAre(aside);
        } else if (aside != null) {
            job.run(0, gather.query(columns, List.of()), Rows.SHOW);
            aside.forEachBatch(ROWS_AT_ONCE, rows -> job.run(0, gather.query(columns, rows), Rows.SHOW));
            return statement -> statement.finish(completion);
        }
        return statement -> {
            client().onComplete(completion);
            client().onEnd(null);
        };
    }

    /** The first shard can't read a record back in order to print its row. */
    private void sendAsTheyAre(RowFile rows) {
        if (!job.printing.isHex(0)) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "a result from several shards can have both bytea and a record only with bytea_output = hex",
                    "",
                    "Run SET bytea_output = hex, or cast the record to text.");
        }
        rows.forEachBatch(ROWS_AT_ONCE, batch -> {
            unsent.addAll(batch);
            onPause();
        });
    }

    private static boolean hasNoInput(Column column) {
        return column.typeName().matches("_?record|void|");
    }

    private static boolean hasBytes(List<Column> columns) {
        return columns.stream().anyMatch(column -> column.type() == ValueType.BINARY);
    }

    private void push(Iterator<Row> rows, CompletableFuture<Void> sent) {
        while (rows.hasNext()) {
            if (!client().onRow(rows.next())) {
                return;
            }
        }
        resume = () -> {};
        sent.complete(null);
    }

    private ResultSink client() {
        if (client == null) {
            client = job.statement.answer(() -> resume.run());
            client.onColumns(columns);
        }
        return client;
    }
}
