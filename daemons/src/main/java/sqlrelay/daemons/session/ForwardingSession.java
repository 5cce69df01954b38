package sqlrelay.daemons.session;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;

/** Passes calls on to another session, except for those that run a client's statements, which a subclass must see. */
public abstract class ForwardingSession implements Session {
    protected abstract Session next();

    @Override
    public void resume() {
        next().resume();
    }

    @Override
    public CompletableFuture<Description> describe(String sql, List<ValueType> parameterTypes) {
        return next().describe(sql, parameterTypes);
    }

    @Override
    public void list(Listing listing, ResultSink sink) {
        next().list(listing, sink);
    }

    @Override
    public CompletableFuture<Void> begin() {
        return next().begin();
    }

    @Override
    public CompletableFuture<Void> commit() {
        return next().commit();
    }

    @Override
    public CompletableFuture<Void> rollback() {
        return next().rollback();
    }

    @Override
    public TransactionStatus transactionStatus() {
        return next().transactionStatus();
    }

    @Override
    public @Nullable LexicalRules rules() {
        return next().rules();
    }

    @Override
    public CompletableFuture<String> get(SessionProperty property) {
        return next().get(property);
    }

    @Override
    public CompletableFuture<Void> set(SessionProperty property, String value) {
        return next().set(property, value);
    }

    @Override
    public CompletableFuture<Boolean> renew(boolean seemsClean) {
        return next().renew(seemsClean);
    }

    @Override
    public void cancel() {
        next().cancel();
    }
}
