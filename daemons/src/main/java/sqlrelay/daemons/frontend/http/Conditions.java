package sqlrelay.daemons.frontend.http;

import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.endpoints.Refusal;
import sqlrelay.daemons.endpoints.format.Page;

/** A request's If-Match and If-None-Match. A null tag stands for data that has none. */
record Conditions(@Nullable String ifMatch, @Nullable String ifNoneMatch) {
    private static final ThreadLocal<MessageDigest> MD5 = ThreadLocal.withInitial(() -> Digest.named("MD5"));

    static Conditions of(HttpHeaders headers) {
        return new Conditions(all(headers, HttpHeaderNames.IF_MATCH), all(headers, HttpHeaderNames.IF_NONE_MATCH));
    }

    static String tagOf(Page body) {
        MessageDigest md5 = MD5.get();
        md5.update(body.array(), 0, body.size());
        return '"' + ByteBufUtil.hexDump(md5.digest()) + '"';
    }

    static Refusal failure() {
        return new Refusal(412, "The data does not meet the request's If-Match or If-None-Match; read it again.");
    }

    boolean areGiven() {
        return ifMatch != null || ifNoneMatch != null;
    }

    boolean areMetBy(@Nullable String tag) {
        return matches(tag) && (ifNoneMatch == null || !lists(ifNoneMatch, tag, true));
    }

    /** A successful read with its tag, or what takes its place. */
    Reply apply(Reply read, @Nullable String tag) {
        if (!matches(tag)) {
            throw failure();
        }
        Reply reply = areMetBy(tag) ? read : Reply.empty(304);
        return tag == null ? reply : reply.with(HttpHeaderNames.ETAG, tag);
    }

    private boolean matches(@Nullable String tag) {
        return ifMatch == null || lists(ifMatch, tag, false);
    }

    /** mod_ndb's clients send tags without quotes. */
    private static boolean lists(String header, @Nullable String tag, boolean allowsWeak) {
        for (String entry : header.split(",", -1)) {
            String given = entry.strip();
            given = allowsWeak && given.startsWith("W/") ? given.substring(2) : given;
            if (given.equals("*") || given.equals(tag) || ('"' + given + '"').equals(tag)) {
                return true;
            }
        }
        return false;
    }

    private static @Nullable String all(HttpHeaders headers, CharSequence name) {
        return headers.contains(name) ? String.join(",", headers.getAll(name)) : null;
    }
}
