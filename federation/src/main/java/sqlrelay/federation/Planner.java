package sqlrelay.federation;

import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;

/** Answers one instance's queries that span servers. Any thread may call it. */
public final class Planner implements AutoCloseable {
    /** Starts one SELECT, WITH, VALUES or TABLE, or the EXPLAIN of one, with {@code $1} for placeholders. */
    public Running execute(Request request, Shards shards, ResultSink sink) {
        throw new RelayError(ErrorKind.UNSUPPORTED, "queries that span servers are not supported");
    }

    /** Forgets the tables and plans that it knows, as after DDL. */
    public void invalidate() {}

    @Override
    public void close() {}
}
