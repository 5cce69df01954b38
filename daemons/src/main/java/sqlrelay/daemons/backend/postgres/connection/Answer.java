package sqlrelay.daemons.backend.postgres.connection;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.sharing.QueryResult;

/** Gathers the answer to a query of the relay's own, and passes itself on at the ReadyForQuery. */
public final class Answer implements Reply, QueryResult {
    private final List<String[]> rows = new ArrayList<>();
    private final List<String> notices = new ArrayList<>();
    private final Consumer<Answer> whenReady;
    private @Nullable RelayError error;

    public Answer(Consumer<Answer> whenReady) {
        this.whenReady = whenReady;
    }

    @Override
    public List<String[]> rows() {
        return rows;
    }

    public List<String> notices() {
        return notices;
    }

    @Override
    public @Nullable RelayError error() {
        return error;
    }

    @Override
    public void onMessage(byte type, ByteBuf message) {
        switch (type) {
            case PgProtocol.DATA_ROW -> rows.add(valuesOf(message));
            case PgProtocol.NOTICE -> notices.add(PgErrors.read(message).getMessage());
            case PgProtocol.ERROR -> error = PgErrors.read(message);
            case PgProtocol.READY -> whenReady.accept(this);
            default -> {}
        }
    }

    static String[] valuesOf(ByteBuf dataRow) {
        PgReader reader = new PgReader(dataRow);
        String[] row = new String[reader.int16()];
        for (int column = 0; column < row.length; column++) {
            row[column] = reader.value();
        }
        return row;
    }
}
