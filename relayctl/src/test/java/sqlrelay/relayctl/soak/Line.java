package sqlrelay.relayctl.soak;

import java.sql.SQLException;
import java.util.List;

/** One client's connection to the relay. */
interface Line extends AutoCloseable {
    record Call(Query query, List<Long> values) {
        static Call of(Query query, Long... values) {
            return new Call(query, List.of(values));
        }
    }

    /** The numbers in a query's rows, one row after another. */
    List<Long> read(Call call) throws SQLException;

    /** Runs one write in autocommit mode, or several as a transaction. */
    void write(List<Call> calls) throws SQLException;

    /** Whether the last write, which failed, may have taken effect for all that the client was told. */
    boolean isInDoubt();

    /** Runs the writes, and rolls them back. */
    void rehearse(List<Call> calls) throws SQLException;

    /** Returns what the marker must read from now on. */
    long setMarker(long value) throws SQLException;

    /** Makes a temporary table, which fails if another client's is still there. */
    void pin() throws SQLException;

    /** The protocol's own cancel of whatever is running. Another thread calls it. */
    void cancel() throws SQLException;

    /** After a failure, ends any transaction, and says whether the session goes on. */
    boolean recover();

    @Override
    void close();
}
