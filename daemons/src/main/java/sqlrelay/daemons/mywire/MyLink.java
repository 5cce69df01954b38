package sqlrelay.daemons.mywire;

import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_CONNECT_WITH_DB;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_FOUND_ROWS;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_IGNORE_SPACE;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_INTERACTIVE;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_LOCAL_FILES;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_LONG_FLAG;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_LONG_PASSWORD;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_MULTI_RESULTS;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_MULTI_STATEMENTS;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_PLUGIN_AUTH;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_PROTOCOL_41;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_PS_MULTI_RESULTS;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_SECURE_CONNECTION;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_TRANSACTIONS;

import io.netty.buffer.ByteBuf;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.session.Client;
import sqlrelay.daemons.session.Link;

/**
 * A link that speaks the command phase of MySQL's protocol, sequence numbers included.
 *
 * <p>All its connections use one form of the protocol, which every client knows, so that answers pass unchanged: results
 * have both EOF packets, and there is no session tracking, compression, query attribute or MariaDB extension but bulk execution. What else
 * may differ between clients is bridged:
 *
 * <ul>
 *   <li>FOUND_ROWS can't be changed after login, so such clients have server connections of their own kind.
 *   <li>MULTI_STATEMENTS, PS_MULTI_RESULTS and IGNORE_SPACE follow the client like settings.
 *   <li>A server's request for a file reaches only a client that has LOCAL_FILES and has just sent LOAD DATA LOCAL.
 * </ul>
 */
public interface MyLink extends Link {
    /** All that a front end may offer, beside what concerns only its own login. */
    int CAPABILITIES = CLIENT_LONG_PASSWORD
            | CLIENT_FOUND_ROWS
            | CLIENT_LONG_FLAG
            | CLIENT_CONNECT_WITH_DB
            | CLIENT_LOCAL_FILES
            | CLIENT_IGNORE_SPACE
            | CLIENT_PROTOCOL_41
            | CLIENT_INTERACTIVE
            | CLIENT_TRANSACTIONS
            | CLIENT_SECURE_CONNECTION
            | CLIENT_MULTI_STATEMENTS
            | CLIENT_MULTI_RESULTS
            | CLIENT_PS_MULTI_RESULTS
            | CLIENT_PLUGIN_AUTH;

    /**
     * What a client said at login.
     *
     * @param collation its number, or 0 for utf8mb4 with the server's default collation
     * @param database raw text in the collation's character set, or empty for the connect string's
     * @param alias the instance's id as raw text, if the client gave that for the connect string's database; or empty
     * @param connectionId what the client was told in the greeting
     */
    record Startup(int capabilities, int collation, String database, String alias, long connectionId) {
        public boolean has(int capability) {
            return (capabilities & capability) != 0;
        }
    }

    /** How a server greets. The version is as it sent it, so MariaDB's may begin with "5.5.5-". */
    record Greeting(String version, int collation, int status) {}

    /**
     * Offers to rewrite each statement's raw text. A link that learns of a new sql_mode only after it has answered the
     * SET must accept, since only it knows when {@link #reading} holds for the next statement.
     */
    default boolean translateWith(UnaryOperator<String> translation) {
        return false;
    }

    /** Has a say on each command when its turn has come, after any translation. */
    interface Screen {
        /**
         * Gives the error that is to be the command's answer, or null to let it run.
         *
         * @param text raw: the SQL, for COM_STMT_EXECUTE the statement's, and for COM_INIT_DB the name; or else empty.
         *     A bulk execution comes as one COM_STMT_EXECUTE
         */
        @Nullable
        RelayError check(int command, String text, Reading reading);
    }

    default void screenWith(Screen screen) {
        throw new UnsupportedOperationException("this link takes no screen");
    }

    @Override
    default Reading reading() {
        return new Reading(LexicalRules.MYSQL, "");
    }

    /**
     * Inside a transaction: whether the link takes COM_STMT_BULK_EXECUTE, and knows that an insert into a table of this
     * bare name, in raw text, sets off no trigger and draws on no sequence.
     */
    default boolean insertsPlainlyInBulk(String table) {
        return false;
    }

    /** Null if the link can be asked for it, and given it, only in SQL. */
    default @Nullable InsertId insertId() {
        return null;
    }

    /**
     * Puts away the conditions and the row count of the statement that has just ended, where the link can. Once the result
     * is run, SHOW WARNINGS and ROW_COUNT() give them again, whatever came between.
     */
    default Runnable setDiagnosticsAside() {
        return () -> {};
    }

    /** The client's side of a link. */
    interface Peer extends Link.Peer {
        /** The session has started. The peer ends the login with an OK packet that has these status flags. */
        void onStarted(int status);

        /**
         * The client has sent COM_CHANGE_USER, and all before it is answered. The link has closed itself; the peer
         * checks the login and opens another.
         *
         * @param unread the client's stream from that packet's header on, which the peer takes over
         */
        void onChangeUser(ByteBuf unread);

        /**
         * The client has sent KILL or COM_PROCESS_KILL, which never reaches the server. The link writes the answer.
         *
         * @param connectionId as in some client's {@link Startup}
         * @return why it is refused, or null if it is under way
         */
        @Nullable
        RelayError kill(long connectionId, boolean queryOnly);
    }

    /** A back end that speaks MySQL's protocol itself, so that its rows can pass through undecoded. */
    interface Source {
        /** The latest from any of its servers, or null if none has answered yet. */
        @Nullable
        Greeting greeting();

        /** Whether its links take COM_STMT_BULK_EXECUTE. */
        default boolean takesBulk() {
            return false;
        }

        /** Opens a link, which calls the peer only after this has returned. */
        MyLink link(Client client, Startup startup, Peer peer);
    }
}
