package sqlrelay.daemons.endpoints.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.session.Request;

/** A statement in the making. A request's values enter it only as binds. */
public final class Sql {
    /** A statement that gives a row only if the field's value would be stored as it is. */
    public record Guard(String field, Request request) {}

    private final Database database;
    private final StringBuilder text;
    private final List<Request.Parameter> parameters = new ArrayList<>(4);
    private final List<String> unchecked = new ArrayList<>(0);
    private final List<Guard> guards = new ArrayList<>(0);
    private @Nullable Request request;
    private boolean restsOnSizes;

    Sql(Database database, String start) {
        this.database = database;
        this.text = new StringBuilder(start.length() + 64).append(start);
    }

    /** Only once the statement is whole. */
    public Request request() {
        if (request == null) {
            request = new Request(text.toString(), parameters, false);
        }
        return request;
    }

    /** The names of the values that only the database can judge. */
    public List<String> unchecked() {
        return unchecked;
    }

    public List<Guard> guards() {
        return guards;
    }

    /** Whether it stores a value that would be changed, and not refused, if DDL had narrowed its column. */
    public boolean restsOnSizes() {
        return restsOnSizes;
    }

    /** Adds a column's new value. SQLite's columns keep whatever they are given. */
    void store(Field field, Value value) {
        restsOnSizes = restsOnSizes || (database != Database.SQLITE && Values.canBend(value));
        bind(field, value);
    }

    Sql add(String more) {
        text.append(more);
        return this;
    }

    /** Adds a placeholder and its value. */
    Sql bind(Value value) {
        supply(value);
        return database == Database.POSTGRESQL ? add("$").add(Integer.toString(parameters.size())) : add("?");
    }

    /** For a bound or a pattern, which Firebird would first fit to the column that it is compared with. */
    Sql bindInFull(Value value) {
        boolean isText = value.type() == ValueType.TEXT;
        if (database != Database.FIREBIRD
                || !(isText || value.type() == ValueType.DECIMAL || value.type() == ValueType.BIGINT)) {
            return bind(value);
        }
        String text = new String(requireNonNull(value.bytes()), UTF_8);
        String type = isText ? "VARCHAR(8000)" : "DECIMAL(18, " + new BigDecimal(text).scale() + ")";
        return add("CAST(").bind(value).add(" AS " + type + ")");
    }

    /** Adds the value of a placeholder that is in the text already. */
    void supply(Value value) {
        parameters.add(new Request.Parameter(Request.Direction.IN, value));
    }

    /** Adds an expression for a column's value. */
    Sql bind(Field field, Value value) {
        return field.is(Field.Trait.UNIX_TIME)
                ? add("FROM_UNIXTIME(").bind(value).add(")")
                : bind(value);
    }

    /** Checks a value, and refuses it by its {@code role} and name. */
    Value check(Field field, Input input, String role, String name) {
        if (field.type() == ValueType.UNKNOWN) {
            leaveUnchecked(name);
        }
        try {
            return Values.of(field, input, database);
        } catch (Misfit misfit) {
            throw Refusal.byCatalog(400, role + " " + Refusal.quoted(name) + " " + misfit.getMessage() + ".");
        }
    }

    void leaveUnchecked(String name) {
        if (!unchecked.contains(name)) {
            unchecked.add(name);
        }
    }

    void guard(String field, Sql test) {
        guards.add(new Guard(field, test.request()));
    }
}
