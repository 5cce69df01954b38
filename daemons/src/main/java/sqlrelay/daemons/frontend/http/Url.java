package sqlrelay.daemons.frontend.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.handler.codec.http.QueryStringDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.endpoints.Endpoint;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.endpoints.plan.Arguments;
import sqlrelay.daemons.endpoints.plan.Input;
import sqlrelay.daemons.endpoints.plan.Paging;

/**
 * A request's target. Its text has one character for each byte, since a value may be binary.
 *
 * @param segments decoded, and without the empty one after a final slash
 * @param query still encoded
 */
record Url(List<String> segments, String query) {
    static Url parse(String target) {
        String relative = target.startsWith("/") ? target : target.replaceFirst("^(?i:https?)://[^/?]*/?", "/");
        if (!relative.startsWith("/")) {
            throw new Refusal(400, "The URL's path must start with a slash.");
        }
        int mark = relative.indexOf('?');
        int end = mark < 0 ? relative.length() : mark;
        List<String> segments = new ArrayList<>(4);
        for (int start = 1; start < end; ) {
            int slash = relative.indexOf('/', start);
            int stop = slash < 0 || slash > end ? end : slash;
            segments.add(decode(relative.substring(start, stop).replace("+", "%2B")));
            start = stop + 1;
        }
        return new Url(segments, mark < 0 ? "" : relative.substring(mark + 1));
    }

    /** A query string or a form. A name that comes again keeps its place and takes the later value. */
    static Map<String, Input> pairs(String encoded) {
        if (encoded.isEmpty()) {
            return Map.of();
        }
        Map<String, Input> pairs = new LinkedHashMap<>();
        for (int start = 0; start < encoded.length(); ) {
            int next = encoded.indexOf('&', start);
            String pair = encoded.substring(start, next < 0 ? encoded.length() : next);
            start += pair.length() + 1;
            int equals = pair.indexOf('=');
            if (!pair.isEmpty()) {
                pairs.put(
                        Utf8View.toText(decode(equals < 0 ? pair : pair.substring(0, equals))),
                        input(equals < 0 ? "" : decode(pair.substring(equals + 1))));
                Bodies.requireFewFields(pairs);
            }
        }
        return pairs;
    }

    List<String> path() {
        List<String> path = new ArrayList<>(segments.size());
        segments.forEach(segment -> path.add(Utf8View.toText(segment)));
        return path;
    }

    Arguments argumentsFor(Endpoint endpoint) {
        List<Input> rest = new ArrayList<>(2);
        for (int at = endpoint.segments().size(); at < segments.size(); at++) {
            rest.add(input(segments.get(at)));
        }
        return new Arguments(pairs(query), rest);
    }

    /** A relative reference to the same URL with another offset. Nothing of the request is in it unescaped. */
    String withOffset(long offset) {
        StringJoiner link = new StringJoiner("&", "?", "");
        pairs(query).forEach((name, value) -> {
            if (!name.equals(Paging.OFFSET) && value.bytes() != null) {
                link.add(encode(Utf8View.of(name)) + "=" + encode(new String(value.bytes(), ISO_8859_1)));
            }
        });
        return link.add(Paging.OFFSET + "=" + offset).toString();
    }

    private static Input input(String bytes) {
        return new Input(bytes.getBytes(ISO_8859_1), false);
    }

    private static String encode(String bytes) {
        return URLEncoder.encode(bytes, ISO_8859_1);
    }

    private static String decode(String encoded) {
        try {
            return QueryStringDecoder.decodeComponent(encoded, ISO_8859_1);
        } catch (IllegalArgumentException malformed) {
            throw new Refusal(
                    400, "A % in a URL or a form must be followed by two hex digits; write %25 for the sign.");
        }
    }
}
