package sqlrelay.daemons.route.neutral;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.core.sql.BoundSql;
import sqlrelay.core.sql.Placeholders;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.route.Answer;
import sqlrelay.daemons.route.Conversation;
import sqlrelay.daemons.route.CopySplitter;
import sqlrelay.daemons.route.Leg;
import sqlrelay.daemons.route.Member;
import sqlrelay.daemons.route.Outcome;
import sqlrelay.daemons.route.RouteErrors;
import sqlrelay.daemons.route.Text;
import sqlrelay.daemons.route.Turn;
import sqlrelay.daemons.route.Watched;
import sqlrelay.daemons.session.Completion;
import sqlrelay.daemons.session.Description;
import sqlrelay.daemons.session.Request;
import sqlrelay.daemons.session.ResultSink;
import sqlrelay.daemons.session.Row;
import sqlrelay.daemons.session.Session;

/** One statement of a neutral client's. */
final class NeutralTurn extends Turn {
    /** What a statement that is only described, or a bulk load, does on the member that it is left to. */
    @Nullable
    BiFunction<Session, Request, CompletableFuture<?>> instead;

    @Nullable
    CompletableFuture<Description> description;

    @Nullable
    RelayError failure;

    private final Database database;
    private final Request request;
    private final Delivery client;

    private boolean hasColumns;
    private boolean hasRows;

    NeutralTurn(Conversation conversation, Database database, Text text, Request request, Delivery client) {
        super(conversation, text);
        this.database = database;
        this.request = request;
        this.client = client;
    }

    @Override
    public int parameterCount() {
        return request.parameters().size();
    }

    @Override
    public ValueType parameterType(int index) {
        return index < parameterCount()
                ? request.parameters().get(index).value().type()
                : ValueType.UNKNOWN;
    }

    @Override
    public Value parameter(int index, ValueType assumed) {
        Value value = bound(index).value();
        return value.type() == ValueType.UNKNOWN ? new Value(assumed, value.bytes()) : value;
    }

    @Override
    public CompletableFuture<Outcome> run(Member member, String sql, @Nullable List<Integer> parameters, Rows rows) {
        requirePlain();
        Collector sink =
                switch (rows) {
                    case SHOW -> Collector.into(new Shown(false));
                    case DROP -> Collector.dropping();
                    case KEEP -> Collector.keeping();
                };
        return execute((NeutralLeg) member, requestFor((NeutralLeg) member, sql, parameters), sink, false);
    }

    @Override
    public CompletableFuture<Outcome> read(
            Member member, String sql, @Nullable List<Integer> parameters, ResultSink sink) {
        Watched watched = new Watched(member, sink);
        member.session().execute(requestFor((NeutralLeg) member, sql, parameters), watched);
        return watched.outcome();
    }

    @Override
    public CompletableFuture<List<Outcome>> copy(
            List<Member> members, Function<Member, String> sql, CopySplitter splitter) {
        RelayError refusal = RouteErrors.unsupported("this protocol has no standard input", "Use a bulk load.");
        return CompletableFuture.completedFuture(members.stream()
                .map(member -> Outcome.failure(refusal, member.transactionStatus()))
                .toList());
    }

    @Override
    public boolean hasShownRows() {
        return hasRows;
    }

    @Override
    protected Answer newAnswer(Runnable resume) {
        requirePlain();
        Shown shown = new Shown(false);
        return new Answer(this, resume) {
            @Override
            protected void writeColumns(List<Column> columns) {
                shown.onColumns(columns);
            }

            @Override
            protected void writeRow(Row row) {
                shown.onRow(row);
            }

            @Override
            protected boolean takesMore() {
                return NeutralTurn.this.takesMore();
            }
        };
    }

    @Override
    public void describeAs(Description described) {
        if (description != null && !hasEnded()) {
            description.complete(described);
        }
        finish(Outcome.NONE);
    }

    @Override
    protected boolean takesMore() {
        return !client.isPaused();
    }

    @Override
    protected boolean isDescription() {
        return description != null;
    }

    @Override
    protected void pass(Leg member) {
        NeutralLeg leg = (NeutralLeg) member;
        Request passed = requestFor(leg, sql(), null);
        BiFunction<Session, Request, CompletableFuture<?>> other = instead;
        if (other == null) {
            execute(leg, passed, Collector.into(new Shown(true)), true).thenAccept(this::finish);
            return;
        }
        leg.call(true, session -> other.apply(session, passed)).whenComplete((done, problem) -> {
            if (problem == null) {
                finish(Outcome.NONE);
            } else {
                fail(RelayError.from(problem));
            }
        });
    }

    @Override
    protected void notice(String severity, RelayError notice) {
        client.onNotice(severity, notice);
    }

    @Override
    protected void deliver(Outcome outcome) {
        failure = outcome.error();
        if (failure == null) {
            client.onComplete(outcome.completion());
        }
    }

    static int highestParameter(String sql) {
        return Placeholders.names(sql, Database.POSTGRESQL.rules(), "$").stream()
                .filter(name -> name.matches("\\d{1,5}"))
                .mapToInt(Integer::parseInt)
                .max()
                .orElse(0);
    }

    private static CompletableFuture<Outcome> execute(NeutralLeg leg, Request request, Collector sink, boolean alone) {
        leg.isShowing = true;
        leg.countClientStatement(1);
        return leg.stream(alone, (session, rows) -> session.execute(request, rows), sink)
                .whenComplete((outcome, never) -> leg.countClientStatement(-1));
    }

    private void requirePlain() {
        if (instead != null && description == null) {
            throw RouteErrors.unsupported("a bulk load can't be spread over this router's members", "Use INSERT.");
        }
    }

    private Request.Parameter bound(int index) {
        if (index >= parameterCount()) {
            throw RouteErrors.of("42P02", "there is no value for parameter " + (index + 1));
        }
        return request.parameters().get(index);
    }

    /** In the member's own placeholder style. */
    private Request requestFor(NeutralLeg leg, String rawSql, @Nullable List<Integer> chosen) {
        String sql = Utf8View.toText(rawSql);
        List<Request.Parameter> parameters = chosen == null
                ? request.parameters()
                : chosen.stream().map(this::bound).toList();
        int count = isDescription() ? highestParameter(sql) : parameters.size();
        if (database != Database.POSTGRESQL || leg.database == Database.POSTGRESQL || count == 0) {
            return new Request(sql, parameters, request.wantsGeneratedKeys());
        }
        List<String> names =
                IntStream.rangeClosed(1, count).mapToObj(Integer::toString).toList();
        BoundSql converted = BoundSql.of(sql, names, database.rules(), BoundSql.Style.ANONYMOUS, "$");
        return new Request(
                converted.sql(),
                IntStream.range(0, converted.parameterCount())
                        .map(converted::bindOf)
                        .mapToObj(index -> index < parameters.size()
                                ? parameters.get(index)
                                : new Request.Parameter(Request.Direction.IN, Value.NULL))
                        .toList(),
                request.wantsGeneratedKeys());
    }

    /** Passes a member's rows to the client. The last completion is held back, to be the statement's ending. */
    private final class Shown implements ResultSink {
        private final boolean isWhole;
        private @Nullable Completion held;

        /** A whole answer may have several results; any other shares one with the other members'. */
        Shown(boolean isWhole) {
            this.isWhole = isWhole;
        }

        @Override
        public boolean reliesOnColumnTypes() {
            return client.reliesOnColumnTypes();
        }

        @Override
        public void onColumns(List<Column> columns) {
            release();
            if (!hasColumns) {
                hasColumns = true;
                client.onColumns(columns);
            }
        }

        @Override
        public boolean onRow(Row row) {
            hasRows = true;
            return client.onRow(row);
        }

        @Override
        public void onComplete(Completion completion) {
            release();
            held = isWhole ? completion : null;
        }

        @Override
        public void onNotice(String severity, RelayError notice) {
            client.onNotice(severity, notice);
        }

        @Override
        public void onEnd(@Nullable RelayError problem) {}

        private void release() {
            if (held != null) {
                client.onComplete(held);
                held = null;
                hasColumns = false;
            }
        }
    }
}
