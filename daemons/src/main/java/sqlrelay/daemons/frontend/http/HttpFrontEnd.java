package sqlrelay.daemons.frontend.http;

import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponseEncoder;
import sqlrelay.config.ListenerConfig;
import sqlrelay.daemons.auth.ServerTls;
import sqlrelay.daemons.endpoints.Limits;
import sqlrelay.daemons.endpoints.Limits.Limit;
import sqlrelay.daemons.frontend.FrontEnd;
import sqlrelay.daemons.instance.Instance;

/** Serves the URLs of an endpoints file. */
public final class HttpFrontEnd implements FrontEnd {
    private static final int PIECE_BYTES = 64 << 10;

    private final Instance instance;
    private volatile Service service;
    private volatile boolean isClosed;

    public HttpFrontEnd(Instance instance, ListenerConfig listener) {
        this.instance = instance;
        this.service = Service.load(instance, listener);
    }

    @Override
    public Runnable reconfigure(ListenerConfig next) {
        Service loaded = Service.load(instance, next);
        return () -> service = loaded;
    }

    @Override
    public void serve(Channel channel) {
        instance.authenticator().expectLogin(channel);
        Service current = service;
        ServerTls tls = current.tls();
        if (tls != null) {
            channel.pipeline().addLast(tls.newHandler(channel.alloc()));
        }
        Limits limits = current.site().limits();
        HttpDecoderConfig decoding = new HttpDecoderConfig()
                .setMaxInitialLineLength(limits.get(Limit.REQUEST_LINE))
                .setMaxHeaderSize(limits.get(Limit.HEADERS))
                .setMaxChunkSize(PIECE_BYTES);
        channel.pipeline()
                .addLast(
                        new HttpRequestDecoder(decoding), new HttpResponseEncoder(), new HttpConnection(this, channel));
    }

    /** Its connections end once they have answered, since no reload would reach them any more. */
    @Override
    public void close() {
        isClosed = true;
    }

    Instance instance() {
        return instance;
    }

    Service service() {
        return service;
    }

    boolean isClosed() {
        return isClosed;
    }
}
