package sqlrelay.daemons.frontend.http;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.auth.Addresses;
import sqlrelay.daemons.endpoints.Limits.Limit;
import sqlrelay.daemons.endpoints.format.Page;

/**
 * One socket: its requests in turn, and the limits on their size and pace. A body is read only once its request has
 * been let in.
 *
 * <pre>IDLE -> ADMITTING -> RECEIVING -> ANSWERING -> IDLE, and from any of them to CLOSING</pre>
 */
final class HttpConnection extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(HttpConnection.class);

    /** A refused request's body up to this size is skipped, and the connection kept. */
    private static final int SKIPPED_BYTES = 64 << 10;

    private static final int LEAST_BYTES_PER_SECOND = 1000;

    /** Closing with input unread would reset the connection, and might destroy the answer that explains why. */
    private static final int LINGER_SECONDS = 1;

    private enum State {
        IDLE,
        ADMITTING,
        RECEIVING,
        ANSWERING,
        CLOSING
    }

    private final HttpFrontEnd frontEnd;
    private final Channel channel;
    private final Caller caller;
    private final Queue<Object> inbox = new ArrayDeque<>(4);
    private final Future<?> clock;
    private State state = State.IDLE;
    private Responder responder;
    private @Nullable Exchange exchange;
    private @Nullable Page body;
    private @Nullable Runnable whenWritable;
    private long unreadBytes;
    private boolean awaitsContinue;
    private boolean isAdvancing;
    private boolean readGaveMessage;
    private boolean hasPartOfHead;
    private int seconds;
    private int stalledSeconds;
    private long backlog;

    HttpConnection(HttpFrontEnd frontEnd, Channel channel) {
        this.frontEnd = frontEnd;
        this.channel = channel;
        this.caller = new Caller(frontEnd.instance(), channel, this::disconnect);
        this.responder = newResponder(null);
        this.clock = channel.eventLoop().scheduleWithFixedDelay(this::onSecond, 1, 1, TimeUnit.SECONDS);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        readGaveMessage = true;
        inbox.add(message);
        advance();
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (!readGaveMessage
                && state == State.IDLE
                && !hasPartOfHead
                && channel.config().isAutoRead()) {
            hasPartOfHead = true;
            seconds = 0;
        }
        readGaveMessage = false;
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (channel.isWritable()) {
            stalledSeconds = 0;
            Runnable resume = whenWritable;
            whenWritable = null;
            if (resume != null) {
                resume.run();
            }
            advance();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        clock.cancel(false);
        stop();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        LOG.debug("{}: HTTP connection failed: {}", Addresses.describe(channel), cause.toString());
        channel.close();
    }

    /** The request may go on to its body. */
    void onAdmitted() {
        if (state == State.ADMITTING) {
            if (awaitsContinue) {
                awaitsContinue = false;
                channel.writeAndFlush(new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.CONTINUE));
            }
            enter(State.RECEIVING);
            advance();
        }
    }

    /** False if nothing more should come until {@code resume} is run. */
    boolean sendPart(Reply reply, Runnable resume) {
        responder.sendPart(reply);
        whenWritable = channel.isWritable() ? null : resume;
        return whenWritable == null;
    }

    boolean isStreaming() {
        return responder.hasBegun();
    }

    void respond(Reply reply) {
        if (state == State.CLOSING) {
            return;
        }
        if (responder.hasBegun() && !reply.isSuccess()) {
            // The missing last chunk is all that can tell the client.
            stop();
            channel.close();
            return;
        }
        if (unreadBytes > SKIPPED_BYTES || awaitsContinue || frontEnd.isClosed()) {
            responder.closeAfterwards();
        }
        responder.finish(reply);
        exchange = null;
        whenWritable = null;
        if (responder.keepsAlive()) {
            enter(State.IDLE);
            advance();
            return;
        }
        boolean lingers = unreadBytes > 0;
        stop();
        channel.writeAndFlush(Unpooled.EMPTY_BUFFER)
                .addListener(sent -> channel.eventLoop()
                        .schedule(() -> channel.close(), lingers ? LINGER_SECONDS : 0, TimeUnit.SECONDS));
    }

    private void advance() {
        if (isAdvancing) {
            return;
        }
        isAdvancing = true;
        try {
            while (!inbox.isEmpty() && takesInput()) {
                Object message = inbox.remove();
                try {
                    take(message);
                } finally {
                    ReferenceCountUtil.release(message);
                }
            }
        } finally {
            isAdvancing = false;
        }
        // Reading goes on while nothing waits, so that a client that leaves is noticed.
        if (channel.config().isAutoRead() != inbox.isEmpty()) {
            channel.config().setAutoRead(inbox.isEmpty());
        }
    }

    private boolean takesInput() {
        return switch (state) {
            case IDLE -> channel.isWritable();
            case RECEIVING, CLOSING -> true;
            case ADMITTING, ANSWERING -> false;
        };
    }

    /** Anything else is what is left of a refused request. */
    private void take(Object message) {
        if (state == State.IDLE && message instanceof HttpRequest request) {
            onHead(request);
        } else if (state == State.RECEIVING && message instanceof HttpContent content) {
            onContent(content);
        }
    }

    private void onHead(HttpRequest request) {
        enter(State.ADMITTING);
        Service service = frontEnd.service();
        responder = newResponder(request);
        Throwable malformed = request.decoderResult().cause();
        unreadBytes = malformed == null ? HttpUtil.getContentLength(request, 0L) : 0;
        awaitsContinue = unreadBytes > 0 && HttpUtil.is100ContinueExpected(request);
        if (malformed instanceof TooLongHttpLineException) {
            refuse(414, tooLong("The URL", service, Limit.REQUEST_LINE));
        } else if (malformed instanceof TooLongHttpHeaderException) {
            refuse(431, tooLong("The headers", service, Limit.HEADERS));
        } else if (malformed != null) {
            refuse(400, "Bad request.\nIt is not well-formed HTTP/1.1.");
        } else if (request.headers().contains(HttpHeaderNames.TRANSFER_ENCODING)) {
            refuse(411, "Send the body with a Content-Length, and not in chunks.");
        } else if (unreadBytes > service.limit(Limit.BODY)) {
            refuse(413, tooLong("The body", service, Limit.BODY));
        } else {
            body = unreadBytes > 0 ? new Page() : null;
            Exchange next = new Exchange(service, this, caller, request);
            exchange = next;
            next.admit();
        }
    }

    private void onContent(HttpContent content) {
        if (content.decoderResult().isFailure()) {
            refuse(400, "Bad request.\nThe body is incomplete.");
            return;
        }
        if (body != null) {
            unreadBytes -= content.content().readableBytes();
            body.write(ByteBufUtil.getBytes(content.content()));
        }
        if (content instanceof LastHttpContent && exchange != null) {
            byte[] whole = body == null ? Bodies.NONE : body.toBytes();
            enter(State.ANSWERING);
            exchange.answer(whole);
        }
    }

    private void onSecond() {
        Service service = frontEnd.service();
        int timeout = service.limit(Limit.TIMEOUT);
        if (!channel.isWritable() || state == State.CLOSING) {
            long pending = channel.bytesBeforeWritable();
            stalledSeconds = pending == backlog ? stalledSeconds + 1 : 0;
            backlog = pending;
            if (stalledSeconds >= timeout) {
                channel.close();
            }
            return;
        }
        seconds++;
        int earned = body == null ? 0 : body.size() / LEAST_BYTES_PER_SECOND;
        if ((state == State.RECEIVING || hasPartOfHead) && seconds > timeout + earned) {
            refuse(408, "The request did not arrive within %s, %d s.".formatted(Limit.TIMEOUT, timeout));
        } else if (state == State.IDLE
                && !hasPartOfHead
                && (seconds > service.limit(Limit.KEEP_ALIVE) || frontEnd.isClosed())) {
            closeWhenSent();
        }
    }

    private void disconnect(RelayError reason) {
        if (state == State.IDLE || state == State.CLOSING) {
            closeWhenSent();
        } else {
            // A commit may be on its way, and the client must not take this for leave to send it again.
            refuse(503, reason.fullText() + (state == State.ANSWERING ? "; " + Failures.IN_DOUBT : "."));
        }
    }

    /** Answers, and ends the connection. */
    private void refuse(int status, String why) {
        if (state == State.IDLE) {
            responder = newResponder(null);
        }
        unreadBytes = Long.MAX_VALUE;
        respond(Reply.text(status, why));
    }

    private void closeWhenSent() {
        stop();
        channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> channel.close());
    }

    private void stop() {
        enter(State.CLOSING);
        exchange = null;
        caller.close();
        advance();
    }

    private void enter(State next) {
        state = next;
        seconds = 0;
        hasPartOfHead = false;
        body = next == State.RECEIVING ? body : null;
    }

    private Responder newResponder(@Nullable HttpRequest request) {
        return new Responder(channel, frontEnd.instance().monitor().http(), request);
    }

    private static String tooLong(String what, Service service, Limit limit) {
        return "%s may have at most %d bytes; %s sets the limit.".formatted(what, service.limit(limit), limit);
    }
}
