package sqlrelay.daemons.endpoints.plan;

import static sqlrelay.daemons.endpoints.format.Json.object;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import sqlrelay.daemons.endpoints.Access;
import sqlrelay.daemons.endpoints.DefinedStatement;
import sqlrelay.daemons.endpoints.Endpoint;
import sqlrelay.daemons.endpoints.Handler;
import sqlrelay.daemons.endpoints.TableView;
import sqlrelay.daemons.endpoints.format.Json;
import sqlrelay.daemons.endpoints.format.Page;
import sqlrelay.daemons.endpoints.plan.TablePlan.Named;

/** An OpenAPI 3.0 document, with the types that the tables have now. */
public final class OpenApi {
    private static final Map<String, Object> STRING = Map.of("type", "string");
    private static final Map<String, Object> ANY_OBJECT = Map.of("type", "object");

    private final String title;
    private final Map<String, Map<String, Object>> paths = new LinkedHashMap<>();

    public OpenApi(String title) {
        this.title = title;
    }

    /** Adds an endpoint that has no table. */
    public void add(Endpoint endpoint) {
        if (endpoint.handler() == Handler.BATCH) {
            Object operation = object(
                    "type", "object",
                    "required", List.of("url"),
                    "properties", object("method", STRING, "url", STRING, "body", ANY_OBJECT, "ifMatch", STRING));
            put(
                            endpoint,
                            false,
                            "POST",
                            List.of(),
                            object("200", response("Each result", "application/json", list(ANY_OBJECT))))
                    .put(
                            "requestBody",
                            object("required", true, "content", content("application/json", list(operation))));
        }
        if (endpoint.handler() == Handler.DATA) {
            endpoint.statements().forEach((method, statement) -> add(endpoint, method, statement));
        }
    }

    /** Throws a {@link Mismatch}, and adds nothing, if the endpoint does not fit its table. */
    public void add(Endpoint endpoint, TableView table, TablePlan plan) {
        if (!plan.mismatches().isEmpty()) {
            throw plan.mismatches().get(0);
        }
        List<String> keys = table.accesses().stream()
                .filter(Access::isLookup)
                .flatMap(access -> access.parameters().stream())
                .toList();
        boolean hasScan = table.accesses().stream().anyMatch(access -> !access.isLookup());
        Object row = schema(plan.columns(), true);
        Object result = !hasScan ? row : keys.isEmpty() ? list(row) : object("oneOf", List.of(row, list(row)));
        boolean hasPath = !endpoint.pathInfo().names().isEmpty();
        for (boolean inPath : hasPath ? List.of(false, true) : List.of(false)) {
            Map<String, Object> all = new LinkedHashMap<>();
            Map<String, Object> ofWrites = new LinkedHashMap<>();
            for (Named named : plan.parameters()) {
                boolean isSegment = inPath && endpoint.pathInfo().names().contains(named.name());
                all.put(named.name(), parameter(named, isSegment ? "path" : "query", isSegment));
                if (isSegment || keys.contains(named.name())) {
                    ofWrites.put(named.name(), parameter(named, isSegment ? "path" : "query", isSegment));
                }
            }
            for (String name : hasScan ? List.of(Paging.LIMIT, Paging.OFFSET) : List.<String>of()) {
                all.putIfAbsent(name, object("name", name, "in", "query", "schema", object("type", "integer")));
            }
            List<Object> writing = new ArrayList<>(ofWrites.values());
            writing.add(object("name", "If-Match", "in", "header", "schema", STRING));
            if (endpoint.allows("GET") && !table.accesses().isEmpty()) {
                put(endpoint, inPath, "GET", List.copyOf(all.values()), object("200", rows(endpoint, result)));
            }
            if (endpoint.allows("POST")) {
                put(
                                endpoint,
                                inPath,
                                "POST",
                                writing,
                                object("204", described(hasPath ? "Updated" : "Inserted, or with a key updated")))
                        .put("requestBody", body(plan.updatable()));
            }
            if (endpoint.allows("DELETE")) {
                put(endpoint, inPath, "DELETE", writing, object("204", described("Deleted")));
            }
        }
    }

    public Page page() {
        return Json.page(object(
                "openapi",
                "3.0.3",
                "info",
                object("title", title, "version", "1"),
                "components",
                object("securitySchemes", object("basic", object("type", "http", "scheme", "basic"))),
                "paths",
                paths));
    }

    private void add(Endpoint endpoint, String method, DefinedStatement statement) {
        List<String> segments = endpoint.pathInfo().names();
        boolean inPath = statement.parameters().stream()
                .map(DefinedStatement.Parameter::name)
                .toList()
                .containsAll(segments);
        List<Object> parameters = new ArrayList<>();
        List<Named> fields = new ArrayList<>();
        for (DefinedStatement.Parameter parameter : statement.parameters()) {
            Named named = new Named(parameter.name(), Field.parameter(parameter.name(), parameter.type()));
            if (inPath && segments.contains(parameter.name())) {
                parameters.add(parameter(named, "path", true));
            } else if (!parameter.isUser() && method.equals("POST")) {
                fields.add(named);
            } else if (!parameter.isUser()) {
                parameters.add(parameter(named, "query", !parameter.isOptional()));
            }
        }
        Map<String, Object> responses =
                object("200", rows(endpoint, statement.isSingleRow() ? ANY_OBJECT : list(ANY_OBJECT)));
        if (!method.equals("GET")) {
            responses.put("204", described("Done, with no result"));
        }
        Map<String, Object> operation = put(endpoint, inPath, method, parameters, responses);
        if (!fields.isEmpty()) {
            operation.put("requestBody", body(fields));
        }
    }

    private Map<String, Object> put(
            Endpoint endpoint, boolean inPath, String method, List<Object> parameters, Map<String, Object> responses) {
        responses.put("404", described("No data could be found"));
        responses.put("default", response("Why the request was refused", "text/plain", STRING));
        Map<String, Object> operation = object(
                "parameters", parameters,
                "responses", responses,
                "security", endpoint.audience().isPublic() ? List.of() : List.of(object("basic", List.of())));
        String segments = endpoint.pathInfo().names().stream()
                .map(name -> "/{" + name + "}")
                .collect(Collectors.joining());
        String path = (endpoint.path() + (inPath ? segments : "")).replace("//", "/");
        paths.computeIfAbsent(path, first -> object()).put(method.toLowerCase(Locale.ROOT), operation);
        return operation;
    }

    private static Object parameter(Named named, String place, boolean isRequired) {
        return object("name", named.name(), "in", place, "required", isRequired, "schema", schema(named.field()));
    }

    private static Object rows(Endpoint endpoint, Object schema) {
        Endpoint.Output output = endpoint.output();
        return response(
                "The data",
                output.contentType().split(";", -1)[0],
                output.format().isBuiltIn("JSON") ? schema : STRING);
    }

    private static Object body(List<Named> fields) {
        Map<String, Object> content = content("application/json", schema(fields, true));
        content.putAll(content("application/x-www-form-urlencoded", schema(fields, false)));
        return object("required", true, "content", content);
    }

    private static Object response(String description, String type, Object schema) {
        return object("description", description, "content", content(type, schema));
    }

    private static Object described(String description) {
        return object("description", description);
    }

    private static Map<String, Object> content(String type, Object schema) {
        return object(type, object("schema", schema));
    }

    private static Object list(Object items) {
        return object("type", "array", "items", items);
    }

    private static Object schema(List<Named> fields, boolean hasNulls) {
        Map<String, Object> properties = object();
        for (Named named : fields) {
            Map<String, Object> schema = schema(named.field());
            if (hasNulls && named.field().is(Field.Trait.NULLABLE)) {
                schema.put("nullable", true);
            }
            properties.put(named.name(), schema);
        }
        return object("type", "object", "properties", properties);
    }

    private static Map<String, Object> schema(Field field) {
        if (field.isWhole()) {
            return object(
                    "type",
                    "integer",
                    "format",
                    field.size() + (field.is(Field.Trait.UNSIGNED) ? 1 : 0) > Integer.SIZE ? "int64" : "int32");
        }
        if (field.type().isNumber() || field.is(Field.Trait.UNIX_TIME)) {
            return object("type", "number");
        }
        return switch (field.type()) {
            case BOOLEAN -> object("type", "boolean");
            case DATE -> object("type", "string", "format", "date");
            case TEXT ->
                field.size() > 0 ? object("type", "string", "maxLength", field.size()) : object("type", "string");
            default -> object("type", "string");
        };
    }
}
