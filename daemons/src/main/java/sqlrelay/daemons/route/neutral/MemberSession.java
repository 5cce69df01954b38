package sqlrelay.daemons.route.neutral;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.session.TransactionStatus;

/** A leg's session as a policy sees it: each operation waits until the leg is ready. */
record MemberSession(NeutralLeg leg) implements Session {
    @Override
    public void execute(Request request, ResultSink sink) {
        stream((session, rows) -> session.execute(request, rows), sink, false);
    }

    @Override
    public void resume() {
        leg.resume();
    }

    @Override
    public CompletableFuture<Description> describe(String sql, List<ValueType> parameterTypes) {
        return leg.call(false, session -> session.describe(sql, parameterTypes));
    }

    /** It may be the client's own question, and then the client paces the answer. */
    @Override
    public void list(Listing listing, ResultSink sink) {
        stream((session, rows) -> session.list(listing, rows), sink, true);
    }

    @Override
    public CompletableFuture<BulkLoad> load(String quotedTable, List<String> quotedColumns) {
        return leg.call(false, session -> session.load(quotedTable, quotedColumns));
    }

    @Override
    public CompletableFuture<Void> begin() {
        return leg.call(false, Session::begin);
    }

    @Override
    public CompletableFuture<Void> commit() {
        return leg.call(false, Session::commit);
    }

    @Override
    public CompletableFuture<Void> rollback() {
        return leg.call(false, Session::rollback);
    }

    @Override
    public TransactionStatus transactionStatus() {
        return leg.transactionStatus();
    }

    @Override
    public CompletableFuture<String> get(SessionProperty property) {
        return leg.call(false, session -> session.get(property));
    }

    @Override
    public CompletableFuture<Void> set(SessionProperty property, String value) {
        return leg.call(false, session -> session.set(property, value));
    }

    @Override
    public void cancel() {
        leg.cancel();
    }

    @Override
    public void close() {
        leg.close();
    }

    private void stream(BiConsumer<Session, ResultSink> work, ResultSink sink, boolean mayBeShown) {
        leg.isShowing = mayBeShown;
        leg.stream(false, work, Collector.into(sink)).thenAccept(outcome -> sink.onEnd(outcome.error()));
    }
}
