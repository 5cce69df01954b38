package sqlrelay.daemons.frontend.sqlrclient;

import java.util.concurrent.CompletableFuture;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.session.SessionProperty;

/** Hands each request of a live session to whatever answers it. */
final class Commands {
    private final Profile profile;
    private final Replies replies;
    private final Transactions transactions;
    private final Cursors cursors;
    private final Loads loads;
    private final Queries queries;
    private final Inquiries inquiries;
    private final Isolation isolation;

    Commands(
            SessionAccess access,
            Profile profile,
            Replies replies,
            Transactions transactions,
            Cursors cursors,
            Loads loads) {
        this.profile = profile;
        this.replies = replies;
        this.transactions = transactions;
        this.cursors = cursors;
        this.loads = loads;
        queries = new Queries(access, profile, replies, transactions, cursors);
        inquiries = new Inquiries(access, profile);
        isolation = new Isolation(access, profile.database());
    }

    /** Completes when the reply has been written, or fails with the error to send instead. */
    CompletableFuture<Void> answer(Message message, boolean lastFailed) {
        Database database = profile.database();
        return switch (message.command()) {
            case NEW_QUERY, REEXECUTE -> queries.run((Message.Query) message, lastFailed);
            case FETCH -> queries.fetch((Message.Fetch) message);
            case RESUME_RESULT, FETCH_BIND_CURSOR -> queries.reopen((Message.Open) message);
            case NEXT_RESULT ->
                message instanceof Message.Open window ? queries.reopen(window) : queries.nextResult(number(message));
            case ABORT -> now(() -> cursors.free(number(message)));
            case SUSPEND_RESULT -> now(() -> queries.suspend(number(message)));
            case DESCRIBE -> queries.describe((Message.Describe) message);
            case LIST -> queries.list((Message.CatalogRequest) message);
            case LIST_CATALOGS,
                    LIST_DATABASES,
                    LIST_SCHEMAS,
                    LIST_TABLES,
                    LIST_TABLES_OLD,
                    LIST_TABLE_TYPES,
                    LIST_PROCEDURES,
                    LIST_LAST_INSERT_ID,
                    LIST_COLUMNS,
                    LIST_PRIMARY_KEYS,
                    LIST_INDEXES,
                    LIST_PROCEDURE_PARAMETERS,
                    LIST_TYPES -> queries.list((Message.ListRequest) message);
            case LOAD_BEGIN -> loads.begin((Message.LoadBegin) message);
            case LOAD_ROWS -> loads.add((Message.LoadRows) message);
            case LOAD_END -> loads.end(number(message) != 0);

            case BEGIN -> ok(transactions.begin());
            case COMMIT -> ok(transactions.end(true));
            case ROLLBACK -> ok(transactions.end(false));
            case SET_AUTOCOMMIT -> ok(transactions.setAutocommit(number(message) != 0));
            case GET_AUTOCOMMIT -> now(() -> replies.ok().writeBoolean(transactions.commitsAtOnce()));
            case IN_TRANSACTION -> now(() -> replies.ok().writeBoolean(!transactions.commitsAtOnce()));
            case SET_TX_MODEL -> ok(transactions.setModel(text(message)));
            case GET_TX_MODEL -> reply(Transactions.name(transactions.model()));
            case NATIVE_TX_MODEL -> reply(Transactions.name(profile.nativeModel()));
            case SET_ISOLATION -> ok(isolation.set(text(message), replies.dialect()));
            case GET_ISOLATION -> reply(isolation.current(number(message), replies.dialect()));
            case DEFAULT_ISOLATION -> reply(isolation.initial(number(message), replies.dialect()));

            case PING -> ok(inquiries.ping());
            case IDENTIFY -> reply(profile.identity());
            case SERVER_VERSION -> reply(Inquiries.serverVersion(replies.dialect()));
            case BIND_FORMAT -> reply(database.bindFormat());
            case NEXTVAL_FORMAT -> reply(database.nextvalFormat());
            case DB_VERSION -> reply(inquiries.databaseVersion(replies.dialect()));
            case DB_HOST_NAME -> reply(profile.host());
            case DB_IP_ADDRESS ->
                reply(inquiries.hostAddress(replies.socket().channel().eventLoop()));
            case DB_FEATURES -> now(() -> DatabaseFeatures.write(replies.ok(), profile));
            case DATABASE_IS_SCHEMA ->
                now(() -> replies.ok().writeShort(profile.databaseLevel() == profile.schemaLevel() ? 1 : 0));
            case CURRENT_USER -> reply(inquiries.get(SessionProperty.USER));
            case CURRENT_DATABASE -> reply(inquiries.get(profile.databaseLevel()));
            case CURRENT_CATALOG -> reply(inquiries.get(SessionProperty.CATALOG));
            case CURRENT_SCHEMA -> reply(inquiries.get(profile.schemaLevel()));
            case SELECT_DATABASE -> ok(inquiries.selectDatabase(text(message)));
            case SELECT_CATALOG -> ok(inquiries.select(SessionProperty.CATALOG, text(message)));
            case SELECT_SCHEMA -> ok(inquiries.select(profile.schemaLevel(), text(message)));
            case LAST_INSERT_ID ->
                inquiries.lastInsertId().thenAccept(id -> replies.ok().writeLong(id.longValue()));
            case QUERY_TREE -> now(() -> replies.ok().writeLong(0));
            case TRANSLATED_QUERY -> // Its length takes eight bytes.
                now(() -> Wire.s32(replies.ok().writeInt(0), cursors.translatedSql(number(message))));

            case AUTH, LOGIN, LOGIN_PROOF, CANCEL, SUSPEND_SESSION, END_SESSION, FINISH_SESSION ->
                throw new IllegalArgumentException(message.command() + " is the conversation's own");
        };
    }

    private static int number(Message message) {
        return ((Message.Simple) message).number();
    }

    private static String text(Message message) {
        return ((Message.Simple) message).text();
    }

    private static CompletableFuture<Void> now(Runnable step) {
        step.run();
        return SessionAccess.DONE;
    }

    private CompletableFuture<Void> ok(CompletableFuture<Void> work) {
        return work.thenRun(replies::ok);
    }

    private CompletableFuture<Void> reply(String text) {
        return now(() -> replies.ok(text));
    }

    private CompletableFuture<Void> reply(CompletableFuture<String> text) {
        return text.thenAccept(replies::ok);
    }
}
