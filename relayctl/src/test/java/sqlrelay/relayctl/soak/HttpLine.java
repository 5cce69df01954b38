package sqlrelay.relayctl.soak;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A client of the HTTP endpoints. No request may find what an earlier one left in its session. */
final class HttpLine implements Line {
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .sslContext(Tls.clientContext())
            .build();
    private static final String LOGIN =
            "Basic " + Base64.getEncoder().encodeToString((Site.USER + ":" + Site.PASSWORD).getBytes(UTF_8));
    private static final Pattern NUMBER = Pattern.compile("\": ?\"?(-?\\d+)");

    private final String address;
    private boolean isInDoubt;

    HttpLine(String address) {
        this.address = address;
    }

    static String endpoints(Dialect dialect) {
        StringBuilder file = new StringBuilder("<Location />\nSetHandler ndb-cluster\n</Location>\n");
        file.append("<Location /batch>\nSetHandler ndb-exec-batch\n</Location>\n");
        file.append(location("marker", "POST " + dialect.setMarker(7), List.of()));
        file.append(location("pin", "POST create temporary table mine (n int)", List.of()));
        for (Query query : Query.values()) {
            String method = query.reads() ? "GET " : "POST ";
            file.append(location(query.name(), method + query.named(dialect), query.parameters()));
        }
        return file.toString();
    }

    @Override
    public List<Long> read(Call call) throws SQLException {
        String body = send(request(call.query() + "?" + fields(call, "%s=%d", "&")));
        return NUMBER.matcher(body)
                .results()
                .map(found -> Long.valueOf(found.group(1)))
                .toList();
    }

    @Override
    public void write(List<Call> calls) throws SQLException {
        if (calls.size() == 1) {
            post(calls.get(0).query().name(), json(calls.get(0)));
        } else {
            post(
                    "batch",
                    calls.stream()
                            .map(call -> "{\"method\":\"POST\",\"url\":\"/%s\",\"body\":%s}"
                                    .formatted(call.query(), json(call)))
                            .collect(joining(",", "[", "]")));
        }
    }

    @Override
    public boolean isInDoubt() {
        return isInDoubt;
    }

    /** A batch can't ask for a rollback, so this one ends with a value that its column can't take. */
    @Override
    public void rehearse(List<Call> calls) throws SQLException {
        List<Call> doomed = new ArrayList<>(calls);
        doomed.add(Call.of(Query.RECORD, 0L, 0L, 0L, -1L));
        try {
            write(doomed);
        } catch (SQLException failure) {
            if (failure.getErrorCode() == 409) {
                return;
            }
            throw failure;
        }
        throw new AssertionError("a batch that breaks a constraint succeeded");
    }

    @Override
    public long setMarker(long value) throws SQLException {
        post("marker", "{}");
        return 0;
    }

    @Override
    public void pin() throws SQLException {
        post("pin", "{}");
    }

    @Override
    public void cancel() {
        throw new UnsupportedOperationException("an HTTP client can only hang up");
    }

    @Override
    public boolean recover() {
        return true;
    }

    @Override
    public void close() {}

    private void post(String path, String body) throws SQLException {
        send(request(path).header("Content-Type", "application/json").POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(address + "/" + path)).header("Authorization", LOGIN);
    }

    private String send(HttpRequest.Builder request) throws SQLException {
        isInDoubt = true;
        HttpResponse<String> response;
        try {
            response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
        } catch (IOException | InterruptedException lost) {
            throw new SQLException("no whole answer", "08006", lost);
        }
        int status = response.statusCode();
        if (status >= 300) {
            isInDoubt = response.body().contains("may or may not");
            throw new SQLException(response.body(), status == 403 ? "42501" : "HT" + status, status);
        }
        return response.body();
    }

    private static String json(Call call) {
        return "{" + fields(call, "\"%s\":%d", ",") + "}";
    }

    private static String fields(Call call, String format, String separator) {
        List<String> names = call.query().parameters();
        return IntStream.range(0, names.size())
                .mapToObj(at -> format.formatted(names.get(at), call.values().get(at)))
                .collect(joining(separator));
    }

    private static String location(String path, String statement, List<String> parameters) {
        String types =
                parameters.stream().map(name -> "Param " + name + " integer\n").collect(joining());
        return "<Location /%s>\nSQL %s;\n%s</Location>\n".formatted(path, statement, types);
    }
}
