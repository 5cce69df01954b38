package sqlrelay.daemons.route.postgres;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.route.Control;
import sqlrelay.daemons.route.Conversation;
import sqlrelay.daemons.route.RouteErrors;
import sqlrelay.daemons.route.Text;
import sqlrelay.daemons.session.TransactionStatus;

/** Makes turns of the client's messages, and answers those that need no member. A RelayError is the message's error. */
final class Requests {
    private final RoutedPgLink link;
    private final Conversation conversation;
    private final Names names;

    /** What is left of a Query. */
    private final Queue<Text> texts = new ArrayDeque<>(2);

    private String query = "";
    private int position;
    private int positionOffset;
    private @Nullable Remainder fetching;
    private int fetchLimit;

    Requests(RoutedPgLink link, Conversation conversation, Names names) {
        this.link = link;
        this.conversation = conversation;
        this.names = names;
    }

    /** Whether a message that has been taken still has work to do. */
    boolean hasMore() {
        return fetching != null || !texts.isEmpty();
    }

    /** False if it has to wait. */
    boolean advance() {
        if (fetching != null) {
            fetching = fetching.fetch(link.output, fetchLimit) ? null : fetching;
            return fetching == null;
        }
        Text text = texts.remove();
        PgTurn next = new PgTurn(link, conversation, new Prepared("", text, List.of()), null);
        next.owesDescription = true;
        if (text.offset() > 0) {
            String passed = Utf8View.toText(query.substring(positionOffset, text.offset()));
            position += passed.codePointCount(0, passed.length());
            positionOffset = text.offset();
            next.position = position;
        }
        query = texts.isEmpty() ? "" : query;
        conversation.start(next, !texts.isEmpty() || text.offset() > 0);
        return true;
    }

    void abandon() {
        texts.clear();
        query = "";
        fetching = null;
    }

    void onQuery(PgReader message) {
        query = message.string();
        message.expectEnd();
        position = 0;
        positionOffset = 0;
        names.close("");
        names.closePortal("");
        texts.addAll(Text.split(query, conversation.reading()));
    }

    void onExtended(ByteBuf input, Lookahead found) {
        Prepared parsed = names.parse(input, found.parse);
        Portal portal = found.bind >= 0 ? names.bind(input, found.bind, parsed) : null;
        if (portal != null) {
            names.add(portal);
        }
        RelayError refusal = portal == null ? null : refusalOf(portal);
        if (refusal != null) {
            if (parsed != null) {
                PgWriter.empty(link.output.out(), PgProtocol.PARSE_COMPLETE);
            }
            throw refusal;
        }
        if (found.execute >= 0) {
            PgReader execute = new PgReader(input, found.execute);
            String name = execute.string();
            execute(portal == null ? portal(name) : portal, execute.int32(), found);
        } else if (parsed != null) {
            PgTurn next = description(parsed, null);
            next.owesParse = true;
            next.owesParameters = found.describe >= 0;
            next.owesDescription = found.describe >= 0;
            conversation.start(next, false);
        } else if (portal != null
                && !portal.statement.text.control().isLocal()
                && !portal.statement.text.control().isCopy()) {
            PgTurn next = description(portal.statement, portal);
            next.owesBind = true;
            conversation.start(next, false);
        } else if (conversation.transactionStatus() == TransactionStatus.FAILED
                && portal != null
                && !portal.statement.text.control().endsFailure()) {
            throw RouteErrors.aborted();
        } else {
            PgWriter.empty(link.output.out(), PgProtocol.BIND_COMPLETE);
        }
    }

    void onFunctionCall(ByteBuf message) {
        PgTurn next = new PgTurn(link, conversation, new Prepared("", Text.functionCall(), List.of()), null);
        next.functionCall = Collected.copyOf(message);
        conversation.start(next, false);
    }

    void onDescribe(PgReader message) {
        Portal portal = message.int8() == PgProtocol.STATEMENT ? null : portal(message.string());
        PgTurn next = description(portal == null ? names.statement(message.string()) : portal.statement, portal);
        next.owesParameters = portal == null;
        next.owesDescription = true;
        conversation.start(next, false);
    }

    void onClose(PgReader message) {
        if (message.int8() == PgProtocol.STATEMENT) {
            names.close(message.string());
        } else {
            names.closePortal(message.string());
        }
        PgWriter.empty(link.output.out(), PgProtocol.CLOSE_COMPLETE);
    }

    /** What a server would find wrong with a Bind that no member is going to see. */
    private @Nullable RelayError refusalOf(Portal portal) {
        Prepared statement = portal.statement;
        Control control = statement.text.control();
        if ((control.isLocal() || control.isCopy()) && portal.parameterCount() != statement.types.size()) {
            return RouteErrors.of(
                    "08P01",
                    "bind message supplies %d parameters, but prepared statement \"%s\" requires %d"
                            .formatted(portal.parameterCount(), statement.name, statement.types.size()));
        }
        return control.kind() == Control.Kind.EMPTY && conversation.transactionStatus() == TransactionStatus.FAILED
                ? RouteErrors.aborted()
                : null;
    }

    private void execute(Portal portal, int limit, Lookahead found) {
        if (portal.hasRun && portal.leg == null) {
            resume(portal, limit);
            return;
        }
        portal.hasRun = true;
        PgTurn next = new PgTurn(link, conversation, portal.statement, portal);
        next.owesParse = found.parse >= 0;
        next.owesBind = found.bind >= 0;
        next.owesDescription = found.describe >= 0;
        next.limit = Math.max(0, limit);
        next.outlastsSync = found.moreMayFollow || conversation.transactionStatus() != TransactionStatus.IDLE;
        conversation.start(next, found.moreMayFollow);
    }

    private void resume(Portal portal, int limit) {
        if (conversation.transactionStatus() == TransactionStatus.FAILED) {
            throw RouteErrors.aborted();
        }
        if (!portal.returnsRows) {
            throw RouteErrors.of("55000", "portal \"" + portal.name + "\" cannot be run");
        }
        if (portal.remainder == null) {
            PgWriter.text(link.output.out(), PgProtocol.COMMAND_COMPLETE, "SELECT 0");
        }
        fetching = portal.remainder;
        fetchLimit = limit;
    }

    /** A name that no Bind gave may be that of a cursor, which the last member would have. */
    private Portal portal(String name) {
        Portal portal = names.portal(name);
        if (portal != null) {
            return portal;
        }
        if (name.isEmpty()) {
            throw RouteErrors.of("34000", "portal \"\" does not exist");
        }
        Text fetch = new Text("FETCH", conversation.reading());
        Portal cursor = new Portal(
                name,
                new Prepared("", fetch, List.of()),
                Unpooled.EMPTY_BUFFER,
                new PgReader(Unpooled.EMPTY_BUFFER, 0, 0));
        cursor.leg = (PgLeg) conversation.lastUsed();
        return cursor;
    }

    private PgTurn description(Prepared statement, @Nullable Portal portal) {
        PgTurn next = new PgTurn(link, conversation, statement, portal);
        next.describesOnly = true;
        return next;
    }
}
