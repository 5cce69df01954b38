package sqlrelay.daemons.backend.postgres.fast;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.postgres.connection.PgConnection;
import sqlrelay.daemons.backend.postgres.connection.Signature;
import sqlrelay.daemons.backend.postgres.monitor.PgMonitor;
import sqlrelay.daemons.backend.postgres.state.ClientStatement;
import sqlrelay.daemons.backend.postgres.state.SessionState;
import sqlrelay.daemons.classify.Facts;
import sqlrelay.daemons.classify.postgres.Classification;
import sqlrelay.daemons.classify.postgres.PgClassifier;
import sqlrelay.daemons.classify.postgres.Repeatable;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.sharing.batch.Attempt;
import sqlrelay.daemons.sharing.batch.BatchedRead;
import sqlrelay.daemons.sharing.batch.Batcher;
import sqlrelay.daemons.sharing.watch.CatalogWatch.Knowledge;

/** A PostgreSQL request that can go in a batch. */
public final class PgRead extends BatchedRead<PgConnection> {
    final SessionState session;
    final WholeRequest request;
    final Classification text;

    private PgRead(
            Batcher<PgConnection, PgMonitor> batcher,
            SessionState session,
            WholeRequest request,
            Classification text,
            long epoch) {
        super(batcher, session, text.facts(), epoch);
        this.session = session;
        this.request = request;
        this.text = text;
    }

    /** The request at the head of the session's input, if it is whole and only reads. */
    public static @Nullable PgRead of(SessionState session, Batcher<PgConnection, PgMonitor> batcher) {
        Knowledge<PgClassifier> knowledge = batcher.monitor().catalog().knowledge();
        WholeRequest request =
                knowledge.current() ? WholeRequest.read(session.input().bytes(), session.statements()) : null;
        if (request == null) {
            return null;
        }
        Classification text = request.statement.classify(
                knowledge.classifier(), session.context().rules());
        return text.facts().provenRead() || text.facts().verb() == Facts.Verb.EMPTY
                ? new PgRead(batcher, session, request, text, knowledge.epoch())
                : null;
    }

    @Override
    protected void send(PgConnection connection, Attempt<PgConnection> attempt) {
        new PgAttempt(this, attempt, connection.statements()).send(connection);
    }

    @Override
    protected Object context() {
        return session.context();
    }

    @Override
    protected @Nullable RelayError lockWaitExpired(Map<String, String> defaultTimeouts, long now) {
        return Timeouts.expired(session, defaultTimeouts, now);
    }

    @Override
    protected String request() {
        ByteBuf input = session.input().bytes();
        if (request.form != WholeRequest.Form.BIND) {
            return input.toString(input.readerIndex(), request.length, ISO_8859_1);
        }
        // In place of the statement's name, which is the client's own. No message starts with a zero.
        Signature signature = Objects.requireNonNull(request.statement.signature());
        return "\0" + request.statement.sql() + '\0' + signature.parameterTypes() + signature.columns()
                + input.toString(
                        input.readerIndex() + request.parametersAt, request.length - request.parametersAt, ISO_8859_1);
    }

    @Override
    protected boolean mayDependOnTheClock(String whole) {
        return Repeatable.mayNameThePresent(whole);
    }

    @Override
    protected void concludeReplay(long rows) {
        conclude(true);
    }

    /** Does what the request would have done to the session. */
    void conclude(boolean parsed) {
        session.input().bytes().skipBytes(request.length);
        if (request.form == WholeRequest.Form.PARSE && parsed) {
            request.statement.setState(ClientStatement.State.READY);
            session.statements().add(request.statement);
        } else if (request.form != WholeRequest.Form.BIND) {
            session.statements().remove("");
        }
        session.sendReady(PgProtocol.IDLE, session.reported());
    }
}
