package sqlrelay.daemons.commit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.classify.Queries;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.Session;

/**
 * The relay's own queries, on a session that belongs to no client. It opens when first used, and again after it has been
 * lost. Any thread may call it, one query at a time.
 */
public final class SessionQueries implements Queries {

    private final Function<Client, Session> opener;
    private final Client client;
    private @Nullable Session session;

    /** The opener may be {@code destination::openSession}. */
    public SessionQueries(Function<Client, Session> opener, EventLoop loop) {
        this.opener = opener;
        this.client = new Client(Client.Identity.RELAY, loop, Client.Control.NONE);
    }

    @Override
    public CompletableFuture<List<String[]>> run(String sql) {
        return CompletableFuture.supplyAsync(
                        () -> {
                            Rows rows = new Rows();
                            session().execute(Request.of(Utf8View.toText(sql)), rows);
                            return rows.all;
                        },
                        client.loop())
                .thenCompose(rows -> rows);
    }

    /** Only on the event loop. */
    public Session session() {
        if (session == null) {
            session = opener.apply(client);
        }
        return session;
    }

    public void close() {
        client.loop().execute(this::drop);
    }

    private void drop() {
        if (session != null) {
            session.close();
            session = null;
        }
    }

    private final class Rows implements ResultSink {
        private final CompletableFuture<List<String[]>> all = new CompletableFuture<>();
        private final List<String[]> rows = new ArrayList<>();

        @Override
        public boolean reliesOnColumnTypes() {
            return false;
        }

        @Override
        public void onColumns(List<Column> columns) {}

        @Override
        public boolean onRow(Row row) {
            rows.add(rawTexts(row));
            return true;
        }

        @Override
        public void onComplete(Completion completion) {}

        @Override
        public void onEnd(@Nullable RelayError failure) {
            if (failure == null) {
                all.complete(rows);
                return;
            }
            if (failure.kind() != ErrorKind.DATABASE) {
                drop();
            }
            all.completeExceptionally(failure);
        }
    }

    /** A row as {@link Queries} gives it. */
    public static String[] rawTexts(Row row) {
        String[] values = new String[row.size()];
        for (int column = 0; column < values.length; column++) {
            byte[] bytes = row.bytes(column);
            values[column] = bytes == null ? null : new String(bytes, ISO_8859_1);
        }
        return values;
    }
}
