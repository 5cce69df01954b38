package sqlrelay.daemons.backend.mysql.neutral;

import static sqlrelay.daemons.mywire.MyProtocol.SERVER_MORE_RESULTS_EXISTS;
import static sqlrelay.daemons.mywire.MyProtocol.SERVER_PS_OUT_PARAMS;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.database.SqlText;
import sqlrelay.daemons.mywire.MyAnswers;
import sqlrelay.daemons.mywire.MyColumn;
import sqlrelay.daemons.mywire.MyOk;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.session.ArrayRow;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.RowPackets;

/** One request on its way into its sink: statement by statement, as text, or prepared if it has parameters. */
final class Execution implements MyAnswers.Handler {
    /** The first in "Rows matched: 1  Changed: 0  Warnings: 0", which the server says in its own language. */
    private static final Pattern NUMBER = Pattern.compile("\\d{1,18}");

    private final MyConversation conversation;
    private final Request request;
    private final ResultSink sink;
    private final Script script;
    private int taken;
    private SqlText sql;
    private MyRow row = new MyRow(List.of(), false);
    private @Nullable Row outputRow;
    private boolean outputsFromRow;
    private boolean isFunctionCall;
    private boolean isOutputResult;
    private boolean hasWarnings;
    private boolean cancelled;
    private long rows;

    Execution(MyConversation conversation, Request request, ResultSink sink) {
        this.conversation = conversation;
        this.request = request;
        this.sink = sink;
        this.script = conversation.script(request);
        this.sql = take(script.first());
    }

    void start() {
        if (sql.text().isEmpty()) {
            conversation.later(() -> {
                sink.onComplete(new Completion("", -1));
                conversation.later(() -> sink.onEnd(null));
            });
        } else if (request.parameters().isEmpty()) {
            conversation.query(sql.text(), this);
        } else if (script.size() > 1) {
            refuse(new RelayError(ErrorKind.INVALID_INPUT, "a request with parameters can hold only one statement"));
        } else if (script.hasDisputedPlaceholders()) {
            refuse(new RelayError(
                    ErrorKind.UNSUPPORTED,
                    "a versioned comment that this server skips holds a placeholder, or a quote that hides one",
                    "",
                    "Remove the comment."));
        } else {
            conversation.prepared(sql.text()).whenComplete((statement, failure) -> {
                if (failure == null) {
                    execute(statement);
                } else {
                    sink.onEnd(RelayError.from(failure));
                }
            });
        }
    }

    /** Keeps what has not been sent from starting. */
    void cancel() {
        cancelled = true;
    }

    @Override
    public void onColumns(List<MyColumn> columns, int status) {
        row = new MyRow(columns, !request.parameters().isEmpty());
        rows = 0;
        isOutputResult = isFunctionCall || (status & SERVER_PS_OUT_PARAMS) != 0;
        if (!isOutputResult) {
            sink.onColumns(script.columns(columns));
        }
    }

    @Override
    public boolean onRow(ByteBuf payload) {
        row.over(payload);
        if (isOutputResult || (outputsFromRow && outputRow == null)) {
            outputRow = ArrayRow.copyOf(row);
        }
        rows++;
        return isOutputResult || sink.onRow(row);
    }

    @Override
    public @Nullable RowPackets rowPackets() {
        RowPackets taker = request.parameters().isEmpty() && !isOutputResult ? sink.rowPackets() : null;
        return taker == null
                ? null
                : (packets, count) -> {
                    rows += count;
                    return taker.onRows(packets, count);
                };
    }

    @Override
    public void onResult(MyOk outcome, boolean hadRows) {
        boolean isLast = !outcome.has(SERVER_MORE_RESULTS_EXISTS);
        if (hadRows && isOutputResult && !isLast) {
            return;
        }
        boolean isCounted = !hadRows && sql.changesRows();
        hasWarnings = outcome.warnings() > 0 && !isCounted && !sql.verb().equals("show");
        if (outcome.warnings() > 0 && isCounted) {
            // Asking for them would change what ROW_COUNT() tells the client.
            notice(
                    "Warning",
                    0,
                    "the statement gave %d warning(s); SHOW WARNINGS lists them".formatted(outcome.warnings()));
        }
        if (sql.verb().equals("update") && !outcome.info().isEmpty()) {
            Matcher number = NUMBER.matcher(outcome.info());
            if (number.find()) {
                sink.onMatched(Long.parseLong(number.group()));
            }
        }
        long changed = isCounted ? outcome.affectedRows() : -1;
        boolean hasKey = request.wantsGeneratedKeys() && sql.isInsert() && outcome.insertId() != 0;
        sink.onComplete(new Completion(
                sql.command(),
                hadRows && !isOutputResult ? rows : changed,
                isLast ? outputs() : List.of(),
                hasKey ? List.of(Value.of(ValueType.BIGINT, Long.toUnsignedString(outcome.insertId()))) : List.of()));
    }

    @Override
    public void onEnd(@Nullable RelayError failure) {
        if (sql.verb().equals("use") || (sql.verb().equals("set") && sql.mentions("sql_mode", "names", "character"))) {
            conversation.forgetStatements();
        }
        if (failure != null) {
            sink.onEnd(failure);
        } else if (hasWarnings) {
            hasWarnings = false;
            conversation.query("SHOW WARNINGS", new Warnings());
        } else if (taken >= script.size()) {
            sink.onEnd(null);
        } else if (cancelled) {
            sink.onEnd(RelayError.cancelled());
        } else {
            sql = take(script.step(taken, conversation.rules()));
            conversation.query(sql.text(), this);
        }
    }

    private SqlText take(Script.Step step) {
        isFunctionCall = step.returnsValue() && !request.parameters().isEmpty();
        taken++;
        return step.sql();
    }

    private void execute(MyConversation.Prepared statement) {
        outputsFromRow = statement.parameterCount() < request.parameters().size();
        List<Value> values = new ArrayList<>();
        for (Request.Parameter parameter : request.parameters()) {
            if (parameter.direction() == Request.Direction.OUT_CURSOR) {
                refuse(new RelayError(ErrorKind.UNSUPPORTED, "MySQL has no output cursors"));
                return;
            } else if (parameter.direction() != Request.Direction.OUT) {
                values.add(parameter.value());
            } else if (!outputsFromRow) {
                values.add(Value.NULL);
            }
        }
        if (values.size() != statement.parameterCount()) {
            refuse(new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "the statement has %d placeholders but %d values"
                            .formatted(statement.parameterCount(), values.size())));
        } else if (cancelled) {
            refuse(RelayError.cancelled());
        } else {
            conversation.execute(statement, values, this);
        }
    }

    private List<Value> outputs() {
        List<Value> outputs = new ArrayList<>(0);
        for (Request.Parameter parameter : request.parameters()) {
            if (parameter.direction() != Request.Direction.IN) {
                int index = outputs.size();
                byte[] bytes = outputRow != null && index < outputRow.size() ? outputRow.bytes(index) : null;
                outputs.add(new Value(parameter.value().type(), bytes));
            }
        }
        return outputs;
    }

    private void refuse(RelayError reason) {
        conversation.later(() -> sink.onEnd(reason));
    }

    private void notice(String level, long code, String message) {
        sink.onNotice(
                level.equals("Note") ? "NOTICE" : "WARNING",
                new RelayError(ErrorKind.DATABASE, message).withCodes("01000", code));
    }

    private final class Warnings implements MyAnswers.Handler {
        @Override
        public boolean onRow(ByteBuf payload) {
            MyReader warning = new MyReader(payload);
            notice(warning.string(), Long.parseLong(warning.string()), Utf8View.toText(warning.string()));
            return true;
        }

        @Override
        public void onEnd(@Nullable RelayError failure) {
            Execution.this.onEnd(failure != null && failure.kind() == ErrorKind.CONNECTION_LOST ? failure : null);
        }
    }
}
