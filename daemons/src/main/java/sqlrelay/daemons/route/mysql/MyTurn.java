package sqlrelay.daemons.route.mysql;

import static java.util.Objects.requireNonNull;
import static sqlrelay.daemons.mywire.MyProtocol.COM_STMT_FETCH;
import static sqlrelay.daemons.mywire.MyProtocol.COM_STMT_PREPARE;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_MORE_RESULTS_EXISTS;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_STATUS_LAST_ROW_SENT;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.frontend.mysql.neutral.Encoding;
import sqlrelay.daemons.frontend.mysql.neutral.RowWriter;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyOk;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.route.Answer;
import sqlrelay.daemons.route.Conversation;
import sqlrelay.daemons.route.CopySplitter;
import sqlrelay.daemons.route.Leg;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.Text;
import sqlrelay.daemons.route.Turn;
import sqlrelay.daemons.route.Upload;
import sqlrelay.daemons.route.Watched;
import sqlrelay.daemons.route.mysql.Replies.Part;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;

/** One command, or one statement of a COM_QUERY. */
final class MyTurn extends Turn {
    final int command;

    @Nullable
    Prepared statement;

    @Nullable
    Bindings bindings;

    /** The whole command, if it is one that goes to a member as it is. */
    byte @Nullable [] payload;

    /** Whether further statements of its text follow. */
    boolean hasMore;

    private final RoutedMyLink link;
    private final Packets packets;

    private boolean isInResult;
    private boolean hasRows;
    private boolean isPassed;

    /** Whether the client has had all of its answer from the member, ending included. */
    private boolean isAnswered;

    /** What gives each member the client's warnings and row count back. */
    private @Nullable Map<MyLeg, Runnable> setAside;

    MyTurn(RoutedMyLink link, Conversation conversation, int command, Text text) {
        super(conversation, text);
        this.link = link;
        this.packets = link.packets;
        this.command = command;
        this.isInResult = command == COM_STMT_FETCH || command == MyProtocol.COM_FIELD_LIST;
    }

    @Override
    public int parameterCount() {
        return bindings == null ? 0 : bindings.count;
    }

    @Override
    public ValueType parameterType(int index) {
        return ValueType.UNKNOWN;
    }

    @Override
    public Value parameter(int index, ValueType assumed) {
        if (bindings == null) {
            throw Bindings.incorrect();
        }
        return bindings.value(index, assumed, encoding());
    }

    @Override
    public CompletableFuture<Outcome> run(Member member, String sql, @Nullable List<Integer> parameters, Rows rows) {
        if (bindings != null) {
            bindings.require(parameters);
        }
        link.lastAnswer.takeFor(text);
        return new Run(this, (MyLeg) member, false, sql, parameters, rows).submit();
    }

    @Override
    public CompletableFuture<Outcome> read(
            Member member, String sql, @Nullable List<Integer> parameters, ResultSink sink) {
        List<Value> values = (parameters == null
                        ? IntStream.range(0, parameterCount()).boxed()
                        : parameters.stream())
                .map(index -> parameter(index, ValueType.UNKNOWN))
                .toList();
        Watched watched = new Watched(member, sink);
        member.session().execute(Request.of(Utf8View.toText(sql), values), watched);
        return watched.outcome();
    }

    @Override
    public CompletableFuture<List<Outcome>> copy(
            List<Member> members, Function<Member, String> sql, CopySplitter splitter) {
        link.lastAnswer.takeFor(text);
        List<Run> runs = members.stream()
                .map(member -> new Run(this, (MyLeg) member, false, sql.apply(member), null, Rows.DROP))
                .toList();
        conversation.setLastUsed((MyLeg) members.get(0));
        return Run.copy(runs, splitter);
    }

    @Override
    public boolean hasShownRows() {
        return hasRows;
    }

    @Override
    protected Answer newAnswer(Runnable resume) {
        return new Answer(this, resume) {
            private @Nullable RowWriter writer;

            @Override
            protected void writeColumns(List<Column> columns) {
                writer = new RowWriter(encoding(), "", columns, bindings != null);
                isInResult = true;
                packets.write(out -> MyWriter.number(out, columns.size()));
                packets.definitions(writer.definitions(), link.status());
            }

            @Override
            protected void writeRow(Row row) {
                hasRows = true;
                packets.write(out -> requireNonNull(writer).write(row, out));
            }

            @Override
            protected boolean takesMore() {
                return RoutedMyLink.takesMore(packets.output);
            }
        };
    }

    @Override
    public void describeAs(Description description) {
        if (statement != null && !hasEnded()) {
            int count = description.parameters().size();
            statement.parameterCount = count;
            packets.prepared(statement.id, description.columns().size(), count);
            List<Column> marks = Collections.nCopies(count, Column.of("?", ValueType.UNKNOWN));
            packets.definitions(new RowWriter(encoding(), "", marks, true).definitions(), link.status());
            packets.definitions(
                    new RowWriter(encoding(), "", description.columns(), true).definitions(), link.status());
            isAnswered = true;
        }
        finish(Outcome.NONE);
    }

    @Override
    protected boolean isDescription() {
        return command == COM_STMT_PREPARE;
    }

    @Override
    protected void pass(Leg leg) {
        restoreDiagnostics();
        isPassed = true;
        String repeat = isDescription() ? null : link.lastAnswer.takeFor(text);
        if (repeat != null) {
            leg.query(repeat);
        }
        leg.use(new Run(this, (MyLeg) leg, true, sql(), null, Rows.SHOW));
    }

    @Override
    protected @Nullable Leg continuesOn() {
        return command == COM_STMT_FETCH && statement != null ? statement.cursorOn : null;
    }

    @Override
    protected void deliver(Outcome outcome) {
        link.afterFile(() -> writeEnding(outcome));
    }

    /** The member that ran it has the client's modes, so its flags are the session's. */
    @Override
    protected void finishForwarded(Outcome outcome) {
        if (outcome.ending() instanceof MyOk ok && command != COM_STMT_PREPARE) {
            link.adoptFlags(ok.status());
            if (statement != null && ok.has(SERVER_STATUS_LAST_ROW_SENT)) {
                statement.cursorOn = null;
            }
        }
        finish(outcome);
    }

    @Override
    protected boolean takesMore() {
        return packets.output.isWritable();
    }

    /** Under another database than at first, its names could mean other tables. */
    boolean canPrepareAgain() {
        return statement != null && command != COM_STMT_FETCH && statement.databaseChanges == link.databaseChanges;
    }

    /** Whether the client has yet to be told a result's columns, which the caller then shows. */
    boolean openResult() {
        boolean isNew = !isInResult;
        isInResult = true;
        return isNew;
    }

    /** Where one copy's warnings and row count are the client's, they must outlast the policy's own SQL around a statement. */
    @Override
    protected boolean setsCountsAside() {
        return !isPassed && conversation.policy().membersAreCopies();
    }

    void beforeOwnSql(MyLeg leg, MyLink member) {
        if (setsCountsAside()) {
            setAside = setAside == null ? new HashMap<>() : setAside;
            setAside.computeIfAbsent(leg, any -> member.setDiagnosticsAside());
        }
    }

    void restoreDiagnostics() {
        if (setAside != null) {
            setAside.values().forEach(Runnable::run);
            setAside = null;
        }
    }

    void onCursor(MyLeg leg) {
        requireNonNull(statement).cursorOn = leg;
        isAnswered = true;
    }

    void show(Part part, ByteBuf member) {
        switch (part) {
            case OK, ROWS_END -> {
                MyOk ending = MyOk.read(new MyReader(member));
                packets.ending(ending, link.statusWith(ending.status()), isInResult);
                isInResult = false;
            }
            case DEFINITIONS_END -> {
                MyOk ending = MyOk.read(new MyReader(member));
                packets.ending(ending, link.statusWith(ending.status()) | moreFlag(), true);
            }
            case PREPARED -> {
                Prepared prepared = requireNonNull(statement);
                prepared.parameterCount = new MyReader(member)
                        .skip(1 + Integer.BYTES + Short.BYTES)
                        .int2();
                packets.copy(Unpooled.copiedBuffer(member).setIntLE(1, prepared.id));
                isAnswered = true;
            }
            default -> {
                hasRows |= part == Part.ROW;
                isAnswered |= part == Part.TEXT;
                packets.copy(member);
            }
        }
    }

    void askForFile(Upload upload, ByteBuf request) {
        packets.copy(request);
        link.expectFile(upload);
    }

    private void writeEnding(Outcome outcome) {
        LastAnswer.Warnings warnings = link.lastAnswer.takeWarnings();
        if (warnings == null || !text.control().isLocal()) {
            restoreDiagnostics();
        }
        RelayError error = outcome.error();
        if (error != null) {
            link.onFailed(command == COM_STMT_PREPARE ? statement : null);
            if (outcome.ending() instanceof byte[] packet) {
                packets.copy(Unpooled.wrappedBuffer(packet));
            } else {
                packets.error(error);
                link.lastAnswer.onOwnError(error);
            }
        } else if (!isAnswered) {
            MyOk ending = outcome.ending() instanceof MyOk ok ? ok : okOf(outcome.completion());
            boolean isOwn = !isPassed && text.control().isLocal();
            if (isOwn && warnings != null) {
                link.lastAnswer.forget();
                conversation.setLastUsed(warnings.member());
                ending = new MyOk(0, 0, 0, warnings.count(), "");
            } else if (isOwn) {
                link.lastAnswer.onOwnSuccess();
            }
            int flags = outcome.ending() == null ? link.status() : link.statusWith(ending.status());
            packets.ending(ending, (flags & ~SERVER_MORE_RESULTS_EXISTS) | moreFlag(), isInResult);
            link.databaseChanges += text.control().name().equals("use") ? 1 : 0;
        }
    }

    private int moreFlag() {
        return hasMore ? SERVER_MORE_RESULTS_EXISTS : 0;
    }

    private static MyOk okOf(Completion completion) {
        String key = completion.generatedKeys().isEmpty()
                ? null
                : completion.generatedKeys().get(0).text();
        return new MyOk(Math.max(0, completion.rowCount()), key == null ? 0 : Long.parseUnsignedLong(key), 0, 0, "");
    }

    private Encoding encoding() {
        String name = conversation.reading().characterSet();
        return Encoding.named(name.isEmpty() ? "utf8mb4" : name);
    }
}
