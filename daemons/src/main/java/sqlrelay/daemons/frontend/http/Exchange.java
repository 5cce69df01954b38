package sqlrelay.daemons.frontend.http;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.endpoints.Endpoint;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.endpoints.format.Page;

/** One request, from its head to its answer. */
final class Exchange implements Outlet {
    private final Service service;
    private final HttpConnection connection;
    private final Caller caller;
    private final HttpHeaders headers;
    private final String target;
    private final boolean isHead;
    private final String method;
    private final @Nullable String contentType;
    private final CrossOrigin origin;
    private @Nullable Url url;
    private @Nullable Endpoint endpoint;
    private @Nullable Batch batch;

    Exchange(Service service, HttpConnection connection, Caller caller, HttpRequest request) {
        this.service = service;
        this.connection = connection;
        this.caller = caller;
        headers = request.headers();
        target = request.uri();
        isHead = request.method().equals(HttpMethod.HEAD);
        method = isHead ? "GET" : request.method().name();
        contentType = headers.get(HttpHeaderNames.CONTENT_TYPE);
        origin = CrossOrigin.of(headers);
    }

    /** Judges the head: either answers, or has the connection read the body and call {@link #answer}. */
    void admit() {
        try {
            url = Url.parse(target);
            Endpoint found = Admission.find(service, url);
            endpoint = found;
            if (method.equals("OPTIONS") && headers.contains(HttpHeaderNames.ACCESS_CONTROL_REQUEST_METHOD)) {
                send(origin.preflight(found));
                return;
            }
            if (!method.equals("GET")) {
                origin.requireConsent(found);
            }
            caller.identify(headers.get(HttpHeaderNames.AUTHORIZATION), service.hasClientCertificates())
                    .thenRun(() -> onIdentified(found))
                    .exceptionally(this::fail);
        } catch (RuntimeException refused) {
            fail(refused);
        }
    }

    void answer(byte[] body) {
        try {
            dispatch(requireNonNull(endpoint), requireNonNull(url), body)
                    .thenAccept(this::send)
                    .exceptionally(this::fail);
        } catch (RuntimeException refused) {
            fail(refused);
        }
    }

    @Override
    public boolean wantsBody() {
        return !isHead;
    }

    @Override
    public boolean sendPart(Reply reply, Runnable resume) {
        return connection.sendPart(connection.isStreaming() ? reply : dress(reply), resume);
    }

    private void onIdentified(Endpoint found) {
        if (caller.isClosed()) {
            return;
        }
        Admission.requireAudience(found, caller.user());
        Admission.requireData(found);
        if (!found.allows(method)) {
            send(Reply.empty(405).with(HttpHeaderNames.ALLOW, found.allowedMethods()));
        } else if (method.equals("GET")
                && isJsonRequest()
                && !found.output().format().isBuiltIn("JSON")) {
            send(Reply.empty(406));
        } else {
            caller.client().setLabel(found.path());
            connection.onAdmitted();
        }
    }

    private CompletableFuture<Reply> dispatch(Endpoint found, Url at, byte[] body) {
        Conditions conditions = Conditions.of(headers);
        return switch (found.handler()) {
            case DATA -> {
                boolean takesFields = method.equals("POST") || (method.equals("DELETE") && found.table() == null);
                Call call = new Call(
                        found, method, at, takesFields ? Bodies.fields(contentType, body) : Map.of(), conditions);
                yield attempt(operations -> operations.prepare(call, this));
            }
            case BATCH -> {
                Batch calls = new Batch(service, caller.user(), origin);
                batch = calls;
                if (conditions.areGiven()) {
                    throw new Refusal(412, "In a batch, each operation has its own ifMatch.");
                }
                calls.read(body);
                yield attempt(calls::prepare);
            }
            case OPENAPI -> attempt(operations -> Reports.openApi(service, operations));
            case DUMP_FORMAT -> completedFuture(Reports.format(service, at, conditions));
            case STATUS -> completedFuture(Reports.status(service, caller.user()));
            case NONE -> throw new IllegalStateException("a location without a handler was found");
        };
    }

    private CompletableFuture<Reply> attempt(Function<Operations, CompletableFuture<Operation>> prepare) {
        return new Attempts(service, caller, method.equals("GET"), connection::isStreaming, prepare).run();
    }

    private @Nullable Void fail(Throwable failure) {
        Refusal refusal =
                Failures.explain(Failures.unwrap(failure), method + " " + (endpoint == null ? "" : endpoint.path()));
        send(Failures.replyTo(batch == null ? refusal : batch.locate(refusal)));
        return null;
    }

    private void send(Reply reply) {
        connection.respond(dress(reply));
    }

    private Reply dress(Reply reply) {
        Reply dressed = reply;
        if (reply.isSuccess() && isJsonRequest()) {
            boolean isJson = endpoint != null && endpoint.output().format().isBuiltIn("JSON");
            if (reply.status() == 204) {
                dressed = Reply.of(200, Bodies.JSON_REQUEST, Page.of("{ }\n"));
            } else if (isJson) {
                dressed.with(HttpHeaderNames.CONTENT_TYPE, Bodies.JSON_REQUEST);
            }
        }
        if (endpoint != null) {
            origin.permit(endpoint, dressed);
        }
        return dressed;
    }

    private boolean isJsonRequest() {
        return contentType != null && Bodies.typeOf(contentType).equals(Bodies.JSON_REQUEST);
    }
}
