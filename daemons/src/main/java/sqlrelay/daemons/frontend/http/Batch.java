package sqlrelay.daemons.frontend.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.endpoints.Endpoint;
import sqlrelay.daemons.endpoints.Handler;
import sqlrelay.daemons.endpoints.Limits.Limit;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.endpoints.format.Format;
import sqlrelay.daemons.endpoints.format.Json;
import sqlrelay.daemons.endpoints.plan.Input;

/** Several calls in one transaction. Each is let in as a request of its own would be, before any of them runs. */
final class Batch {
    private static final Set<String> TEXT_MEMBERS = Set.of("method", "url", "ifMatch", "ifNoneMatch");
    private static final String USAGE = "A batch is a JSON array of objects with method, url, body and ifMatch.";

    private final Service service;
    private final String user;
    private final CrossOrigin origin;
    private final List<Call> calls = new ArrayList<>();
    private int reads;

    /** The operation at work, counted from 1, or 0. */
    private int current;

    Batch(Service service, String user, CrossOrigin origin) {
        this.service = service;
        this.user = user;
        this.origin = origin;
    }

    void read(byte[] body) {
        Bodies.json(body, json -> {
            if (json.currentToken() != JsonToken.START_ARRAY) {
                throw Bodies.malformed(USAGE);
            }
            while (json.nextToken() != JsonToken.END_ARRAY) {
                current = calls.size() + 1;
                add(call(json));
            }
            current = 0;
            return calls;
        });
        if (calls.isEmpty()) {
            throw Bodies.malformed("The batch has no operations.");
        }
    }

    CompletableFuture<Operation> prepare(Operations operations) {
        List<Operation> prepared = new ArrayList<>();
        return each(() -> operations.prepare(calls.get(current - 1), null).thenAccept(operation -> {
                    prepared.add(operation);
                    operations.inserts().plan(operation.insert());
                }))
                .thenApply(all -> new Operation(true, false, () -> run(prepared)));
    }

    /** The refusal, with the operation that it is about. */
    Refusal locate(Refusal refusal) {
        return current == 0
                ? refusal
                : new Refusal(
                        refusal.status(),
                        "Operation %d failed, and the batch changed nothing.\n%s"
                                .formatted(current, refusal.getMessage()));
    }

    private CompletableFuture<Reply> run(List<Operation> prepared) {
        List<Object> results = new ArrayList<>();
        long[] heldBytes = {0};
        return each(() -> prepared.get(current - 1).work().get().thenAccept(reply -> {
                    Call call = calls.get(current - 1);
                    if (!call.isRead() && !reply.isSuccess()) {
                        throw Refusal.noData();
                    }
                    heldBytes[0] += reply.body().size();
                    if (heldBytes[0] > PageSink.HELD_BYTES) {
                        throw PageSink.tooMuch();
                    }
                    results.add(describe(call, reply));
                }))
                .thenApply(all -> Reply.of(200, Reply.JSON, Json.page(results)));
    }

    /** Runs the step for each operation in turn. Every turn waits on the last, so the stack stays shallow. */
    private CompletableFuture<Void> each(Supplier<CompletableFuture<Void>> step) {
        CompletableFuture<Void> done = completedFuture(null);
        for (int number = 1; number <= calls.size(); number++) {
            int turn = number;
            done = done.thenCompose(earlier -> {
                current = turn;
                return step.get();
            });
        }
        return done.thenRun(() -> current = 0);
    }

    private static Object describe(Call call, Reply reply) {
        Map<String, Object> result = Json.object("status", reply.status());
        for (String header : List.of(HttpHeaderNames.ETAG.toString(), Reply.LINK)) {
            if (reply.headers().contains(header)) {
                result.put(header, reply.headers().get(header));
            }
        }
        if (reply.status() == 200) {
            Format format = call.endpoint().output().format();
            String text = format.isRaw()
                    ? "\\x" + HexFormat.of().formatHex(reply.body().toBytes())
                    : reply.body().toString();
            result.put("body", format.isBuiltIn("JSON") ? new Json.Verbatim(text.strip()) : text);
        }
        return result;
    }

    private void add(Call call) {
        calls.add(call);
        reads += call.isRead() ? 1 : 0;
        requireAtMost(calls.size(), "operations", Limit.BATCH);
        requireAtMost(reads, "reads", Limit.BATCH_READS);
    }

    private void requireAtMost(int count, String what, Limit limit) {
        if (count > service.limit(limit)) {
            throw new Refusal(
                    413,
                    "A batch may have at most %d %s; %s sets the limit.".formatted(service.limit(limit), what, limit));
        }
    }

    private Call call(JsonParser json) throws IOException {
        if (json.currentToken() != JsonToken.START_OBJECT) {
            throw Bodies.malformed(USAGE);
        }
        Map<String, String> members = new HashMap<>();
        Map<String, Input> fields = Map.of();
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            JsonToken token = json.nextToken();
            if (name.equals("body")) {
                fields = Bodies.flatObject(json);
            } else if (TEXT_MEMBERS.contains(name) && token == JsonToken.VALUE_STRING) {
                members.put(name, json.getText());
            } else {
                throw Bodies.malformed(USAGE + " See the member " + Refusal.quoted(name) + ".");
            }
        }
        String method = members.getOrDefault("method", "GET").toUpperCase(Locale.ROOT);
        if (method.equals("GET") && !fields.isEmpty()) {
            throw Bodies.malformed("An operation with a body needs \"method\": \"POST\".");
        }
        Url url = Url.parse(Utf8View.of(members.getOrDefault("url", "")));
        Endpoint endpoint = Admission.find(service, url);
        origin.requireConsent(endpoint);
        Admission.requireAudience(endpoint, user);
        Admission.requireData(endpoint);
        if (endpoint.handler() != Handler.DATA || !endpoint.allows(method)) {
            throw new Refusal(400, "A batch can't " + Refusal.quoted(method) + " at " + endpoint.path() + ".");
        }
        return new Call(
                endpoint, method, url, fields, new Conditions(members.get("ifMatch"), members.get("ifNoneMatch")));
    }
}
