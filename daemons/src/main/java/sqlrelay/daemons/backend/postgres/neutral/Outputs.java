package sqlrelay.daemons.backend.postgres.neutral;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Request.Direction;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.TransactionStatus;

/**
 * Runs a request that has output parameters. PostgreSQL returns them as the columns of one row, and a cursor as its
 * name, which is good only until the transaction ends.
 */
final class Outputs implements ResultSink {
    private final Conversation conversation;
    private final ResultSink sink;
    private final List<Direction> directions;
    private final Queue<String> cursors = new ArrayDeque<>();
    private final boolean ownsTransaction;
    private List<Column> columns = List.of();
    private @Nullable Row values;
    private boolean fetching;

    private Outputs(Conversation conversation, Request request, ResultSink sink) {
        this.conversation = conversation;
        this.sink = sink;
        this.directions = request.parameters().stream()
                .map(Request.Parameter::direction)
                .filter(direction -> direction != Direction.IN)
                .toList();
        this.ownsTransaction =
                directions.contains(Direction.OUT_CURSOR) && conversation.status() == TransactionStatus.IDLE;
    }

    static boolean areIn(Request request) {
        for (Request.Parameter parameter : request.parameters()) {
            if (parameter.direction() != Direction.IN) {
                return true;
            }
        }
        return false;
    }

    static void run(Conversation conversation, Request request, ResultSink sink) {
        Outputs outputs = new Outputs(conversation, request, sink);
        if (!outputs.ownsTransaction) {
            ResultExchange.run(conversation, request, outputs);
            return;
        }
        conversation.start(Requests.query("BEGIN"), failure -> {
            if (failure == null) {
                ResultExchange.run(conversation, request, outputs);
            } else {
                sink.onEnd(failure);
            }
        });
    }

    @Override
    public void onColumns(List<Column> described) {
        columns = described;
        if (fetching) {
            sink.onColumns(described);
        }
    }

    @Override
    public boolean onRow(Row row) {
        if (fetching) {
            return sink.onRow(row);
        }
        if (values == null) {
            values = ArrayRow.copyOf(row);
        }
        return true;
    }

    @Override
    public void onComplete(Completion completion) {
        if (!fetching) {
            sink.onComplete(new Completion(completion.command(), completion.rowCount(), takeOutputs(), List.of()));
        } else if (!completion.command().startsWith("CLOSE")) {
            sink.onComplete(completion);
        }
    }

    @Override
    public void onNotice(String severity, RelayError notice) {
        sink.onNotice(severity, notice);
    }

    @Override
    public void onEnd(@Nullable RelayError failure) {
        if (failure == null && !cursors.isEmpty()) {
            fetching = true;
            ResultExchange.run(conversation, Request.of(cursors.remove()), this);
        } else if (ownsTransaction) {
            conversation.start(
                    Requests.query(failure == null ? "COMMIT" : "ROLLBACK"),
                    ending -> sink.onEnd(failure == null ? ending : failure));
        } else {
            sink.onEnd(failure);
        }
    }

    private List<Value> takeOutputs() {
        List<Value> outputs = new ArrayList<>();
        for (int index = 0; index < directions.size(); index++) {
            Value value = values == null || index >= columns.size()
                    ? Value.NULL
                    : new Value(columns.get(index).type(), values.bytes(index));
            String cursor = directions.get(index) == Direction.OUT_CURSOR ? value.text() : null;
            if (directions.get(index) != Direction.OUT_CURSOR) {
                outputs.add(value);
            } else if (cursor != null) {
                cursors.add("FETCH ALL FROM %1$s; CLOSE %1$s".formatted(Requests.quoted(cursor)));
            } else {
                cursors.add("SELECT WHERE false"); // An empty result keeps the later cursors in their places.
            }
        }
        return outputs;
    }
}
