package sqlrelay.daemons.frontend.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ListenerConfig;
import sqlrelay.config.control.InstanceStatus.State;
import sqlrelay.config.control.View;
import sqlrelay.daemons.auth.ServerTls;
import sqlrelay.daemons.frontend.FrontEnd;
import sqlrelay.daemons.instance.Instance;

/** Serves {@code /metrics} for the whole process, and {@code /health} and {@code /ready} for its own instance. */
public final class MetricsFrontEnd implements FrontEnd {
    private static final long LIFETIME_SECONDS = 10;
    private static final String TEXT = "text/plain; charset=utf-8";

    private final Instance instance;
    private volatile @Nullable ServerTls tls;

    public MetricsFrontEnd(Instance instance, ListenerConfig listener) {
        this.instance = instance;
        this.tls = ServerTls.load(listener);
    }

    @Override
    public Runnable reconfigure(ListenerConfig next) {
        ServerTls loaded = ServerTls.load(next);
        return () -> tls = loaded;
    }

    @Override
    public void serve(Channel channel) {
        if (instance.authenticator().refusalOfAddress(channel) != null) {
            channel.close();
            return;
        }
        ServerTls current = tls;
        if (current != null) {
            channel.pipeline().addLast(current.newHandler(channel.alloc()));
        }
        Future<?> deadline = channel.eventLoop().schedule(() -> channel.close(), LIFETIME_SECONDS, TimeUnit.SECONDS);
        channel.closeFuture().addListener(closed -> deadline.cancel(false));
        channel.pipeline().addLast(new HttpServerCodec(), new OneRequest());
    }

    private FullHttpResponse answer(HttpRequest request) {
        if (request.decoderResult().isFailure()) {
            return text(HttpResponseStatus.BAD_REQUEST, "this port speaks HTTP");
        }
        if (!request.method().equals(HttpMethod.GET) && !request.method().equals(HttpMethod.HEAD)) {
            FullHttpResponse refusal = text(HttpResponseStatus.METHOD_NOT_ALLOWED, "use GET");
            refusal.headers().set(HttpHeaderNames.ALLOW, "GET, HEAD");
            return refusal;
        }
        return switch (new QueryStringDecoder(request.uri()).rawPath()) {
            case "/metrics" ->
                response(
                        HttpResponseStatus.OK,
                        Exposition.CONTENT_TYPE,
                        Exposition.of(instance.host().instances().stream()
                                .map(each -> each.monitor().status(0, 0))
                                .toList()));
            case "/health" -> text(HttpResponseStatus.OK, "ok");
            case "/ready" -> {
                State state = instance.monitor().status(0, 0).state();
                yield text(
                        state == State.SERVING ? HttpResponseStatus.OK : HttpResponseStatus.SERVICE_UNAVAILABLE,
                        View.words(state));
            }
            default -> text(HttpResponseStatus.NOT_FOUND, "try /metrics, /health or /ready");
        };
    }

    private static FullHttpResponse text(HttpResponseStatus status, String line) {
        return response(status, TEXT, (line + "\n").getBytes(UTF_8));
    }

    private static FullHttpResponse response(HttpResponseStatus status, String type, byte[] body) {
        FullHttpResponse response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body));
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, type)
                .setInt(HttpHeaderNames.CONTENT_LENGTH, body.length)
                .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
        return response;
    }

    /** One answer a connection, so that a caller who never reads can't pile up answers. */
    private final class OneRequest extends SimpleChannelInboundHandler<Object> {
        private boolean answered;

        @Override
        protected void channelRead0(ChannelHandlerContext context, Object message) {
            if (message instanceof HttpRequest request && !answered) {
                answered = true;
                context.writeAndFlush(answer(request)).addListener(ChannelFutureListener.CLOSE);
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close();
        }
    }
}
