package sqlrelay.federation;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Column;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.Value;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.session.Description;
import sqlrelay.federation.algebra.Table;
import sqlrelay.federation.algebra.Types;
import sqlrelay.federation.bind.Parameters;
import sqlrelay.federation.bind.QueryBinder;
import sqlrelay.federation.catalog.ServerCatalog;
import sqlrelay.federation.plan.Plan;
import sqlrelay.federation.run.Job;
import sqlrelay.federation.sql.ParsedStatement;
import sqlrelay.federation.sql.QueryParser;
import sqlrelay.federation.value.Errors;
import sqlrelay.federation.value.Type;

/** Takes one statement from its text to its plan. */
final class Preparation {
    static final List<Column> EXPLANATION = List.of(Column.of("QUERY PLAN", ValueType.TEXT));

    private final ServerCatalog catalog;
    private final Parameters parameters;
    private final ParsedStatement statement;
    private final @Nullable Table target;
    private final QueryBinder.Bound bound;
    private final List<Column> columns;

    /** There are no values when the statement is only described. */
    Preparation(String sql, List<ValueType> types, @Nullable List<Value> values, Job job, ServerCatalog catalog) {
        this.catalog = catalog;
        this.parameters = new Parameters(types, values);
        boolean isSharded = job.servers().shards().isPresent();

        ParsedStatement parsed;
        try {
            parsed = QueryParser.parse(sql);
        } catch (RelayError failure) {
            if (isSharded && failure.kind() == ErrorKind.DATABASE) {
                describeOnShard(sql, types);
            }
            throw isSharded ? beyondPlanner(failure) : failure;
        }
        statement = parsed;
        // A shard has all the tables, so its verdict on the query is the one server's.
        List<Column> described = isSharded
                ? describeOnShard(" ".repeat(statement.queryStart()) + sql.substring(statement.queryStart()), types)
                : List.of();
        Table table = statement.target() == null
                ? null
                : withFields(
                        catalog.table(statement.target().parts()),
                        statement.target().alias().columns());
        try {
            bound = QueryBinder.bind(
                    statement.query(),
                    table == null
                            ? List.of()
                            : table.fields().stream().map(Table.Field::type).toList(),
                    catalog,
                    parameters);
        } catch (RelayError failure) {
            throw isSharded ? beyondPlanner(failure) : failure;
        }
        if (bound.columns().isEmpty()) {
            throw Errors.unsupported("a result without columns");
        }
        columns = isSharded ? agreed(described) : bound.columns();
        target = table == null ? null : filled(table);
        if (target != null) {
            target.fields().forEach(field -> catalog.use(field.type()));
        }
    }

    boolean isReusable() {
        return bound.isReusable();
    }

    Description description() {
        List<Column> shown =
                statement.mode() != ParsedStatement.Mode.RUN ? EXPLANATION : target == null ? columns : List.of();
        return new Description(parameters.types().stream().map(Type::valueType).toList(), shown);
    }

    Prepared prepared() {
        Plan plan = Plan.of(bound.plan(), catalog::locality, target != null);
        return new Prepared(statement.mode(), plan, columns, target, Map.copyOf(parameters.assumed()), catalog.basis());
    }

    private List<Column> describeOnShard(String sql, List<ValueType> types) {
        return catalog.home(0).call(session -> session.describe(sql, types)).columns();
    }

    private List<Column> agreed(List<Column> described) {
        List<Type> types = Types.of(bound.plan());
        boolean agrees = described.size() == types.size()
                && IntStream.range(0, types.size())
                        .allMatch(at -> types.get(at).is(Type.Kind.OTHER)
                                || types.get(at).sql().equals(described.get(at).typeName()));
        if (!agrees) {
            throw Errors.unsupported(
                    "a result of the types "
                            + described.stream().map(Column::typeName).toList(),
                    "Cast each column to its type.");
        }
        return described;
    }

    private Table filled(Table table) {
        int count = bound.columns().size();
        if (count < requireNonNull(statement.target()).alias().columns().size()) {
            throw Errors.of("42601", "INSERT has more target columns than expressions");
        }
        return table.withFields(table.fields().subList(0, count));
    }

    private static Table withFields(Table table, List<String> names) {
        if (Set.copyOf(names).size() < names.size()) {
            throw Errors.of("42701", "a column is specified more than once");
        }
        return names.isEmpty()
                ? table
                : table.withFields(names.stream()
                        .map(name -> table.fields().stream()
                                .filter(field -> field.name().equals(name)
                                        || field.original().equals(name))
                                .findFirst()
                                .orElseThrow(() -> Errors.of(
                                        "42703",
                                        "column \"%s\" of relation \"%s\" does not exist"
                                                .formatted(name, table.name()))))
                        .toList());
    }

    /** What the server accepts and the planner does not is no mistake of the client's. */
    private static RelayError beyondPlanner(RelayError failure) {
        return failure.sqlState().startsWith("42") && !failure.sqlState().equals("42501")
                ? new RelayError(ErrorKind.UNSUPPORTED, "the planner can't read this query: " + failure.getMessage())
                : failure;
    }
}
