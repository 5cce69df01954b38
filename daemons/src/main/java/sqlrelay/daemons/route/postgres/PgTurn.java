package sqlrelay.daemons.route.postgres;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.backend.postgres.neutral.PgNeutralSession;
import sqlrelay.daemons.frontend.postgres.neutral.Formats;
import sqlrelay.daemons.frontend.postgres.neutral.RowWriter;
import sqlrelay.daemons.net.Transport;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgType;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.route.Answer;
import sqlrelay.daemons.route.Control.Kind;
import sqlrelay.daemons.route.Conversation;
import sqlrelay.daemons.route.CopySplitter;
import sqlrelay.daemons.route.Leg;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.ObjectIds;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Turn;
import sqlrelay.daemons.route.Upload;
import sqlrelay.daemons.route.Watched;
import sqlrelay.daemons.route.postgres.Run.Purpose;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.TransactionStatus;

/**
 * One statement of a Query, an Execute with the messages that led up to it, or a Parse or Describe. It keeps count of the
 * replies that the client is owed, and pays each with a member's or else with its own.
 */
final class PgTurn extends Turn {
    private static final byte FUNCTION_RESULT = 'V';

    /** A failed transaction, and a syntax error. */
    private static final Set<String> BEFORE_EXECUTE = Set.of("25P02", "42601");

    final Prepared statement;

    /** Null for a Query, and for a Parse or Describe of a statement. */
    final @Nullable Portal portal;

    boolean describesOnly;
    boolean owesParse;
    boolean owesBind;
    boolean owesParameters;
    boolean owesDescription;
    int limit;

    /** Whether the portal can be executed again. */
    boolean outlastsSync;

    /** The characters of a Query that come before this statement. */
    int position;

    /** The message, if it is a FunctionCall. */
    byte @Nullable [] functionCall;

    private final RoutedPgLink link;

    private boolean isCopyingOut;
    private long rows;

    PgTurn(RoutedPgLink link, Conversation conversation, Prepared statement, @Nullable Portal portal) {
        super(conversation, statement.text);
        this.link = link;
        this.statement = statement;
        this.portal = portal;
    }

    @Override
    public int parameterCount() {
        return portal == null ? statement.types.size() : portal.parameterCount();
    }

    @Override
    public ValueType parameterType(int index) {
        return PgType.valueTypeOf(statement.typeOf(index));
    }

    @Override
    public boolean bindsOwnTypes() {
        for (int type : statement.types) {
            if (!ObjectIds.isBuiltIn(type)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public Value parameter(int index, ValueType assumed) {
        return Portal.parameter(portal, index, assumed);
    }

    @Override
    public CompletableFuture<Outcome> run(Member member, String sql, @Nullable List<Integer> parameters, Rows kept) {
        if (portal != null) {
            portal.require(parameters);
        }
        return new Run(this, (PgLeg) member, Purpose.RUN, sql, parameters, kept).submit();
    }

    @Override
    public CompletableFuture<Outcome> adoptColumns(Member member) {
        PgLeg leg = (PgLeg) member;
        return new Run(this, leg, Purpose.ADOPT, sql(), null, Rows.DROP)
                .submit()
                .thenCompose(outcome -> outcome.failed() || statement.description == null || !asksForBinary()
                        ? CompletableFuture.completedFuture(outcome)
                        : link.resultTypes.learn(PgAnswer.typesIn(statement.description), leg, outcome));
    }

    @Override
    public CompletableFuture<Outcome> read(
            Member member, String sql, @Nullable List<Integer> parameters, ResultSink sink) {
        if (portal != null) {
            portal.require(parameters == null ? List.of() : parameters);
        }
        ByteBuf out = Transport.ALLOCATOR.ioBuffer();
        if (portal == null) {
            PgWriter.text(out, PgProtocol.QUERY, sql);
        } else {
            Run.writeRead(out, (PgLeg) member, portal, sql, parameters);
        }
        Watched watched = new Watched(member, sink);
        ((PgNeutralSession) member.session()).execute(out, portal != null, watched);
        return watched.outcome();
    }

    @Override
    public CompletableFuture<List<Outcome>> copy(
            List<Member> members, Function<Member, String> sql, CopySplitter splitter) {
        List<Run> runs = members.stream()
                .map(member -> new Run(this, (PgLeg) member, Purpose.RUN, sql.apply(member), null, Rows.DROP))
                .toList();
        return Run.copy(runs, splitter);
    }

    @Override
    public boolean hasShownRows() {
        return rows > 0 || isCopyingOut;
    }

    @Override
    protected Answer newAnswer(Runnable resume) {
        return new PgAnswer(this, conversation, link.resultTypes, resume);
    }

    @Override
    public void describeAs(Description description) {
        if (hasEnded()) {
            return;
        }
        List<Integer> types = new ArrayList<>();
        for (ValueType type : description.parameters()) {
            int declared = statement.typeOf(types.size());
            types.add(declared == 0 ? RowWriter.wireType(type).oid() : declared);
        }
        onParameterTypes(types, Purpose.FORWARD);
        statement.columns = description.columns();
        statement.description = null;
        if (owesDescription) {
            owesDescription = false;
            new RowWriter(description.columns(), description.columns(), resultFormats()).describe(out());
        }
        finish(Outcome.NONE);
    }

    @Override
    protected boolean isDescription() {
        return describesOnly;
    }

    @Override
    protected boolean isPipelined() {
        return portal != null;
    }

    @Override
    protected boolean isPipelineABlock() {
        return link.isPipelineABlock();
    }

    @Override
    protected void pass(Leg leg) {
        leg.use(new Run(this, (PgLeg) leg, Purpose.FORWARD, sql(), null, Rows.SHOW));
    }

    @Override
    protected @Nullable Leg continuesOn() {
        return portal == null ? null : portal.leg;
    }

    @Override
    protected void notice(String severity, RelayError notice) {
        beforeNotice();
        PgErrors.write(out(), severity, notice);
    }

    @Override
    protected boolean deallocate(String name) {
        return link.names.deallocate(name);
    }

    @Override
    protected void deliver(Outcome outcome) {
        writeEnding(outcome);
        if (describesOnly || outcome.failed()) {
            return;
        }
        Kind kind = text.control().kind();
        if (kind == Kind.RELEASE || kind == Kind.ROLLBACK_TO) {
            link.names.onSavepointEnd(kind == Kind.ROLLBACK_TO);
        } else if (kind == Kind.COMMIT
                || kind == Kind.ROLLBACK
                || conversation.transactionStatus() == TransactionStatus.IDLE) {
            link.names.closePortals();
        }
    }

    private void writeEnding(Outcome outcome) {
        RelayError error = outcome.error();
        if (error != null) {
            deliverError(error, outcome.ending());
            return;
        }
        payUp();
        if (describesOnly || functionCall != null) {
            return;
        }
        if (portal != null) {
            portal.returnsRows = rows > 0 || sql().regionMatches(true, 0, "select", 0, "select".length());
        }
        if (isCopyingOut) {
            PgWriter.empty(out(), PgProtocol.COPY_DONE);
        }
        if (limit > 0 && rows > limit) {
            if (portal != null && portal.remainder != null) {
                portal.remainder.end(Endings.tag(outcome.completion(), rows));
            }
            PgWriter.empty(out(), PgProtocol.PORTAL_SUSPENDED);
        } else {
            Endings.writeSuccess(out(), outcome, rows);
        }
    }

    ByteBuf out() {
        return link.output.out();
    }

    void beforeNotice() {
        if (text.control().isLocal()) {
            payUp();
        }
    }

    boolean isCopy() {
        return text.control().isCopy();
    }

    boolean owesColumns() {
        return owesDescription;
    }

    @Override
    protected boolean takesMore() {
        return link.output.isWritable() && (portal == null || portal.remainder == null || !portal.remainder.isBehind());
    }

    void flushIfLong() {
        RoutedPgLink.takesMore(link.output);
    }

    Formats resultFormats() {
        return portal == null ? Formats.TEXT : portal.resultFormats();
    }

    void adopt(byte[] description) {
        statement.description = description;
        statement.columns = null;
    }

    void onParameterTypes(List<Integer> types, Purpose purpose) {
        statement.types = types;
        if (owesParameters && purpose == Purpose.FORWARD) {
            owesParameters = false;
            acknowledge(false);
            int begun = PgWriter.begin(out(), PgProtocol.PARAMETER_DESCRIPTION);
            out().writeShort(types.size());
            types.forEach(out()::writeInt);
            PgWriter.end(out(), begun);
        }
    }

    /** Passes on one of a member's messages, if the client is owed it. */
    void show(byte type, ByteBuf message) {
        switch (type) {
            case PgProtocol.PARSE_COMPLETE -> acknowledge(false);
            case PgProtocol.BIND_COMPLETE -> acknowledge(true);
            case PgProtocol.ROW_DESCRIPTION -> {
                if (takeDescription()) {
                    int at = out().writerIndex();
                    PgWriter.copy(out(), message);
                    if (describesOnly && portal != null && portal.leg == null) {
                        PgAnswer.setFormats(out(), at, resultFormats());
                    }
                }
            }
            case PgProtocol.NO_DATA -> payUp();
            case PgProtocol.COPY_OUT -> {
                if (!isCopyingOut) {
                    isCopyingOut = true;
                    payUp();
                    PgWriter.copy(out(), message);
                }
            }
            case PgProtocol.COPY_DATA, PgProtocol.NOTICE, FUNCTION_RESULT -> PgWriter.copy(out(), message);
            default -> {}
        }
    }

    /** Where the rows end, if this is a whole answer that has just what the client is owed; otherwise negative. */
    int endOfOwedRows(ByteBuf answer) {
        boolean isPlain = !describesOnly && limit == 0 && rows == 0 && link.output.pendingBytes() == 0;
        return isPlain ? WholeAnswer.endOfRows(answer, owesParse, owesBind, owesDescription) : -1;
    }

    /** Takes over all that the client is owed before the ending. */
    void showWhole(ByteBuf answer) {
        owesParse = false;
        owesBind = false;
        owesDescription = false;
        rows = 1; // Only a policy's own completion needs the count.
        link.output.adopt(answer);
    }

    ByteBuf newRequest() {
        return link.newRequest();
    }

    void showRow(ByteBuf message) {
        if (++rows <= limit || limit <= 0) {
            PgWriter.copy(out(), message);
        } else if (outlastsSync && portal != null) {
            if (portal.remainder == null) {
                portal.remainder = link.newRemainder();
            }
            portal.remainder.add(message);
        }
    }

    /** Counts a row that is written straight to the client, unless the limit has been reached. */
    boolean admitRow() {
        boolean fits = limit <= 0 || rows < limit;
        rows += fits ? 1 : 0;
        return fits;
    }

    /** Whether a RowDescription is owed, which the caller then writes. */
    boolean takeDescription() {
        boolean owed = owesDescription;
        owesDescription = false;
        acknowledge(true);
        return owed;
    }

    void askForData(Upload upload, ByteBuf request) {
        payUp();
        PgWriter.copy(out(), request);
        link.upload = upload;
    }

    private boolean asksForBinary() {
        try {
            return resultFormats().binary().contains(true);
        } catch (RelayError malformed) {
            return false; // The answer reports it.
        }
    }

    private void acknowledge(boolean bindToo) {
        if (owesParse) {
            owesParse = false;
            PgWriter.empty(out(), PgProtocol.PARSE_COMPLETE);
        }
        if (owesBind && bindToo) {
            owesBind = false;
            PgWriter.empty(out(), PgProtocol.BIND_COMPLETE);
        }
    }

    /** Writes whatever is still owed before the ending. A Query is owed no NoData. */
    private void payUp() {
        if (owesParameters) {
            onParameterTypes(statement.types, Purpose.FORWARD);
        }
        if (takeDescription() && (portal != null || describesOnly)) {
            PgWriter.empty(out(), PgProtocol.NO_DATA);
        }
    }

    private void deliverError(RelayError error, @Nullable Object ending) {
        boolean isOutOfBlock = ending == null
                && text.control().needsBlock()
                && error.sqlState().equals("25P01");
        if ((text.control().isLocal() || isCopy() || isOutOfBlock)
                && !describesOnly
                && !BEFORE_EXECUTE.contains(error.sqlState())) {
            payUp(); // It would have failed only when it was executed.
        }
        if (owesParse) {
            link.names.close(statement.name);
        }
        if (owesBind && describesOnly && portal != null) {
            link.names.closePortal(portal.name);
        }
        Endings.writeError(out(), error, ending, position);
        link.skipRest();
    }
}
