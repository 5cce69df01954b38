package sqlrelay.daemons.frontend.http;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.endpoints.Endpoint;
import sqlrelay.daemons.endpoints.Refusal;

/**
 * Where a browser says that a request comes from. A browser adds its saved login to any site's form, so a write from
 * another site needs the endpoint's consent. Other clients send neither header, and are not concerned.
 */
record CrossOrigin(@Nullable String origin, boolean isForeign) {
    private static final AsciiString FETCH_SITE = AsciiString.cached("sec-fetch-site");

    static CrossOrigin of(HttpHeaders headers) {
        String origin = headers.get(HttpHeaderNames.ORIGIN);
        String site = headers.get(FETCH_SITE);
        if (site != null) {
            return new CrossOrigin(origin, !site.equals("same-origin") && !site.equals("none"));
        }
        return new CrossOrigin(
                origin,
                origin != null
                        && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(headers.get(HttpHeaderNames.HOST)));
    }

    void requireConsent(Endpoint endpoint) {
        if (isForeign && !isListed(endpoint) && !endpoint.origins().contains("*")) {
            throw new Refusal(403, "Pages of other sites may not do this; AllowOrigin lets them.");
        }
    }

    Reply preflight(Endpoint endpoint) {
        requireConsent(endpoint);
        return Reply.empty(204)
                .with(HttpHeaderNames.ACCESS_CONTROL_ALLOW_METHODS, endpoint.allowedMethods())
                .with(HttpHeaderNames.ACCESS_CONTROL_ALLOW_HEADERS, "Authorization,Content-Type,If-Match,If-None-Match")
                .with(HttpHeaderNames.ACCESS_CONTROL_MAX_AGE, "600");
    }

    /** Lets the page read the reply, if it may. With a star it can't use the browser's saved login to do so. */
    void permit(Endpoint endpoint, Reply reply) {
        if (endpoint.origins().isEmpty()) {
            return;
        }
        reply.with(HttpHeaderNames.VARY, "Origin").with(HttpHeaderNames.ACCESS_CONTROL_EXPOSE_HEADERS, "ETag,Link");
        if (origin != null && isListed(endpoint)) {
            reply.with(HttpHeaderNames.ACCESS_CONTROL_ALLOW_ORIGIN, origin)
                    .with(HttpHeaderNames.ACCESS_CONTROL_ALLOW_CREDENTIALS, "true");
        } else if (endpoint.origins().contains("*")) {
            reply.with(HttpHeaderNames.ACCESS_CONTROL_ALLOW_ORIGIN, "*");
        }
    }

    private boolean isListed(Endpoint endpoint) {
        return origin != null && !origin.equals("*") && endpoint.origins().contains(origin);
    }
}
