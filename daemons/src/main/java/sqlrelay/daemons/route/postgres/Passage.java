package sqlrelay.daemons.route.postgres;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgFramer;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.route.Conversation;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.StraightReads;

/**
 * A read that is the whole of a client's input: a Query, or {@code [Parse] Bind [Describe] Execute Sync} on the unnamed
 * portal. The member is given those very bytes, and the client the member's.
 */
final class Passage implements StraightReads.Offer, Replies {
    /** The unnamed portal's Execute. */
    private static final int EXECUTE_SIZE = PgProtocol.HEADER + 1 + Integer.BYTES;

    private final RoutedPgLink link;
    private final Conversation conversation;
    private final PgFramer input;
    private final String sql;

    /** Null for a Query. */
    private final @Nullable Portal portal;

    private final boolean describes;
    private boolean awaitsParse;
    private @Nullable PgLeg leg;
    private boolean isWhole;
    private boolean failed;

    private Passage(
            RoutedPgLink link,
            Conversation conversation,
            PgFramer input,
            String sql,
            @Nullable Portal portal,
            Lookahead found) {
        this.link = link;
        this.conversation = conversation;
        this.input = input;
        this.sql = sql;
        this.portal = portal;
        this.describes = portal == null || found.describe >= 0;
        this.awaitsParse = found.parse >= 0;
    }

    /** Offers the input to the policy if it has that form, and tells whether it has been passed on. */
    static boolean offer(
            StraightReads policy, RoutedPgLink link, Conversation conversation, PgFramer input, Lookahead found) {
        ByteBuf bytes = input.bytes();
        Passage passage;
        try {
            if (found.end == bytes.writerIndex() && input.type() == PgProtocol.QUERY) {
                PgReader query = new PgReader(bytes);
                passage = new Passage(link, conversation, input, query.string(), null, found);
                query.expectEnd();
            } else if (isOneRun(bytes, found)) {
                Portal portal = link.names.bind(bytes, found.bind, link.names.parse(bytes, found.parse));
                passage = new Passage(link, conversation, input, portal.statement.text.sql(), portal, found);
            } else {
                return false;
            }
        } catch (RelayError faulty) {
            return false; // Its turn will report that.
        }
        policy.consider(passage);
        return passage.leg != null;
    }

    @Override
    public String sql() {
        return sql;
    }

    @Override
    public @Nullable Object memo() {
        return portal == null ? null : portal.statement.text.memo();
    }

    @Override
    public void setMemo(Object memo) {
        if (portal != null) {
            portal.statement.text.setMemo(memo);
        }
    }

    @Override
    public int parameterCount() {
        return portal == null ? 0 : portal.parameterCount();
    }

    @Override
    public Value parameter(int index, ValueType assumed) {
        return Portal.parameter(portal, index, assumed);
    }

    @Override
    public boolean passTo(Member member) {
        PgLeg target = (PgLeg) member;
        if ((portal != null && !canBind(target, portal.statement)) || !conversation.startRead(target)) {
            return false;
        }
        if (portal == null) {
            link.names.close("");
        }
        leg = target;
        target.ask(input.takeAll(), this);
        return true;
    }

    @Override
    public boolean wantsMore() {
        return link.output.isWritable();
    }

    @Override
    public ByteBuf streamsTo() {
        return link.output.out();
    }

    @Override
    public boolean takeWhole(ByteBuf answer) {
        boolean isBound = portal != null;
        isWhole = link.isAtRest()
                && link.output.pendingBytes() == 0
                && WholeAnswer.endOfRows(answer, awaitsParse, isBound, describes) >= 0;
        if (isWhole) {
            if (describes) {
                leg().renumber(answer, WholeAnswer.descriptionAt(answer, awaitsParse, isBound));
            }
            link.output.adopt(answer);
        }
        return isWhole;
    }

    @Override
    public void onMessage(byte type, ByteBuf message) {
        switch (type) {
            case PgProtocol.PARSE_COMPLETE -> awaitsParse = false;
            case PgProtocol.ROW_DESCRIPTION -> leg().renumber(message, message.readerIndex());
            case PgProtocol.ERROR -> failed = true;
            default -> {}
        }
        if (type != PgProtocol.READY) {
            PgWriter.copy(link.output.out(), message);
        }
    }

    @Override
    public void onEnd(@Nullable RelayError lost) {
        if (lost != null && !failed) {
            failed = true;
            PgErrors.write(link.output.out(), PgErrors.ERROR, lost);
        }
        if (failed && awaitsParse) {
            link.names.close("");
        }
        conversation.endRead(sql, failed, isWhole);
        link.onPassed(isWhole);
    }

    private static boolean isOneRun(ByteBuf bytes, Lookahead found) {
        return found.bind >= 0
                && found.execute >= 0
                && found.end == found.execute + EXECUTE_SIZE
                && found.end + PgProtocol.HEADER == bytes.writerIndex()
                && !found.moreMayFollow
                && bytes.getByte(found.bind + PgProtocol.HEADER) == 0
                && bytes.getInt(found.end - Integer.BYTES) == 0
                && (found.parse < 0 || bytes.getByte(found.parse + PgProtocol.HEADER) == 0);
    }

    /** Whether the client's messages mean the same to this member. */
    private boolean canBind(PgLeg target, Prepared statement) {
        return awaitsParse
                ? statement.types.isEmpty() || target.typesOf(statement, null).equals(statement.types)
                : target.prepared.get(statement.name) == statement;
    }

    private PgLeg leg() {
        return requireNonNull(leg);
    }
}
