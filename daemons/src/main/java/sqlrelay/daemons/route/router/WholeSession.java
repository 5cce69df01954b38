package sqlrelay.daemons.route.router;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.route.Whole;
import sqlrelay.daemons.session.Batch;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.session.TransactionStatus;

/** A router's session that tells of the whole database, where it would tell of its home member's. */
record WholeSession(Whole whole, Session session) implements Session {
    @Override
    public void list(Listing listing, ResultSink sink) {
        WholeListing taker = new WholeListing(whole, listing, sink);
        session.list(taker.forMember(), taker);
    }

    @Override
    public @Nullable LexicalRules rules() {
        return session.rules();
    }

    @Override
    public CompletableFuture<String> get(SessionProperty property) {
        return session.get(property).thenApply(own(property)::orElse);
    }

    @Override
    public CompletableFuture<Void> set(SessionProperty property, String value) {
        return own(property).equals(Optional.of(value))
                ? session.get(property).thenAccept(unchanged -> {})
                : session.set(property, value);
    }

    @Override
    public void execute(Request request, ResultSink sink) {
        session.execute(request, sink);
    }

    @Override
    public void executeBatch(Batch batch) {
        session.executeBatch(batch);
    }

    @Override
    public CompletableFuture<Boolean> renew(boolean seemsClean) {
        return session.renew(seemsClean);
    }

    @Override
    public void resume() {
        session.resume();
    }

    @Override
    public CompletableFuture<Description> describe(String sql, List<ValueType> parameterTypes) {
        return session.describe(sql, parameterTypes);
    }

    @Override
    public CompletableFuture<BulkLoad> load(String quotedTable, List<String> quotedColumns) {
        return session.load(quotedTable, quotedColumns);
    }

    @Override
    public CompletableFuture<Void> begin() {
        return session.begin();
    }

    @Override
    public CompletableFuture<Void> commit() {
        return session.commit();
    }

    @Override
    public CompletableFuture<Void> rollback() {
        return session.rollback();
    }

    @Override
    public TransactionStatus transactionStatus() {
        return session.transactionStatus();
    }

    @Override
    public void cancel() {
        session.cancel();
    }

    @Override
    public void close() {
        session.close();
    }

    private Optional<String> own(SessionProperty property) {
        if (property == SessionProperty.CATALOG) {
            return Optional.of(whole.name());
        }
        return property == SessionProperty.SCHEMA && !whole.hasCurrentSchema() ? Optional.of("") : Optional.empty();
    }
}
