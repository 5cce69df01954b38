package sqlrelay.daemons.backend.postgres.state;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.backend.postgres.connection.Signature;
import sqlrelay.daemons.backend.postgres.monitor.KnownStatements;
import sqlrelay.daemons.backend.postgres.monitor.PgMonitor;
import sqlrelay.daemons.classify.postgres.Classification;
import sqlrelay.daemons.classify.postgres.PgClassifier;
import sqlrelay.daemons.classify.postgres.TextRules;
import sqlrelay.daemons.pgwire.PgReader;

/** A statement that a client has prepared, with all that it takes to prepare it again on another connection. */
public final class ClientStatement {
    /** These literals get their value when the statement is prepared, so one client's copy won't do for another. */
    private static final Pattern CLOCK_LITERAL = Pattern.compile("(?i)'\\s*(now|today|tomorrow|yesterday)\\b");

    public enum State {
        /** The server has not answered its Parse yet. */
        PENDING,
        READY,
        FAILED
    }

    /** Statements with equal keys can stand in for each other. */
    private record Key(
            String sql,
            @Nullable Signature signature,
            ParseContext context,
            @Nullable Object owner) {}

    private final String name;
    private final String sql;
    private final List<Integer> declaredTypes;
    private final boolean fromSql;
    private State state = State.PENDING;
    private @Nullable Signature signature;
    private @Nullable PgClassifier classifiedBy;
    private @Nullable TextRules classifiedUnder;
    private @Nullable Classification classification;
    private @Nullable Key key;

    /**
     * A statement that is still pending.
     *
     * @param fromSql whether the text is a whole PREPARE statement
     */
    public ClientStatement(String name, String sql, List<Integer> declaredTypes, boolean fromSql) {
        this.name = name;
        this.sql = sql;
        this.declaredTypes = declaredTypes;
        this.fromSql = fromSql;
    }

    /** The statement of a Parse. */
    public static ClientStatement ofParse(PgReader reader) {
        ClientStatement statement = new ClientStatement(
                ClientStatements.significant(reader.string()), reader.string(), reader.types(), false);
        reader.expectEnd();
        return statement;
    }

    /** The text of a Query. */
    public static ClientStatement ofQuery(PgReader reader) {
        ClientStatement statement = new ClientStatement("", reader.string(), List.of(), false);
        reader.expectEnd();
        return statement;
    }

    public String name() {
        return name;
    }

    public String sql() {
        return sql;
    }

    public boolean isFromSql() {
        return fromSql;
    }

    /** The types to prepare it with: like the server, the relay keeps those that were resolved the first time. */
    public List<Integer> parameterTypes() {
        return signature == null ? declaredTypes : signature.parameterTypes();
    }

    public State state() {
        return state;
    }

    public void setState(State state) {
        this.state = state;
    }

    public @Nullable Signature signature() {
        return signature;
    }

    public void setSignature(Signature signature) {
        this.signature = signature;
        key = null;
    }

    public Classification classify(PgClassifier classifier, TextRules rules) {
        if (classification == null || classifiedBy != classifier || !rules.equals(classifiedUnder)) {
            classification = classifier.classify(sql, rules);
            classifiedBy = classifier;
            classifiedUnder = rules;
        }
        return classification;
    }

    /**
     * What its copy is kept under on a connection. Clients share a copy only if its plan can't depend on their values,
     * because the server picks a generic plan by the history of the values that it has seen.
     */
    public Object key(ParseContext context) {
        return keyIn(context);
    }

    /** What the outcome of its first Parse is remembered under. */
    public KnownStatements.Key parseKey(SessionState session, PgMonitor monitor) {
        return new KnownStatements.Key(
                sql,
                declaredTypes,
                session.context(),
                session.client().identity().databaseLogin(),
                monitor.catalog().knowledge().epoch());
    }

    public boolean isShared(ParseContext context) {
        return keyIn(context).owner() == null;
    }

    private Key keyIn(ParseContext context) {
        if (key == null || !key.context().equals(context)) {
            boolean anyValue = parameterTypes().isEmpty() || (classification != null && classification.plan() != null);
            boolean shared = anyValue && !CLOCK_LITERAL.matcher(sql).find();
            key = new Key(sql, signature, context, shared ? null : this);
        }
        return key;
    }
}
