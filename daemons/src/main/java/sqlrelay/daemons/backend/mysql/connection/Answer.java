package sqlrelay.daemons.backend.mysql.connection;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.mywire.MyColumn;
import sqlrelay.daemons.mywire.MyFramer;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.sharing.QueryResult;

/** Collects the answer to a command of the relay's own. */
public final class Answer implements Reply, QueryResult {
    private final Consumer<Answer> done;
    private final List<MyColumn> columns = new ArrayList<>();
    private final List<String[]> rows = new ArrayList<>();
    private final MyFramer unread = new MyFramer();
    private @Nullable RelayError error;

    Answer(Consumer<Answer> done) {
        this.done = done;
    }

    /** Those of its last result. */
    public List<MyColumn> columns() {
        return columns;
    }

    @Override
    public List<String[]> rows() {
        return rows;
    }

    @Override
    public @Nullable RelayError error() {
        return error;
    }

    @Override
    public void onBytes(Part part, ByteBuf bytes, int start, int length) {
        switch (part) {
            case HEAD -> columns.clear();
            case COLUMN -> columns.add(MyColumn.read(new MyReader(bytes, start, length).skip(MyProtocol.HEADER)));
            case ROWS -> readRows(bytes.copy(start, length));
            case REQUEST -> throw MyReader.malformed(); // The relay sends no file, whoever asks.
            case STATUS -> {}
        }
    }

    @Override
    public void onError(RelayError failure) {
        error = failure;
    }

    @Override
    public void onDone() {
        done.accept(this);
    }

    private void readRows(ByteBuf more) {
        unread.add(more);
        while (unread.hasPayload()) {
            MyReader values = new MyReader(unread.payload());
            @Nullable String[] row = new String[columns.size()];
            for (int index = 0; index < row.length; index++) {
                row[index] = values.stringOrNull();
            }
            rows.add(row);
            unread.skipPayload();
        }
        unread.trim();
    }
}
