package sqlrelay.daemons.sharing.batch;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.cache.Fill;
import sqlrelay.daemons.cache.Plan;
import sqlrelay.daemons.cache.ResultCache;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.pool.Server;
import sqlrelay.daemons.sharing.ClientOutput;
import sqlrelay.daemons.sharing.NativeConnection;
import sqlrelay.daemons.sharing.Profile;
import sqlrelay.daemons.sharing.watch.CatalogWatch;

/** One read's dealings with the result cache, which keeps the very bytes that its client was sent. */
final class CachedRead<C extends NativeConnection> {
    private record Key(Server server, @Nullable Credentials login, Profile settings, String request) {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Answer(byte[] bytes, long rows) {}

    private final ResultCache cache;
    private final Plan plan;
    private final BatchedRead<C> read;
    private final Batcher<C, ?> batcher;
    private final ClientOutput output;
    private final Key key;
    private @Nullable Fill fill;
    private @Nullable ByteBuf recorded;

    CachedRead(ResultCache cache, Plan plan, BatchedRead<C> read, Batcher<C, ?> batcher) {
        this.cache = cache;
        this.plan = plan;
        this.read = read;
        this.batcher = batcher;
        this.output = read.session.output();
        this.key = new Key(
                batcher.server(), read.session.login(), read.session.profile().unlabelled(), read.request());
    }

    /** Has the read answered from the cache, after another's query if need be; or else sent to the server. */
    void begin() {
        batcher.loop().execute(() -> lookUp(true));
    }

    /** The read has been put on a lane, perhaps not for the first time. */
    void onSent() {
        if (fill != null) {
            recorded = Unpooled.buffer(0);
            output.tap(this::record);
        }
    }

    /** Call this with the whole answer in the client's output, and before the request is concluded. */
    void onAnswered() {
        output.tapPending();
        long rows = read.session.hasFailed() ? -1 : read.rowsToReplay();
        if (fill != null && recorded != null && rows >= 0) {
            byte[] bytes = ByteBufUtil.getBytes(recorded);
            fill.store(new Answer(bytes, rows), bytes.length + key.request().length());
        }
    }

    void end() {
        output.tap(null);
        recorded = null;
        if (fill != null) {
            fill.abandon();
            fill = null;
        }
    }

    private void lookUp(boolean mayWait) {
        if (read.isEnded()) {
            return;
        }
        if (cache.find(key) instanceof Answer answer) {
            read.answer(() -> {
                output.append(Unpooled.wrappedBuffer(answer.bytes()));
                read.concludeReplay(answer.rows());
            });
            return;
        }
        if (read.mayDependOnTheClock(key.request())) {
            batcher.route(read);
            return;
        }
        Runnable waiter = mayWait ? () -> batcher.loop().execute(() -> lookUp(false)) : null;
        fill = cache.fill(
                key, plan, premise(cache, batcher.server(), batcher.monitor().catalog(), read.epoch), waiter);
        if (fill != null) {
            batcher.route(read);
        }
    }

    /** Static, because an entry keeps it, and must not keep a session. */
    private static BooleanSupplier premise(ResultCache cache, Server server, CatalogWatch<?> catalog, long epoch) {
        return () -> catalog.knowledge().epoch() == epoch && cache.trusts(server);
    }

    private void record(ByteBuf sent) {
        if (fill == null || recorded == null) {
            return;
        }
        if (!output.isWritable()) {
            fill.dismissWaiters();
        }
        if (fill.admits(recorded.readableBytes() + (long) sent.readableBytes())) {
            recorded.writeBytes(sent, sent.readerIndex(), sent.readableBytes());
        } else {
            end();
        }
    }
}
