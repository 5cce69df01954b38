package sqlrelay.daemons.route.mysql;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyOk;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Row;

/** Makes an outcome of a member's answer. Its ending is a {@link MyOk}, or an ERR packet's payload. */
class Collected implements Replies {
    private final MyLeg leg;

    private final int command;
    private final boolean keepsRows;
    private final CompletableFuture<Outcome> future = new CompletableFuture<>();
    private List<Row> rows = List.of();
    private long rowCount = -1;
    private @Nullable RelayError error;
    private @Nullable Object ending;

    Collected(MyLeg leg, int command, boolean keepsRows) {
        this.leg = leg;
        this.command = command;
        this.keepsRows = keepsRows;
    }

    final CompletableFuture<Outcome> future() {
        return future;
    }

    @Override
    public final int command() {
        return command;
    }

    @Override
    public boolean wantsMore() {
        return true;
    }

    @Override
    public void onPayload(Part part, ByteBuf payload, boolean isLast) {
        switch (part) {
            case RESULT -> rowCount = 0;
            case ROW -> {
                rowCount++;
                if (keepsRows) {
                    keep(payload);
                }
            }
            case OK -> {
                ending = MyOk.read(new MyReader(payload));
                rowCount = -1;
            }
            case ROWS_END, DEFINITIONS_END -> ending = isLast ? MyOk.read(new MyReader(payload)) : ending;
            case ERROR -> {
                if (error == null) {
                    ending = ByteBufUtil.getBytes(payload);
                    error = MyErrors.read(new MyReader(payload));
                }
            }
            case FILE_REQUEST -> leg.endFile(leg.nextSequence());
            case PREPARED, TEXT, DEFINITION -> {}
        }
    }

    @Override
    public void onEnd(@Nullable RelayError lost) {
        future.complete(outcome(lost, ""));
    }

    /** @param verb the command that an OK packet answers, which it does not tell */
    final Outcome outcome(@Nullable RelayError lost, String verb) {
        if (lost != null) {
            return Outcome.failure(lost, leg.transactionStatus());
        }
        Completion completion = Outcome.NONE;
        if (ending instanceof MyOk ok) {
            List<Value> keys = ok.insertId() == 0
                    ? List.of()
                    : List.of(Value.of(ValueType.BIGINT, Long.toUnsignedString(ok.insertId())));
            completion = new Completion(verb, rowCount < 0 ? ok.affectedRows() : rowCount, List.of(), keys);
        }
        return new Outcome(completion, error, rows, leg.transactionStatus(), ending);
    }

    /** A row of the binary protocol is kept as one value. */
    private void keep(ByteBuf payload) {
        List<byte[]> values = new ArrayList<>();
        MyReader reader = new MyReader(payload);
        while (reader.remaining() > 0) {
            if (command == MyProtocol.COM_STMT_EXECUTE) {
                values.add(reader.bytes(reader.remaining()));
            } else if (reader.peek() == MyProtocol.NULL) {
                reader.skip(1);
                values.add(null);
            } else {
                values.add(reader.bytes(reader.number()));
            }
        }
        rows = rows.isEmpty() ? new ArrayList<>() : rows;
        rows.add(new ArrayRow(values.toArray(byte[][]::new)));
    }
}
