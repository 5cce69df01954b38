package sqlrelay.daemons.backend.postgres.session;

import io.netty.buffer.ByteBuf;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.Signature;
import sqlrelay.daemons.backend.postgres.monitor.PgMonitor;
import sqlrelay.daemons.backend.postgres.state.ClientStatement;
import sqlrelay.daemons.backend.postgres.state.ClientStatements;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;

/** Answers the messages that need no server, for a client that is outside a transaction and holds no connection. */
final class Unattached {
    /** No keyword has a digit. */
    private static final Pattern DEALLOCATE = Pattern.compile("DEALLOCATE ([a-z_][a-z_0-9]*[0-9][a-f]*)");

    private static final int LONGEST_DEALLOCATE = 80;

    private final SessionState session;
    private final PgFramer input;
    private boolean skippingToSync;

    Unattached(SessionState session) {
        this.session = session;
        this.input = session.input();
    }

    /** Deals with the next message, or returns false if it needs a server. */
    boolean answer() {
        byte type = input.type();
        if (type == PgProtocol.SYNC) {
            skippingToSync = false;
            session.sendReady(PgProtocol.IDLE, session.reported());
        } else if (type == PgProtocol.CLOSE && !skippingToSync) {
            PgReader reader = new PgReader(input.bytes());
            if (reader.int8() == PgProtocol.STATEMENT) {
                session.statements().remove(ClientStatements.significant(reader.string()));
            }
            PgWriter.empty(session.output().out(), PgProtocol.CLOSE_COMPLETE);
        } else if (!skippingToSync && !isIgnored(type) && !(type == PgProtocol.QUERY && deallocate())) {
            return false;
        }
        input.beginPieces(input.size());
        return true;
    }

    /** Fails the next message, as the server would have. */
    void refuse(RelayError reason) {
        session.sendError(reason);
        if (input.type() == PgProtocol.QUERY || input.type() == PgProtocol.FUNCTION_CALL) {
            input.beginPieces(input.size());
            session.sendReady(PgProtocol.IDLE, session.reported());
        } else {
            skippingToSync = true;
        }
    }

    /**
     * Answers a Parse that only a Sync follows, if the server has accepted the same since the catalog last changed. This
     * is for when the pool is full: a driver that prepares synchronously, on the thread that also drives the transactions
     * which fill the pool, would otherwise wait for itself.
     */
    boolean answerKnownParse(PgMonitor monitor) {
        ByteBuf bytes = input.bytes();
        if (input.type() != PgProtocol.PARSE
                || bytes.readableBytes() <= input.size()
                || bytes.getByte(bytes.readerIndex() + input.size()) != PgProtocol.SYNC) {
            return false;
        }
        ClientStatement statement = ClientStatement.ofParse(new PgReader(bytes));
        Signature signature = monitor.statements().find(statement.parseKey(session, monitor));
        if (signature == null
                || statement.name().isEmpty()
                || session.statements().find(statement.name()) != null) {
            return false;
        }
        session.statements().requireRoom();
        statement.setSignature(signature);
        statement.setState(ClientStatement.State.READY);
        session.statements().add(statement);
        PgWriter.empty(session.output().out(), PgProtocol.PARSE_COMPLETE);
        input.skip();
        return true;
    }

    /** PDO and psycopg end their statements this way. Any other spelling is left to the server. */
    private boolean deallocate() {
        int text = input.bytes().readerIndex() + PgProtocol.HEADER;
        if (input.size() > LONGEST_DEALLOCATE
                || input.size() == PgProtocol.HEADER
                || input.bytes().getByte(text) != 'D') {
            return false;
        }
        Matcher command = DEALLOCATE.matcher(
                ClientStatement.ofQuery(new PgReader(input.bytes())).sql());
        if (!command.matches() || session.statements().remove(command.group(1)) == null) {
            return false;
        }
        session.statements().remove("");
        PgWriter.text(session.output().out(), PgProtocol.COMMAND_COMPLETE, "DEALLOCATE");
        session.sendReady(PgProtocol.IDLE, session.reported());
        return true;
    }

    private static boolean isIgnored(byte type) {
        return type == PgProtocol.FLUSH
                || type == PgProtocol.COPY_DATA
                || type == PgProtocol.COPY_DONE
                || type == PgProtocol.COPY_FAIL;
    }
}
