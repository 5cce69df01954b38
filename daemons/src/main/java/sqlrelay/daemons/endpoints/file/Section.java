package sqlrelay.daemons.endpoints.file;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Place;
import sqlrelay.daemons.endpoints.Access;
import sqlrelay.daemons.endpoints.Access.Condition;
import sqlrelay.daemons.endpoints.Audience;
import sqlrelay.daemons.endpoints.DefinedStatement.Parameter;
import sqlrelay.daemons.endpoints.Endpoint.PathInfo;
import sqlrelay.daemons.endpoints.Handler;
import sqlrelay.daemons.endpoints.TableView.ColumnName;

/** What one {@code <Location>} says itself. Both spellings fill it in. Null is for what it leaves to be inherited. */
final class Section {
    record Placed(Place place, String text) {}

    final Place place;
    final List<String> segments;
    final List<ColumnName> columns = new ArrayList<>();
    final List<ColumnName> updatable = new ArrayList<>();
    final List<Access> accesses = new ArrayList<>();
    final Map<String, Access> owners = new LinkedHashMap<>();
    final List<Condition> filters = new ArrayList<>();
    final Map<String, Placed> statements = new LinkedHashMap<>();
    final Map<String, Parameter> parameters = new LinkedHashMap<>();

    @Nullable
    Handler handler;

    @Nullable
    String database;

    @Nullable
    Placed table;

    @Nullable
    Placed format;

    @Nullable
    String contentType;

    @Nullable
    Audience audience;

    @Nullable
    Set<String> origins;

    @Nullable
    Integer pageSize;

    PathInfo pathInfo = new PathInfo(List.of(), false);
    Place pathInfoPlace;
    boolean hasEtags = true;
    boolean deletes;
    boolean isTableScan;
    boolean isSingleRow;

    private final Source source;

    Section(Source source, Place place, List<String> segments) {
        this.source = source;
        this.place = place;
        this.segments = segments;
        this.pathInfoPlace = place;
    }

    boolean covers(List<String> path) {
        return segments.size() <= path.size() && segments.equals(path.subList(0, segments.size()));
    }

    /** Whether it has any of the directives that only a table can answer. */
    boolean usesTable() {
        return !columns.isEmpty() || !updatable.isEmpty() || !accesses.isEmpty() || !filters.isEmpty() || deletes;
    }

    void setTable(Place at, String name) {
        if (table != null && !table.text.equals(name)) {
            throw new Source.Fault(at, "a location has one table, and this one's is " + table.text);
        }
        table = new Placed(at, name);
    }

    void addColumn(ColumnName column) {
        if (columns.stream()
                .noneMatch(other ->
                        other.name().equals(column.name()) && other.alias().equals(column.alias()))) {
            columns.add(column);
        }
    }

    void addAccess(Access access) {
        List<String> names = access.parameters();
        if (access.isLookup() && names.isEmpty()) {
            throw new Source.Fault(access.place(), "a key needs at least one parameter, or no request could choose it");
        }
        // A SELECT and a DELETE by the same key are one plan.
        if (accesses.stream().map(Section::outline).anyMatch(outline(access)::equals)) {
            return;
        }
        for (String name : new LinkedHashSet<>(names)) {
            requireNoFilter(name, access.place());
            Access earlier = owners.put(name, access);
            if (earlier != null) {
                source.warning(
                        access.place(),
                        "parameter %s now chooses this index, and not the one on line %d"
                                .formatted(name, earlier.place().line()));
            }
        }
        accesses.add(access);
    }

    void addFilter(Condition filter) {
        requireNoFilter(filter.operand(), filter.place());
        if (owners.containsKey(filter.operand())) {
            throw new Source.Fault(filter.place(), "parameter " + filter.operand() + " already belongs to an index");
        }
        filters.add(filter);
    }

    private void requireNoFilter(String parameter, Place at) {
        if (filters.stream().anyMatch(filter -> filter.operand().equals(parameter))) {
            throw new Source.Fault(at, "parameter " + parameter + " already belongs to a filter");
        }
    }

    private static List<Object> outline(Access access) {
        return List.of(
                access.kind(),
                access.index(),
                access.isDescending(),
                access.conditions().stream()
                        .map(each -> List.of(each.column(), each.operator(), each.operand(), each.isConstant()))
                        .toList());
    }
}
