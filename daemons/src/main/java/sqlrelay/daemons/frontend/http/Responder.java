package sqlrelay.daemons.frontend.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.codec.DateFormatter;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.AsciiString;
import java.util.Date;
import org.jspecify.annotations.Nullable;
import sqlrelay.daemons.endpoints.format.Page;
import sqlrelay.daemons.stats.HttpCounts;

/** Frames the answer to one request: whole and with its length, or in parts. */
final class Responder {
    /** Written in pieces, so that a slow reader's progress shows. */
    private static final int PIECE_BYTES = 32 << 10;

    private static final AsciiString TYPE_OPTIONS = AsciiString.cached("x-content-type-options");
    private static final AsciiString NO_SNIFFING = AsciiString.cached("nosniff");

    private record Stamp(long second, AsciiString text) {}

    private static volatile Stamp stamp = new Stamp(0, AsciiString.EMPTY_STRING);

    private final Channel channel;
    private final HttpCounts counts;
    private final boolean isHead;
    private final boolean isOldVersion;
    private boolean keepsAlive;
    private boolean hasBegun;

    /** Without a request, the answer is the connection's last. */
    Responder(Channel channel, HttpCounts counts, @Nullable HttpRequest request) {
        this.channel = channel;
        this.counts = counts;
        isHead = request != null && request.method().equals(HttpMethod.HEAD);
        isOldVersion = request != null && !request.protocolVersion().isKeepAliveDefault();
        keepsAlive = request != null && HttpUtil.isKeepAlive(request);
    }

    boolean keepsAlive() {
        return keepsAlive;
    }

    void closeAfterwards() {
        keepsAlive = false;
    }

    boolean hasBegun() {
        return hasBegun;
    }

    /** Sends what the reply's body holds so far, and empties it. */
    void sendPart(Reply reply) {
        if (!hasBegun) {
            if (isOldVersion) {
                keepsAlive = false;
            } else {
                reply.with(HttpHeaderNames.TRANSFER_ENCODING, HttpHeaderValues.CHUNKED);
            }
            writeHead(reply);
        }
        writeBody(reply.body());
        channel.flush();
    }

    void finish(Reply reply) {
        Page body = reply.body();
        if (!hasBegun) {
            if (!reply.isCut() || !reply.isSuccess()) {
                setLength(reply);
            }
            if (isHead || body.size() <= PIECE_BYTES) {
                ByteBuf content = isHead ? Unpooled.EMPTY_BUFFER : Unpooled.wrappedBuffer(body.array(), 0, body.size());
                channel.writeAndFlush(
                        new DefaultFullHttpResponse(
                                HttpVersion.HTTP_1_1,
                                status(reply),
                                content,
                                complete(reply),
                                EmptyHttpHeaders.INSTANCE),
                        channel.voidPromise());
                return;
            }
            writeHead(reply);
        }
        writeBody(body);
        channel.writeAndFlush(LastHttpContent.EMPTY_LAST_CONTENT, channel.voidPromise());
    }

    private static void setLength(Reply reply) {
        if (reply.status() != 204 && reply.status() != 304) {
            reply.headers().setInt(HttpHeaderNames.CONTENT_LENGTH, reply.body().size());
        }
    }

    private void writeHead(Reply reply) {
        channel.write(
                new DefaultHttpResponse(HttpVersion.HTTP_1_1, status(reply), complete(reply)), channel.voidPromise());
    }

    private void writeBody(Page body) {
        for (int at = 0; at < body.size(); at += PIECE_BYTES) {
            int length = Math.min(PIECE_BYTES, body.size() - at);
            ByteBuf piece = channel.alloc().ioBuffer(length).writeBytes(body.array(), at, length);
            channel.write(new DefaultHttpContent(piece), channel.voidPromise());
        }
        body.clear();
    }

    private static HttpResponseStatus status(Reply reply) {
        return HttpResponseStatus.valueOf(reply.status());
    }

    private HttpHeaders complete(Reply reply) {
        hasBegun = true;
        counts.countResponse(reply.status());
        HttpHeaders headers = reply.headers().add(HttpHeaderNames.DATE, date()).add(TYPE_OPTIONS, NO_SNIFFING);
        if (!keepsAlive || isOldVersion) {
            headers.add(HttpHeaderNames.CONNECTION, keepsAlive ? HttpHeaderValues.KEEP_ALIVE : HttpHeaderValues.CLOSE);
        }
        return headers;
    }

    @SuppressWarnings("JavaUtilDate") // Netty's formatter takes one.
    private static AsciiString date() {
        long millis = System.currentTimeMillis();
        Stamp last = stamp;
        if (last.second != millis / 1000) {
            last = new Stamp(millis / 1000, new AsciiString(DateFormatter.format(new Date(millis))));
            stamp = last;
        }
        return last.text;
    }
}
