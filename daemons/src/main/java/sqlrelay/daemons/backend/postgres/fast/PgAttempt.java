package sqlrelay.daemons.backend.postgres.fast;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.connection.ServerStatements;
import sqlrelay.daemons.backend.postgres.connection.Signature;
import sqlrelay.daemons.backend.postgres.fast.WholeRequest.Form;
import sqlrelay.daemons.backend.postgres.state.ClientStatement;
import sqlrelay.daemons.classify.postgres.ReusePlan;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.sharing.KeptStatements;
import sqlrelay.daemons.sharing.batch.Attempt;

/** Sends a read down a lane, and turns the server's answer into the one that the client's own text would get. */
final class PgAttempt {
    private static final String WRITE_REFUSED = "25006";

    /** Cancelled or out of time: these are the answer, and running the read again would defeat them. */
    private static final Set<String> INTERRUPTIONS = Set.of("57014", "55P03");

    private final PgRead read;
    private final Attempt<PgConnection> attempt;
    private final ServerStatements statements;

    /** The kept statement that runs in place of the client's, or null if the request was sent as it came. */
    private KeptStatements.@Nullable Entry<String> entry;

    private Signature.@Nullable Reader verifier;
    private boolean preparing;
    private boolean parsed;

    PgAttempt(PgRead read, Attempt<PgConnection> attempt, ServerStatements statements) {
        this.read = read;
        this.attempt = attempt;
        this.statements = statements;
    }

    void send(PgConnection connection) {
        ByteBuf out = connection.out();
        WholeRequest request = read.request;
        ByteBuf input = read.session.input().bytes();
        int start = input.readerIndex();
        ReusePlan plan = usablePlan();
        if (request.form != Form.BIND && plan == null) {
            SyncGroup.add(connection, this, null);
            out.writeBytes(input, start, request.length);
            statements.setUnnamed(null);
            return;
        }
        String name = plan == null ? prepareCopy(out) : preparePlan(out, plan);
        SyncGroup.add(connection, this, read.text.plan() == null || preparing ? null : entry);
        if (plan != null && request.form == Form.QUERY) {
            PlanCalls.writeRun(out, name, plan, read.text);
            PgWriter.empty(out, PgProtocol.SYNC);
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
        return fits && read.history().hasSucceeded() && read.history().trustsPlan() ? plan : null;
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
            PgWriter.parse(out, entry.handle(), sql, types);
        }
        return entry.handle();
    }

    void finish() {
        attempt.finish(this::conclude);
    }

    /** The server never ran it, because of another's error. */
    void skip() {
        attempt.decline();
        finish();
    }

    void onRows(ByteBuf rows) {
        if (attempt.isWanted()) {
            read.session.output().append(rows);
            attempt.onOutput();
        }
    }

    void onMessage(byte type, ByteBuf message) {
        if (type == PgProtocol.ERROR) {
            onError(message);
        } else if (preparing) {
            onPreparing(type, message);
        } else if (attempt.isWanted()) {
            pass(type, message);
        }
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
                attempt.decline(); // An attempt ahead of this one found that the statement is not what it should be.
                return;
            }
            if (read.request.form == Form.PARSE) {
                parsed = true;
                PgWriter.empty(read.session.output().out(), PgProtocol.PARSE_COMPLETE);
            }
        }
        parsed |= type == PgProtocol.PARSE_COMPLETE;
        if (read.request.form != Form.QUERY || PlanCalls.isOfQuery(type)) {
            read.session.forward(message);
            attempt.onOutput();
        }
    }

    private void onError(ByteBuf message) {
        String state = PgErrors.read(message).sqlState();
        boolean canRunAgain = attempt.canRunAgain();
        if (entry != null && preparing) {
            statements.reject(entry);
        }
        preparing = false;
        if (state.equals(WRITE_REFUSED)) {
            read.history().onWriteRefused();
            if (canRunAgain) {
                attempt.decline();
            }
        } else if (entry != null && canRunAgain && PlanCalls.isWorthRetrying(state)) {
            reject();
        } else if (canRunAgain && attempt.isOnReplica() && !INTERRUPTIONS.contains(state)) {
            attempt.decline();
        }
        if (attempt.isWanted()) {
            read.session.noteFailure();
            read.session.forward(message);
        }
    }

    private void reject() {
        statements.reject(Objects.requireNonNull(entry));
        read.history().onPlanFailed();
        attempt.decline();
    }

    private void conclude() {
        if (entry != null && !read.session.hasFailed()) {
            read.history().onPlanWorked();
        }
        read.conclude(parsed);
    }
}
