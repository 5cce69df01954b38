package sqlrelay.daemons.backend.mysql.connection;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.mywire.MyLink.Greeting;
import sqlrelay.daemons.sharing.NativeConnection;

/** What a server would give a client that logged in to it now. */
public record ServerDefaults(
        Greeting greeting, boolean takesBulk, MyServer server, Map<Integer, Collation> collations, Globals globals) {
    private static final String COLLATIONS = "SELECT id, character_set_name, collation_name, is_default"
            + " FROM information_schema.collations WHERE id IS NOT NULL LIMIT 5000";

    public record Collation(int id, String charset, String name, boolean isDefault) {}

    /** The values that can change while the server runs. */
    public record Globals(String sqlMode, String autocommit, String collation) {
        public static final String QUERY =
                "SELECT @@GLOBAL.sql_mode, @@GLOBAL.autocommit, @@GLOBAL.collation_connection LIMIT 1";

        public static Globals of(String[] row) {
            return new Globals(row[0], row[1], row[2]);
        }
    }

    public ServerDefaults with(Globals current) {
        return new ServerDefaults(greeting, takesBulk, server, collations, current);
    }

    /** Reads them on a new connection that has no owner, which is closed if that fails. */
    public static CompletableFuture<ServerDefaults> read(MyConnection connection) {
        CompletableFuture<ServerDefaults> read = new CompletableFuture<>();
        Map<Integer, Collation> collations = new HashMap<>();
        connection.own(new NativeConnection.Owner() {
            @Override
            public void onProgress() {}

            @Override
            public void onLost(RelayError reason) {
                read.completeExceptionally(reason);
            }
        });
        connection.query(COLLATIONS, answer -> {
            for (String[] row : answer.rows()) {
                int id = Integer.parseInt(row[0]);
                collations.put(id, new Collation(id, row[1], row[2], "Yes".equals(row[3])));
            }
        });
        connection.query(Globals.QUERY, answer -> {
            connection.disown();
            RelayError error = answer.error();
            if (error == null) {
                Globals globals = Globals.of(answer.rows().get(0));
                read.complete(new ServerDefaults(
                        connection.greeting(), connection.takesBulk(), connection.server(), collations, globals));
            } else {
                connection.close();
                read.completeExceptionally(error);
            }
        });
        connection.flush();
        return read;
    }
}
