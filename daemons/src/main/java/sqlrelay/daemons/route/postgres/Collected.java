package sqlrelay.daemons.route.postgres;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.neutral.ResultExchange;
import sqlrelay.daemons.backend.postgres.neutral.ServerErrors;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Row;

/** Makes an outcome of a member's answer, with all its rows. */
class Collected implements Replies {
    private final PgLeg leg;
    private final boolean readsCompletion;

    private List<Row> rows = List.of();
    private Completion completion = Outcome.NONE;
    private @Nullable RelayError error;
    private byte @Nullable [] ending;
    private @Nullable CompletableFuture<Outcome> future;

    Collected(PgLeg leg) {
        this(leg, true);
    }

    /** The client is given an ending as it came, so that only a policy needs it read. */
    Collected(PgLeg leg, boolean readsCompletion) {
        this.leg = leg;
        this.readsCompletion = readsCompletion;
    }

    static byte[] copyOf(ByteBuf message) {
        return ByteBufUtil.getBytes(message, message.readerIndex(), 1 + message.getInt(message.readerIndex() + 1));
    }

    CompletableFuture<Outcome> future() {
        if (future == null) {
            future = new CompletableFuture<>();
        }
        return future;
    }

    @Override
    public boolean wantsMore() {
        return true;
    }

    @Override
    public void onMessage(byte type, ByteBuf message) {
        switch (type) {
            case PgProtocol.DATA_ROW -> keep(message);
            case PgProtocol.COMMAND_COMPLETE -> {
                ending = copyOf(message);
                completion = readsCompletion ? ResultExchange.completion(message) : completion;
            }
            case PgProtocol.EMPTY_QUERY, PgProtocol.PORTAL_SUSPENDED -> ending = copyOf(message);
            case PgProtocol.ERROR -> {
                ending = copyOf(message);
                error = ServerErrors.read(message);
            }
            case PgProtocol.COPY_IN -> leg.failCopy("the relay has no data for this statement");
            default -> {}
        }
    }

    @Override
    public void onEnd(@Nullable RelayError lost) {
        future().complete(outcome(lost));
    }

    Outcome outcome(@Nullable RelayError lost) {
        return lost == null
                ? new Outcome(completion, error, rows, leg.transactionStatus(), ending)
                : Outcome.failure(lost, leg.transactionStatus());
    }

    private void keep(ByteBuf message) {
        PgReader reader = new PgReader(message);
        byte[][] values = new byte[reader.int16()][];
        for (int column = 0; column < values.length; column++) {
            int length = reader.int32();
            if (length >= 0) {
                values[column] = ByteBufUtil.getBytes(message, reader.position(), length);
                reader.skip(length);
            }
        }
        rows = rows.isEmpty() ? new ArrayList<>() : rows;
        rows.add(new ArrayRow(values));
    }
}
