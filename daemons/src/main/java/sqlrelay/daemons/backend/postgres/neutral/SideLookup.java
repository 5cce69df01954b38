package sqlrelay.daemons.backend.postgres.neutral;

import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Row;

/** Asks the catalog on another connection, for a result that is too large to wait until its own is free. */
final class SideLookup implements Exchange, Client.Control {
    /** Every connection may be held by a result like this one, so the wait must end. */
    private static final long PATIENCE_MILLIS = 1000;

    private final CatalogNames names;
    private final Conversation conversation;
    private final Runnable then;
    private final Future<?> deadline;

    /** Runs {@code then} once the names have been learnt, or can't be. */
    SideLookup(PgLink.Source source, Client asker, CatalogNames names, Runnable then) {
        this.names = names;
        this.then = then;
        conversation = new Conversation(source, new Client(asker.identity(), asker.loop(), this), names);
        deadline = asker.loop().schedule(this::cancel, PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    }

    void start() {
        conversation.start(Requests.query(names.question()), this);
    }

    @Override
    public boolean onRow(Row row) {
        names.learn(row);
        return true;
    }

    @Override
    public void onEnd(@Nullable RelayError failure) {
        cancel();
    }

    @Override
    public void cancel() {
        deadline.cancel(false);
        conversation.close();
        then.run();
    }

    @Override
    public void disconnect(RelayError reason) {
        cancel();
    }
}
