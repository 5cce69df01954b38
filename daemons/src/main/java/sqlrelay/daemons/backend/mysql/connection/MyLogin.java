package sqlrelay.daemons.backend.mysql.connection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.daemons.backend.mysql.connection.Authentication.Privacy;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyFramer;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyLink.Greeting;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.pool.Credentials;
import sqlrelay.daemons.pool.SignsOfLife;
import sqlrelay.daemons.sharing.connect.Dialer;

/** Logs in to a server, and then hands the socket to a {@link MyConnection}. */
public final class MyLogin extends ChannelInboundHandlerAdapter {
    private static final int PROTOCOL_VERSION = 10;
    private static final int LONGEST_PACKET = 1 << 16;
    private static final int LARGEST_PAYLOAD = 1 << 30;
    private static final int RESERVED_BYTES = 19;
    private static final int ESSENTIAL =
            MyProtocol.CLIENT_PROTOCOL_41 | MyProtocol.CLIENT_SECURE_CONNECTION | MyProtocol.CLIENT_PLUGIN_AUTH;
    private static final int ALWAYS = MyLink.CAPABILITIES
            & ~(MyProtocol.CLIENT_FOUND_ROWS | MyProtocol.CLIENT_IGNORE_SPACE | MyProtocol.CLIENT_INTERACTIVE);

    /** No such database or right to it, a wrong or expired password, a locked account. */
    private static final Set<Long> REFUSALS = Set.of(1044L, 1045L, 1049L, 1698L, 1820L, 1862L, 3118L, 4151L);

    /**
     * What it takes to reach one server as one user.
     *
     * @param options further capabilities
     */
    record Route(MyEndpoint endpoint, Dialer dialer, Credentials credentials, int options) {}

    record Hello(Greeting greeting, boolean takesBulk, long threadId, Authentication authentication) {}

    private final Route route;
    private final CompletableFuture<MyConnection> result = new CompletableFuture<>();
    private final MyFramer input = new MyFramer();
    private @Nullable Hello hello;
    private boolean securing;

    private MyLogin(Route route) {
        this.route = route;
    }

    /** Connects as this login, or as the connect string's if it is null. A login's variant is further capabilities. */
    public static CompletableFuture<MyConnection> connect(
            MyEndpoint endpoint, SignsOfLife signs, @Nullable Credentials login, EventLoop loop) {
        int options = login == null ? 0 : login.variant();
        return connect(new Route(endpoint, new Dialer(endpoint, signs), endpoint.credentials(login), options), loop);
    }

    static CompletableFuture<MyConnection> connect(Route route, EventLoop loop) {
        MyLogin login = new MyLogin(route);
        route.dialer().dial(loop, login, login.result);
        return login.result;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
        input.add((ByteBuf) bytes);
        while (!result.isDone() && input.hasHeader()) {
            if (input.length() > LONGEST_PACKET || securing) {
                throw notMysql();
            }
            if (!input.hasMessage()) {
                return;
            }
            int first = input.first();
            MyReader packet = new MyReader(input.payload());
            int sequence = input.skipPayload();
            if (first == MyProtocol.ERR) {
                throw refusal(MyErrors.read(packet));
            } else if (hello == null) {
                onGreeting(context, packet);
            } else if (first == MyProtocol.OK) {
                MyConnection connection = new MyConnection(context.channel(), route, hello);
                context.pipeline().remove(this);
                if (!result.complete(connection)) {
                    context.close();
                }
                return;
            } else {
                MyConnection.sendProof(context.channel(), hello.authentication().answer(packet), sequence);
            }
        }
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        input.release();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        result.completeExceptionally(route.dialer().unreachable("the server closed the connection during login"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        boolean garbled = failure instanceof RelayError error && error.kind() == ErrorKind.PROTOCOL_VIOLATION;
        result.completeExceptionally(garbled ? notMysql() : route.dialer().unreachable(failure));
    }

    private void onGreeting(ChannelHandlerContext context, MyReader packet) {
        if (packet.int1() != PROTOCOL_VERSION) {
            throw notMysql();
        }
        String version = packet.terminated();
        long threadId = Integer.toUnsignedLong(packet.int4());
        String nonce = packet.text(8);
        int offered = packet.skip(1).int2();
        Greeting greeting = new Greeting(version, packet.int1(), packet.int2());
        offered |= packet.int2() << 16;
        if ((offered & ESSENTIAL) != ESSENTIAL) {
            throw route.dialer().unreachable("its version is too old");
        }
        int restOfNonce = Math.max(13, packet.int1() - 8);
        int further = packet.skip(6).int4();
        boolean takesBulk = (offered & MyProtocol.CLIENT_LONG_PASSWORD) == 0
                && (further & MyProtocol.MARIADB_CLIENT_STMT_BULK_OPERATIONS) != 0;
        nonce += packet.text(12);
        String plugin = packet.skip(restOfNonce - 12L).terminated();

        boolean tls = wantsTls((offered & MyProtocol.CLIENT_SSL) != 0);
        Channel channel = context.channel();
        Authentication authentication =
                new Authentication(route.credentials(), privacy(channel, tls), plugin, nonce.getBytes(ISO_8859_1));
        hello = new Hello(greeting, takesBulk, threadId, authentication);
        int capabilities = (takesBulk ? ALWAYS & ~MyProtocol.CLIENT_LONG_PASSWORD : ALWAYS)
                | route.options()
                | (tls ? MyProtocol.CLIENT_SSL : 0);
        if (!tls) {
            respond(channel, capabilities, authentication, 1);
            return;
        }
        securing = true; // Bytes that come before TLS is up must not be believed.
        ByteBuf request = beginResponse(channel, capabilities);
        MyWriter.end(request, 0, 1);
        channel.writeAndFlush(request);
        route.dialer().startTls(channel).whenComplete((secured, failure) -> {
            if (failure != null || input.bytes().isReadable()) {
                exceptionCaught(context, failure != null ? failure : notMysql());
            } else {
                securing = false;
                respond(channel, capabilities, authentication, 2);
            }
        });
    }

    private boolean wantsTls(boolean offered) {
        String mode = route.endpoint().sslMode();
        if (mode.equals("disable") || route.endpoint().socket() != null) {
            return false;
        }
        if (!offered && !mode.equals("prefer")) {
            throw route.dialer().unreachable("the server offers no TLS, but sslmode is " + mode);
        }
        return offered;
    }

    private static Privacy privacy(Channel channel, boolean tls) {
        if (!tls && channel.remoteAddress() instanceof InetSocketAddress address) {
            return address.getAddress().isLoopbackAddress() ? Privacy.LOOPBACK : Privacy.OPEN;
        }
        return Privacy.PRIVATE;
    }

    private void respond(Channel channel, int capabilities, Authentication authentication, int sequence) {
        ByteBuf out = beginResponse(channel, capabilities);
        authentication.writeUser(out);
        MyWriter.terminated(out, route.endpoint().database());
        authentication.writePlugin(out);
        MyWriter.end(out, 0, sequence);
        channel.writeAndFlush(out);
    }

    private static ByteBuf beginResponse(Channel channel, int capabilities) {
        ByteBuf out = channel.alloc().buffer();
        MyWriter.begin(out);
        out.writeIntLE(capabilities).writeIntLE(LARGEST_PAYLOAD).writeByte(MyProtocol.UTF8MB4_GENERAL_CI);
        boolean hasFurther = (capabilities & MyProtocol.CLIENT_LONG_PASSWORD) == 0;
        return out.writeZero(RESERVED_BYTES)
                .writeIntLE(hasFurther ? MyProtocol.MARIADB_CLIENT_STMT_BULK_OPERATIONS : 0);
    }

    private RelayError refusal(RelayError error) {
        return REFUSALS.contains(error.number())
                ? new RelayError(ErrorKind.LOGIN_REFUSED, error.getMessage())
                        .withCodes(error.sqlState(), error.number())
                : route.dialer().unreachable(error.getMessage()).withCodes(error.sqlState(), error.number());
    }

    private RelayError notMysql() {
        return route.dialer().unreachable("it does not speak MySQL's protocol");
    }
}
