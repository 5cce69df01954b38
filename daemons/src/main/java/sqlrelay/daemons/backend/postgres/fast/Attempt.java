package sqlrelay.daemons.backend.postgres.fast;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.connection.Reply;
import sqlrelay.daemons.backend.postgres.connection.ServerStatements;
import sqlrelay.daemons.backend.postgres.fast.WholeRequest.Form;
import sqlrelay.daemons.backend.postgres.state.ClientStatement;
import sqlrelay.daemons.backend.postgres.state.Signature;
import sqlrelay.daemons.classify.postgres.ReusePlan;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgWriter;

/** One sending of a read down a lane. It turns the server's answer into the one that the client's own text would get. */
final class Attempt implements Reply {
    private static final String WRITE_REFUSED = "25006";

    /** Errors of time, locks and resources: they don't depend on the text, and a second run would only double the wait. */
    private static final Set<String> CLASSES_NOT_RETRIED = Set.of("40", "53", "55", "57", "58", "XX");

    private final Lane lane;
    private final FastRead read;
    private final ServerStatements statements;
    final long costNanos;

    /** The kept statement that runs in place of the client's, or null if the request was sent as it came. */
    private ServerStatements.@Nullable Entry entry;

    private Signature.@Nullable Reader verifier;
    private boolean preparing;
    private boolean parsed;
    private boolean orphaned;
    private boolean declined;

    Attempt(Lane lane, FastRead read, PgConnection connection) {
        this.lane = lane;
        this.read = read;
        this.statements = connection.statements();
        this.costNanos = read.history.costNanos();
        write(connection.send(PgProtocol.SYNC, this));
    }

    Lane lane() {
        return lane;
    }

    /** The read that wants this answer, if any still does. */
    @Nullable
    FastRead read() {
        return orphaned ? null : read;
    }

    History history() {
        return read.history;
    }

    void orphan() {
        orphaned = true;
        lane.resumeReading();
    }

    private void write(ByteBuf out) {
        WholeRequest request = read.request;
        ByteBuf input = read.session.input().bytes();
        int start = input.readerIndex();
        ReusePlan plan = usablePlan();
        if (request.form != Form.BIND && plan == null) {
            out.writeBytes(input, start, request.length);
            statements.setUnnamed(null);
            return;
        }
        String name = plan == null ? prepareCopy(out) : preparePlan(out, plan);
        if (plan != null && request.form == Form.QUERY) {
            PlanCalls.writeQuery(out, name, plan, read.text);
            return;
        }
        int begun = PlanCalls.beginBind(out, name);
        int copyFrom = request.parametersAt;
        if (plan != null && plan.lifted()) {
            PlanCalls.writeLiftedValues(out, plan, read.text);
            copyFrom = request.resultFormatsAt;
        }
        PgWriter.end(out.writeBytes(input, start + copyFrom, request.tailAt - copyFrom), begun);
        out.writeBytes(input, start + request.tailAt, request.length - request.tailAt);
    }

    private @Nullable ReusePlan usablePlan() {
        WholeRequest request = read.request;
        ReusePlan plan = read.text.plan();
        if (plan == null || request.form == Form.BIND || request.describesStatement) {
            return null;
        }
        boolean fits = plan.lifted()
                ? request.parameterCount == 0
                        && request.statement.parameterTypes().isEmpty()
                : request.form == Form.PARSE;
        return fits && read.history.hasSucceeded() && read.history.trustsPlan() ? plan : null;
    }

    private String preparePlan(ByteBuf out, ReusePlan plan) {
        List<Integer> types = plan.lifted() ? plan.parameterTypes() : read.request.statement.parameterTypes();
        return prepare(out, PlanCalls.key(plan, types, read.session.context()), plan.sql(), types);
    }

    private String prepareCopy(ByteBuf out) {
        ClientStatement statement = read.request.statement;
        String name = prepare(out, statement.key(read.session.context()), statement.sql(), statement.parameterTypes());
        if (preparing) {
            verifier = new Signature.Reader();
            PgWriter.describe(out, PgProtocol.STATEMENT, name);
        }
        return name;
    }

    private String prepare(ByteBuf out, Object key, String sql, List<Integer> types) {
        entry = statements.find(key);
        if (entry == null) {
            entry = statements.keep(key, statements.create());
            preparing = true;
            PgWriter.parse(out, entry.name(), sql, types);
        }
        return entry.name();
    }

    @Override
    public boolean streamsRows() {
        return true;
    }

    @Override
    public void onRows(ByteBuf rows) {
        if (isWanted()) {
            read.session.output().forwardRows(rows);
            lane.onOutput(read);
        }
    }

    @Override
    public void onMessage(byte type, ByteBuf message) {
        if (type == PgProtocol.READY) {
            finish();
        } else if (type == PgProtocol.ERROR) {
            onError(message);
        } else if (preparing) {
            onPreparing(type, message);
        } else if (isWanted()) {
            pass(type, message);
        }
    }

    private boolean isWanted() {
        return !orphaned && !declined;
    }

    private void onPreparing(byte type, ByteBuf message) {
        if (type == PgProtocol.NOTICE) {
            if (verifier == null) {
                reject(); // The client would miss a notice that its text gives each time it is parsed.
            }
        } else if (verifier == null) {
            preparing = false;
        } else {
            Signature signature = verifier.onMessage(type, message);
            if (signature != null) {
                preparing = false;
                if (!signature.equals(read.request.statement.signature())) {
                    reject();
                }
            }
        }
    }

    private void pass(byte type, ByteBuf message) {
        if (type == PgProtocol.BIND_COMPLETE && entry != null) {
            if (entry.isRejected()) {
                declined = true; // An attempt ahead of this one found that the statement is not what it should be.
                return;
            }
            if (read.request.form == Form.PARSE) {
                parsed = true;
                PgWriter.empty(read.session.output().out(), PgProtocol.PARSE_COMPLETE);
            }
        }
        parsed |= type == PgProtocol.PARSE_COMPLETE;
        if (read.request.form != Form.QUERY || PlanCalls.isOfQuery(type)) {
            read.session.output().forward(message);
            lane.onOutput(read);
        }
    }

    private void onError(ByteBuf message) {
        String state = PgErrors.read(message).sqlState();
        boolean canRunAgain = orphaned || !read.delivering;
        if (entry != null && preparing) {
            statements.reject(entry);
        }
        preparing = false;
        if (state.equals(WRITE_REFUSED)) {
            read.history.onWriteRefused();
            declined |= canRunAgain;
        } else if (entry != null && canRunAgain && !CLASSES_NOT_RETRIED.contains(state.substring(0, 2))) {
            reject();
        }
        if (isWanted()) {
            read.session.noteFailure();
            read.session.output().forward(message);
        }
    }

    private void reject() {
        statements.reject(Objects.requireNonNull(entry));
        read.history.onPlanFailed();
        declined = true;
    }

    private void finish() {
        lane.onFinished(this);
        if (orphaned) {
            return;
        }
        if (declined) {
            read.decline();
            return;
        }
        if (!read.session.hasFailed()) {
            read.history.onSucceeded();
            if (entry != null) {
                read.history.onPlanWorked();
            }
        }
        read.answer(parsed);
    }
}
