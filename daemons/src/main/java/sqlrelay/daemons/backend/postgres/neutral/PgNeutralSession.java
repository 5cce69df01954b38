package sqlrelay.daemons.backend.postgres.neutral;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ConnectString;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.backend.LinkConversation;
import sqlrelay.daemons.backend.LinkSession;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.database.PostgresListings;
import sqlrelay.daemons.pgwire.PgLink;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgType;
import sqlrelay.daemons.session.Batch;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Listing;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.session.TransactionStatus;

/** The neutral session as a small PostgreSQL client. */
public final class PgNeutralSession extends LinkSession {
    private final ConnectString keys;
    private final boolean sendsBatches;
    private final Conversation conversation;
    private final GeneratedKeys generatedKeys;

    public PgNeutralSession(PgLink.Source source, Client client, ConnectString keys) {
        this.keys = keys;
        sendsBatches = source.takesBatches();
        conversation = new Conversation(source, client, new CatalogNames(keys));
        generatedKeys = new GeneratedKeys(this, conversation);
    }

    @Override
    public void execute(Request request, ResultSink sink) {
        if (Outputs.areIn(request)) {
            generatedKeys.forget();
            Outputs.run(conversation, request, sink);
        } else if (request.wantsGeneratedKeys()) {
            generatedKeys.run(request, sink);
        } else {
            generatedKeys.forget();
            ResultExchange.run(conversation, request, sink);
        }
    }

    @Override
    public void executeBatch(Batch batch) {
        if (!sendsBatches || !BatchExchange.start(conversation, generatedKeys, batch)) {
            execute(batch.current(), batch);
        }
    }

    /** Takes over a Query, or extended messages up to a Sync, that ask for results in text. */
    public void execute(ByteBuf request, boolean isExtended, ResultSink sink) {
        generatedKeys.forget();
        conversation.start(request, new ResultExchange(conversation, sink, isExtended));
    }

    @Override
    protected LinkConversation conversation() {
        return conversation;
    }

    @Override
    public CompletableFuture<Description> describe(String sql, List<ValueType> parameterTypes) {
        try {
            Requests.check(sql, parameterTypes.size());
        } catch (RelayError refused) {
            return conversation.failLater(refused);
        }
        Describing describing = new Describing();
        conversation.start(Requests.describe(sql, parameterTypes), describing);
        return describing.result;
    }

    @Override
    public void list(Listing listing, ResultSink sink) {
        execute(PostgresListings.request(listing), sink);
    }

    @Override
    protected CompletableFuture<BulkLoad> startLoad(String target, List<Column> columns) {
        return CopyLoad.start(conversation, target, columns);
    }

    @Override
    public CompletableFuture<Void> begin() {
        return run("BEGIN");
    }

    @Override
    public TransactionStatus transactionStatus() {
        return conversation.status();
    }

    @Override
    public @Nullable LexicalRules rules() {
        return conversation.rulesOfLink();
    }

    @Override
    public CompletableFuture<String> get(SessionProperty property) {
        String sql =
                switch (property) {
                    case CATALOG -> "SELECT pg_catalog.current_database()";
                    case SCHEMA -> "SELECT pg_catalog.current_schema()";
                    case ISOLATION -> "SHOW transaction_isolation";
                    case USER -> "SELECT current_user";
                    case DATABASE_VERSION -> "SHOW server_version";
                    case LAST_INSERT_ID -> Database.POSTGRESQL.lastInsertIdSql(keys);
                };
        return ask(sql);
    }

    @Override
    public CompletableFuture<Void> set(SessionProperty property, String value) {
        return switch (property) {
            case CATALOG -> get(property).thenAccept(current -> requireSameDatabase(current, value));
            case SCHEMA -> run("SET search_path TO " + Requests.quoted(value));
            case ISOLATION ->
                ISOLATION_LEVELS.contains(value)
                        ? run("SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL " + value)
                        : conversation.failLater(new RelayError(
                                ErrorKind.INVALID_INPUT,
                                "PostgreSQL has no isolation level \"" + value + "\"",
                                "",
                                "Use read committed, repeatable read or serializable."));
            case USER, DATABASE_VERSION, LAST_INSERT_ID ->
                conversation.failLater(new RelayError(ErrorKind.UNSUPPORTED, property + " can't be set"));
        };
    }

    private static void requireSameDatabase(String current, String wanted) {
        if (!current.equals(wanted)) {
            throw new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "a PostgreSQL connection to \"%s\" can't switch to database \"%s\"".formatted(current, wanted),
                    "",
                    "Connect to an instance for that database.");
        }
    }

    private static final class Describing implements Exchange {
        private final CompletableFuture<Description> result = new CompletableFuture<>();
        private List<ValueType> parameters = List.of();
        private List<Column> columns = List.of();

        @Override
        public void onColumns(List<Column> described) {
            columns = described;
        }

        @Override
        public boolean onMessage(byte type, ByteBuf message) {
            if (type == PgProtocol.PARAMETER_DESCRIPTION) {
                parameters = new PgReader(message)
                        .types().stream().map(PgType::valueTypeOf).toList();
            }
            return true;
        }

        @Override
        public void onEnd(@Nullable RelayError failure) {
            if (failure == null) {
                result.complete(new Description(parameters, columns));
            } else {
                result.completeExceptionally(failure);
            }
        }
    }
}
