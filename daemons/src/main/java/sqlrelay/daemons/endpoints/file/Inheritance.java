package sqlrelay.daemons.endpoints.file;

import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Names;
import sqlrelay.daemons.database.Database;
import sqlrelay.daemons.endpoints.Access;
import sqlrelay.daemons.endpoints.Audience;
import sqlrelay.daemons.endpoints.DefinedStatement;
import sqlrelay.daemons.endpoints.Endpoint;
import sqlrelay.daemons.endpoints.Handler;
import sqlrelay.daemons.endpoints.TableView;
import sqlrelay.daemons.endpoints.format.Format;
import sqlrelay.daemons.endpoints.format.Formats;

/** Makes the endpoint for one path from the sections that cover it. The last in the file supplies it. */
final class Inheritance {
    private final Source source;
    private final List<Section> covering;
    private final Section own;

    private Inheritance(Source source, List<Section> covering) {
        this.source = source;
        this.covering = covering;
        this.own = covering.get(covering.size() - 1);
    }

    static Map<List<String>, Endpoint> resolve(
            Source source, List<Section> sections, Formats formats, Database database) {
        Map<List<String>, Endpoint> byPath = new LinkedHashMap<>();
        for (Section section : sections) {
            Inheritance merged = new Inheritance(
                    source,
                    sections.stream()
                            .filter(other -> other.covers(section.segments))
                            .toList());
            if (merged.own != section && (section.usesTable() || !section.statements.isEmpty())) {
                source.warning(
                        section.place,
                        "the later location on line %d covers this one and answers for it; put that one first"
                                .formatted(merged.own.place.line()));
            }
            byPath.put(section.segments, merged.endpoint(formats, database));
        }
        return byPath;
    }

    private Endpoint endpoint(Formats formats, Database database) {
        Map<String, DefinedStatement> statements = SqlDirective.compile(source, own, database);
        TableView table = own.statements.isEmpty() ? table() : null;
        Handler handler = inherited(section -> section.handler).orElse(Handler.NONE);
        if (handler != Handler.DATA && (own.usesTable() || !statements.isEmpty())) {
            source.warning(own.place, "this location serves no data without SetHandler " + Handler.DATA);
        }
        check(table, statements);
        return new Endpoint(
                own.place,
                "/" + String.join("/", own.segments),
                own.segments,
                handler,
                audience(),
                inherited(section -> section.origins).orElse(Set.of()),
                output(formats),
                own.pathInfo,
                table,
                statements);
    }

    /** Restrictions are inherited. Being public is not, so that a location added later is not public by accident. */
    private Audience audience() {
        return requireNonNullElse(
                own.audience,
                inherited(section -> Audience.EVERYONE.equals(section.audience) ? null : section.audience)
                        .orElse(Audience.ANY_USER));
    }

    private Endpoint.Output output(Formats formats) {
        Section.Placed named = inherited(section -> section.format).orElse(null);
        Format format = named == null ? formats.json() : formats.find(named.text());
        if (format == null) {
            Section.Placed unknown = Objects.requireNonNull(named);
            source.error(
                    unknown.place(),
                    "there is no format " + unknown.text() + "; the formats are " + String.join(", ", formats.names()));
            format = formats.json();
        }
        // What an enclosing location says of its JSON or pages would be wrong for CSV.
        String type = format.isBuiltIn("CSV")
                ? requireNonNullElse(own.contentType, "text/csv")
                : inherited(section -> section.contentType).orElse("text/plain");
        String lower = type.toLowerCase(Locale.ROOT);
        boolean needsCharset = lower.startsWith("text/") && !lower.contains("charset");
        return new Endpoint.Output(format, needsCharset ? type + "; charset=utf-8" : type, own.hasEtags);
    }

    private @Nullable TableView table() {
        Section.Placed table = inherited(section -> section.table).orElse(null);
        if (table == null) {
            return null;
        }
        Access start = last(Access::isFixed)
                .or(() -> last(access -> access.kind() == Access.Kind.FULL_SCAN))
                .orElse(null);
        return new TableView(
                table.place(),
                new TableView.Name(inherited(section -> section.database).orElse(""), table.text()),
                own.columns,
                own.updatable,
                own.deletes,
                own.accesses,
                own.owners,
                start,
                own.filters,
                inherited(section -> section.pageSize).orElse(0));
    }

    private void check(@Nullable TableView table, Map<String, DefinedStatement> statements) {
        if (!own.statements.isEmpty() && own.usesTable()) {
            source.error(own.place, "a location has either SQL statements or a table's directives, not both");
        } else if (table == null && own.usesTable()) {
            source.warning(own.place, "this location has no Table, and will answer 500");
        }
        if (own.isTableScan && (own.accesses.size() > 1 || !own.pathInfo.names().isEmpty())) {
            source.error(own.place, "a location with Table ... scan can have filters, but no other plan or PathInfo");
        }
        List<String> used = statements.values().stream()
                .flatMap(statement -> statement.parameters().stream())
                .map(DefinedStatement.Parameter::name)
                .toList();
        own.parameters.values().stream()
                .filter(parameter -> !used.contains(parameter.name()))
                .forEach(parameter -> source.error(
                        parameter.place(),
                        "no SQL statement here has :" + parameter.name() + Names.suggestion(parameter.name(), used)));
        for (String name : own.pathInfo.names()) {
            if (!used.contains(name) && !own.owners.containsKey(name) && (table == null || !table.takes(name))) {
                source.error(own.pathInfoPlace, "PathInfo names " + name + ", which is no parameter of this location");
            }
        }
    }

    private Optional<Access> last(Predicate<Access> test) {
        return own.accesses.stream().filter(test).max(Comparator.comparingInt(own.accesses::indexOf));
    }

    private <T> Optional<T> inherited(Function<Section, @Nullable T> setting) {
        T value = null;
        for (Section section : covering) {
            T given = setting.apply(section);
            value = given == null ? value : given;
        }
        return Optional.ofNullable(value);
    }
}
