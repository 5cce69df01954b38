package sqlrelay.daemons.backend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.neutral.GeneratedKeys.Run;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.session.Batch;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.Row;

/** A batch's requests before one Sync, so that the server skips those behind a failure. */
final class BatchExchange implements Exchange {
    private final Conversation conversation;
    private final Batch batch;
    private final List<Run> runs;
    private int index;
    private ResultExchange current;

    private BatchExchange(Conversation conversation, Batch batch, List<Run> runs) {
        this.conversation = conversation;
        this.batch = batch;
        this.runs = runs;
        current = exchangeAt(0);
    }

    /** False means that the current request has to go alone. */
    static boolean start(Conversation conversation, GeneratedKeys keys, Batch batch) {
        List<Run> runs = new ArrayList<>();
        Request next = batch.current();
        while (next != null && Requests.canJoinOthers(next)) {
            Run run = keys.withoutAsking(next, batch);
            if (run == null) {
                break;
            }
            runs.add(run);
            next = batch.ahead(runs.size());
        }
        if (runs.size() < 2) {
            return false;
        }
        conversation.start(
                Requests.runAll(runs.stream().map(Run::request).toList()),
                new BatchExchange(conversation, batch, runs));
        return true;
    }

    @Override
    public void onColumns(List<Column> columns) {
        current.onColumns(columns);
    }

    @Override
    public boolean onRow(Row row) {
        return current.onRow(row);
    }

    @Override
    public boolean onMessage(byte type, ByteBuf message) {
        boolean goesOn = current.onMessage(type, message);
        if (type == PgProtocol.COMMAND_COMPLETE && index + 1 < runs.size()) {
            current = exchangeAt(++index);
            batch.onNext();
        }
        return goesOn;
    }

    @Override
    public void onEnd(@Nullable RelayError failure) {
        current.onEnd(failure);
    }

    private ResultExchange exchangeAt(int place) {
        return new ResultExchange(conversation, runs.get(place).sink(), true);
    }
}
