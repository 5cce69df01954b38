package sqlrelay.daemons.endpoints.plan;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.endpoints.DefinedStatement;
import sqlrelay.daemons.endpoints.DefinedStatement.Parameter;
import sqlrelay.daemons.endpoints.Endpoint;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.session.Description;

/** Binds a request to the statement of an SQL directive. */
public record StatementPlan(
        Endpoint endpoint, DefinedStatement statement, Database database, Presentation presentation) {

    /** An empty user stands for a client that has not logged in. */
    public Sql bind(Arguments arguments, Map<String, Input> body, String user) {
        Map<String, Input> given = new HashMap<>(arguments.query());
        given.putAll(arguments.fromPath(endpoint.pathInfo()));
        body.forEach((name, value) -> {
            if (name.equalsIgnoreCase(DefinedStatement.REMOTE_USER)
                    || statement.parameters().stream()
                            .noneMatch(parameter -> parameter.name().equals(name))) {
                throw new Refusal(400, "Field " + Refusal.quoted(name) + " is not one that this URL takes.");
            }
            if (given.put(name, value) != null) {
                throw new Refusal(400, "Field " + Refusal.quoted(name) + " is in the URL already.");
            }
        });
        Sql sql = new Sql(database, statement.sql().sql());
        for (Parameter parameter : placeholders()) {
            Input input = parameter.isUser() ? Input.of(user.isEmpty() ? null : user) : given.get(parameter.name());
            if (input == null && !parameter.isOptional()) {
                throw new Refusal(400, "Parameter " + Refusal.quoted(parameter.name()) + " is missing.");
            }
            sql.supply(sql.check(
                    field(parameter),
                    input == null ? Input.of(parameter.fallback()) : input,
                    "Parameter",
                    parameter.name()));
        }
        return sql;
    }

    public List<ValueType> placeholderTypes() {
        return placeholders().stream().map(parameter -> field(parameter).type()).toList();
    }

    /** Throws a {@link Mismatch} unless a request could be answered. */
    public void verify(Description description) {
        if (description.parameters().size() > statement.sql().parameterCount()) {
            throw new Mismatch(statement.place(), "write each parameter as :name");
        }
        if (!description.columns().isEmpty()) {
            presentation.renderer(description.columns(), !statement.isSingleRow());
        }
        for (Parameter parameter : statement.parameters()) {
            try {
                Values.of(field(parameter), Input.of(parameter.fallback()), database);
            } catch (Misfit misfit) {
                throw new Mismatch(parameter.place(), "the default of " + parameter.name() + " " + misfit.getMessage());
            }
        }
    }

    private List<Parameter> placeholders() {
        Parameter[] inOrder = new Parameter[statement.sql().parameterCount()];
        for (int at = 0; at < inOrder.length; at++) {
            inOrder[at] = statement.parameters().get(statement.sql().bindOf(at));
        }
        return List.of(inOrder);
    }

    /** Only PostgreSQL infers a parameter's type. Elsewhere an undeclared one is text. */
    private Field field(Parameter parameter) {
        boolean isText =
                parameter.isUser() || (parameter.type() == ValueType.UNKNOWN && database != Database.POSTGRESQL);
        return Field.parameter(parameter.name(), isText ? ValueType.TEXT : parameter.type());
    }
}
