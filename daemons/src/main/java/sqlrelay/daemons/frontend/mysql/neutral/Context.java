package sqlrelay.daemons.frontend.mysql.neutral;

import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_AUTOCOMMIT;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_IN_TRANS;

import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.InstanceConfig;
import sqlrelay.core.Column;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.Databases;
import sqlrelay.daemons.frontend.Turns;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.session.Client;

/** What the parts of one client's conversation share. */
final class Context {
    final NeutralSource source;
    final Client client;
    final MyLink.Startup startup;
    final MyLink.Peer peer;
    final Database database;
    final Turns turns;
    final Replies replies;
    final Diagnostics diagnostics = new Diagnostics();
    final Transactions transactions;
    Variables variables;
    String databaseName;
    long lastInsertId;
    private @Nullable RowWriter lastWriter;

    Context(NeutralSource source, Client client, MyLink.Startup startup, MyLink.Peer peer) {
        InstanceConfig config = source.instance().config();
        this.source = source;
        this.client = client;
        this.startup = startup;
        this.peer = peer;
        this.database = Databases.of(config);
        this.variables = new Variables(config, Encoding.ofCollation(startup.collation()));
        this.databaseName = startup.database().isEmpty() ? config.id() : Utf8View.toText(startup.database());
        this.turns = new Turns(() -> source.openSession(client), client.loop(), database.rules(), diagnostics::add);
        this.transactions = new Transactions(turns);
        this.replies = new Replies(peer, this::status, diagnostics);
    }

    /** Becomes what it was at login. */
    void reset() {
        turns.renew();
        transactions.reset();
        diagnostics.clear();
        variables = new Variables(source.instance().config(), Encoding.ofCollation(startup.collation()));
        lastInsertId = 0;
        client.setLastIdOnMysql(false);
    }

    int status() {
        return Quoting.status(database)
                | (transactions.autocommit() ? SERVER_STATUS_AUTOCOMMIT : 0)
                | (turns.isInTransaction() ? SERVER_STATUS_IN_TRANS : 0);
    }

    RowWriter writerOf(List<Column> columns, boolean isBinary) {
        if (lastWriter == null || !lastWriter.isFor(variables.results(), databaseName, columns, isBinary)) {
            lastWriter = new RowWriter(variables.results(), databaseName, columns, isBinary);
        }
        return lastWriter;
    }

    /** Answers a statement that gave no rows. */
    void acknowledge(long affectedRows, long insertId, int flags) {
        lastInsertId = insertId == 0 ? lastInsertId : insertId;
        replies.ok(affectedRows, insertId, flags);
    }

    /** A listener serves one database, so this changes only what it is called. */
    void use(String name) {
        if (!name.equals(databaseName)) {
            source.instance().requireServed(name);
            databaseName = name;
        }
    }
}
