package sqlrelay.daemons.firewall;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.session.BulkLoad;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.FirstRow;
import sqlrelay.daemons.session.ForwardingSession;
import sqlrelay.daemons.session.ForwardingSink;
import sqlrelay.daemons.session.Link.Reading;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.RowPackets;
import sqlrelay.daemons.session.Session;
import sqlrelay.daemons.session.SessionProperty;
import sqlrelay.daemons.session.TransactionStatus;
import sqlrelay.daemons.translate.InterceptingLink;

/** The guard on a neutral session. Listings, properties and transaction control pass, since the relay writes their SQL. */
final class GuardedSession extends ForwardingSession {
    private final Guard guard;
    private final Runnable onClosed;
    private final Reading reading;
    private final Session session;
    private boolean isClosed;

    GuardedSession(Guard guard, Runnable onClosed, LexicalRules rules, Session session) {
        this.guard = guard;
        this.onClosed = onClosed;
        this.reading = new Reading(rules, "");
        this.session = session;
    }

    @Override
    public void execute(Request request, ResultSink sink) {
        RelayError refusal = run(request.sql());
        if (refusal == null) {
            session.execute(request, new Timed(sink));
        } else {
            refuse(refusal, sink::onEnd);
        }
    }

    @Override
    public CompletableFuture<Description> describe(String sql, List<ValueType> parameterTypes) {
        return unless(
                guard.prepare(null, Utf8View.of(sql), reading, false), () -> session.describe(sql, parameterTypes));
    }

    /** A load is judged as the insert of one row. */
    @Override
    public CompletableFuture<BulkLoad> load(String quotedTable, List<String> quotedColumns) {
        String columns = quotedColumns.isEmpty() ? "" : " (" + String.join(", ", quotedColumns) + ")";
        return unless(
                run("insert into " + quotedTable + columns + " values (...)"),
                () -> session.load(quotedTable, quotedColumns));
    }

    @Override
    public CompletableFuture<Void> set(SessionProperty property, String value) {
        Database database = guard.user.rules().database();
        RelayError refusal = property == SessionProperty.CATALOG
                ? run("use " + database.quote(value))
                : property == SessionProperty.SCHEMA ? run("set schema " + database.quote(value)) : null;
        return unless(refusal, () -> session.set(property, value));
    }

    @Override
    protected Session next() {
        return session;
    }

    @Override
    public void close() {
        session.close();
        if (!isClosed) {
            isClosed = true;
            onClosed.run();
        }
    }

    /** A session is never told how its server reads SQL now. */
    private @Nullable RelayError run(String sql) {
        return guard.run(Utf8View.of(sql), reading, false);
    }

    private <T> CompletableFuture<T> unless(@Nullable RelayError refusal, Supplier<CompletableFuture<T>> work) {
        if (refusal == null) {
            return work.get();
        }
        CompletableFuture<T> failed = new CompletableFuture<>();
        refuse(refusal, failed::completeExceptionally);
        return failed;
    }

    /** On PostgreSQL an error fails the transaction, so the server is made to have one. */
    private void refuse(RelayError refusal, Consumer<RelayError> client) {
        boolean failsTransaction = guard.user.rules().database() == Database.POSTGRESQL
                && session.transactionStatus() == TransactionStatus.OPEN;
        if (failsTransaction) {
            FirstRow.of(session, Request.of(InterceptingLink.refusal("refusal")))
                    .whenComplete((none, failure) -> {
                        RelayError answer = RelayError.from(failure);
                        client.accept(answer.kind() == ErrorKind.CONNECTION_LOST ? answer : refusal);
                    });
        } else {
            guard.client.loop().execute(() -> {
                if (!isClosed) {
                    client.accept(refusal);
                }
            });
        }
    }

    /** Says why, when the firewall has cancelled the statement. */
    private final class Timed extends ForwardingSink {
        private final ResultSink sink;

        Timed(ResultSink sink) {
            super(sink);
            this.sink = sink;
        }

        @Override
        public @Nullable RowPackets rowPackets() {
            return sink.rowPackets();
        }

        @Override
        public void onEnd(@Nullable RelayError failure) {
            RelayError overdue = guard.takeOverdue();
            boolean wasCancelled = failure != null
                    && (failure.kind() == ErrorKind.CANCELLED
                            || failure.sqlState().equals(ErrorKind.CANCELLED.sqlState()));
            super.onEnd(wasCancelled && overdue != null ? overdue : failure);
        }
    }
}
