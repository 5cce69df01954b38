package sqlrelay.daemons.endpoints.file;

import static java.util.Map.entry;
import static sqlrelay.daemons.endpoints.file.Directive.MANY;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import sqlrelay.core.ValueType;
import sqlrelay.daemons.endpoints.Access;
import sqlrelay.daemons.endpoints.Access.Condition;
import sqlrelay.daemons.endpoints.Access.Kind;
import sqlrelay.daemons.endpoints.Audience;
import sqlrelay.daemons.endpoints.DefinedStatement.Parameter;
import sqlrelay.daemons.endpoints.Endpoint.PathInfo;
import sqlrelay.daemons.endpoints.Handler;
import sqlrelay.daemons.endpoints.TableView.ColumnName;

/** The one-line directives of a location. */
final class Directives {
    static final Map<String, BiConsumer<Section, Directive>> BY_KEY = Map.ofEntries(
            entry("sethandler", Directives::setHandler),
            entry("database", (section, line) -> section.database = line.only("NAME")),
            entry("table", Directives::table),
            entry("format", (section, line) -> section.format = new Section.Placed(line.place(), line.only("NAME"))),
            entry("defaulttype", Directives::defaultType),
            entry("etags", (section, line) -> section.hasEtags = line.flag()),
            entry("columns", (section, line) -> columns(line).forEach(section::addColumn)),
            entry("allowupdate", (section, line) -> section.updatable.addAll(columns(line))),
            entry("deletes", (section, line) -> section.deletes = line.flag()),
            entry("primarykey", Directives::primaryKey),
            entry("uniqueindex", Directives::uniqueIndex),
            entry("orderedindex", Directives::orderedIndex),
            entry("filter", Directives::filter),
            entry("pathinfo", Directives::pathInfo),
            entry("pagesize", (section, line) -> section.pageSize = line.number(0)),
            entry("param", Directives::parameter),
            entry("singlerow", (section, line) -> section.isSingleRow = line.flag()),
            entry("require", Directives::require),
            entry("alloworigin", Directives::allowOrigin));

    private static final List<String> OPERATORS = List.of("=", "!=", "<", "<=", ">", ">=", "LIKE", "NOTLIKE");
    private static final Map<String, ValueType> TYPES = Map.of(
            "text", ValueType.TEXT,
            "integer", ValueType.BIGINT,
            "decimal", ValueType.DECIMAL,
            "double", ValueType.DOUBLE,
            "boolean", ValueType.BOOLEAN,
            "date", ValueType.DATE,
            "time", ValueType.TIME,
            "timestamp", ValueType.TIMESTAMP,
            "binary", ValueType.BINARY);

    private Directives() {}

    private static void setHandler(Section section, Directive line) {
        String name = line.only("HANDLER");
        section.handler = Stream.of(Handler.values())
                .filter(handler -> handler.toString().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> line.misuse("with one of " + List.of(Handler.values())));
    }

    private static void table(Section section, Directive line) {
        String usage = "NAME [scan [INDEX]]";
        List<String> words = line.expect(1, 3, usage);
        section.setTable(line.place(), words.get(0));
        if (words.size() > 1) {
            if (!words.get(1).equalsIgnoreCase("scan")) {
                throw line.misuse(usage);
            }
            section.isTableScan = true;
            section.addAccess(
                    new Access(line.place(), Kind.FULL_SCAN, words.size() > 2 ? words.get(2) : "", List.of(), false));
        }
    }

    private static void defaultType(Section section, Directive line) {
        String type = String.join(" ", line.expect(1, MANY, "TYPE"));
        if (!type.matches("[\\w.+-]+/[\\w.+-]+( ?;[ -~]*)?")) {
            throw line.misuse("with a content type, such as text/html");
        }
        section.contentType = type.strip();
    }

    private static List<ColumnName> columns(Directive line) {
        return line.expect(1, MANY, "COLUMN...").stream()
                .map(name -> new ColumnName(line.place(), name, name))
                .toList();
    }

    private static void primaryKey(Section section, Directive line) {
        section.addAccess(keyed(line, Kind.PRIMARY_KEY, "", line.expect(1, MANY, "PARAMETER..."), false));
    }

    private static void uniqueIndex(Section section, Directive line) {
        List<String> words = line.expect(2, MANY, "INDEX PARAMETER...");
        section.addAccess(keyed(line, Kind.UNIQUE_INDEX, words.get(0), words.subList(1, words.size()), false));
    }

    private static void orderedIndex(Section section, Directive line) {
        String usage = "INDEX PARAMETER... [[ASC]|[DESC]]";
        List<String> words = new ArrayList<>(line.expect(2, MANY, usage));
        String index = words.remove(0);
        boolean isDescending = words.removeIf("[DESC]"::equalsIgnoreCase);
        if ((words.removeIf("[ASC]"::equalsIgnoreCase) && isDescending) || words.isEmpty()) {
            throw line.misuse(usage);
        }
        section.addAccess(keyed(line, Kind.ORDERED_INDEX, index, words, isDescending));
    }

    private static Access keyed(Directive line, Kind kind, String index, List<String> names, boolean isDescending) {
        List<Condition> conditions = names.stream()
                .map(name -> new Condition(line.place(), "", "=", name, false))
                .toList();
        return new Access(line.place(), kind, index, conditions, isDescending);
    }

    private static void filter(Section section, Directive line) {
        List<String> words = line.expect(3, 3, "COLUMN OPERATOR PARAMETER");
        String operator = words.get(1).toUpperCase(Locale.ROOT);
        if (!OPERATORS.contains(operator)) {
            throw line.fault("the operator " + words.get(1) + " is not one of " + String.join(" ", OPERATORS));
        }
        section.addFilter(new Condition(line.place(), words.get(0), operator, words.get(2), false));
    }

    private static void pathInfo(Section section, Directive line) {
        String usage = "PARAMETER/PARAMETER/... [always]";
        List<String> words = line.expect(1, 2, usage);
        List<String> names = EndpointsFile.segments(words.get(0));
        if (names.isEmpty() || (words.size() == 2 && !words.get(1).equalsIgnoreCase("always"))) {
            throw line.misuse(usage);
        }
        section.pathInfo = new PathInfo(names, words.size() == 2);
        section.pathInfoPlace = line.place();
    }

    private static void parameter(Section section, Directive line) {
        String usage = "NAME text|integer|decimal|double|boolean|date|time|timestamp|binary [optional | default VALUE]";
        List<String> words = line.arguments();
        ValueType type = words.size() < 2 ? null : TYPES.get(words.get(1).toLowerCase(Locale.ROOT));
        boolean isOptional = words.size() == 3 && words.get(2).equalsIgnoreCase("optional");
        boolean hasDefault = words.size() == 4 && words.get(2).equalsIgnoreCase("default");
        if (type == null || (words.size() > 2 && !isOptional && !hasDefault)) {
            throw line.misuse(usage);
        }
        section.parameters.put(
                words.get(0),
                new Parameter(line.place(), words.get(0), type, words.size() > 2, hasDefault ? words.get(3) : null));
    }

    private static void require(Section section, Directive line) {
        String usage = "valid-user, user NAME..., all granted or all denied";
        List<String> words = line.expect(1, MANY, usage);
        Audience earlier = section.audience;
        if (words.size() > 1 && words.get(0).equalsIgnoreCase("user") && (earlier == null || earlier.users() != null)) {
            Set<String> users = new HashSet<>(words.subList(1, words.size()));
            if (earlier != null && earlier.users() != null) {
                users.addAll(earlier.users());
            }
            section.audience = new Audience(false, users);
        } else if (earlier != null) {
            throw line.fault("this location already has a Require; only lists of users add up");
        } else {
            section.audience = switch (String.join(" ", words).toLowerCase(Locale.ROOT)) {
                case "valid-user" -> Audience.ANY_USER;
                case "all granted" -> Audience.EVERYONE;
                case "all denied" -> new Audience(false, Set.of());
                default -> throw line.misuse(usage);
            };
        }
    }

    private static void allowOrigin(Section section, Directive line) {
        String usage = "with origins such as https://app.example.com, or *, or none";
        Set<String> origins = new HashSet<>(section.origins == null ? Set.of() : section.origins);
        for (String word : line.expect(1, MANY, usage)) {
            // As a browser writes it.
            String origin = word.toLowerCase(Locale.ROOT)
                    .replaceFirst("/$", "")
                    .replaceFirst("^(?:(https://.*):443|(http://.*):80)$", "$1$2");
            if (origin.matches("\\*|[a-z][a-z0-9+.-]*://[a-z0-9._:\\[\\]-]+")) {
                origins.add(origin);
            } else if (!origin.equals("none")) {
                throw line.misuse(usage);
            }
        }
        section.origins = origins;
    }
}
