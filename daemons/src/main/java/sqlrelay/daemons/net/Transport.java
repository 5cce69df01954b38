package sqlrelay.daemons.net;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollDomainSocketChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.Future;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The process's event loops, and the channel types that go with them: epoll on Linux, NIO elsewhere. */
public final class Transport implements AutoCloseable {
    public static final ByteBufAllocator ALLOCATOR = PooledByteBufAllocator.DEFAULT;

    private static final boolean EPOLL = Epoll.isAvailable();

    private static final long POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(Long.getLong("sqlrelay.poll", 60));

    private final EventLoopGroup loops;
    private final List<EventLoop> each = new ArrayList<>();
    private final AtomicInteger dialled = new AtomicInteger();

    public Transport(int loopCount) {
        loops = new MultiThreadIoEventLoopGroup(
                loopCount,
                new DefaultThreadFactory("relay-loop"),
                EPOLL
                        ? EpollIoHandler.newFactory(0, () -> new BriefPolling(POLL_NANOS, System::nanoTime))
                        : NioIoHandler.newFactory());
        loops.forEach(loop -> each.add((EventLoop) loop));
        loops.forEach(loop -> loop.terminationFuture().addListener(ended -> {
            if (!ended.isSuccess()) {
                reportDeath(ended.cause());
            }
        }));
    }

    /** Netty only logs what ends a loop. The process's handler must hear of it as something that can't be outlived. */
    private static void reportDeath(Throwable cause) {
        Thread thread = Thread.currentThread();
        thread.getUncaughtExceptionHandler()
                .uncaughtException(thread, new InternalError("an event loop has stopped: " + cause, cause));
    }

    /** One loop for every two cores, unless the system property {@code sqlrelay.loops} says otherwise. */
    public static int defaultLoopCount() {
        return Math.max(
                1, Integer.getInteger("sqlrelay.loops", Runtime.getRuntime().availableProcessors() / 2));
    }

    public static SocketAddress unixAddress(Path path) {
        return EPOLL ? new DomainSocketAddress(path.toString()) : UnixDomainSocketAddress.of(path);
    }

    /** A bootstrap for connecting to this address. */
    public static Bootstrap client(EventLoop loop, SocketAddress address) {
        Bootstrap bootstrap =
                new Bootstrap().group(loop).remoteAddress(address).option(ChannelOption.ALLOCATOR, ALLOCATOR);
        if (address instanceof InetSocketAddress) {
            return bootstrap
                    .channel(EPOLL ? EpollSocketChannel.class : NioSocketChannel.class)
                    .option(ChannelOption.SO_KEEPALIVE, true);
        }
        return bootstrap.channel(EPOLL ? EpollDomainSocketChannel.class : NioDomainSocketChannel.class);
    }

    /** A bootstrap for listening on this address. */
    public ServerBootstrap server(SocketAddress address) {
        return server(loops, address);
    }

    /** The same, for sockets that must be served on these loops. */
    public static ServerBootstrap server(EventLoopGroup loops, SocketAddress address) {
        ServerBootstrap bootstrap = new ServerBootstrap()
                .group(loops)
                .localAddress(address)
                .childOption(ChannelOption.ALLOCATOR, ALLOCATOR);
        if (address instanceof InetSocketAddress) {
            return bootstrap
                    .channel(EPOLL ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
                    .option(ChannelOption.SO_REUSEADDR, true)
                    .childOption(ChannelOption.SO_KEEPALIVE, true);
        }
        return bootstrap.channel(EPOLL ? EpollServerDomainSocketChannel.class : NioServerDomainSocketChannel.class);
    }

    public EventLoopGroup loops() {
        return loops;
    }

    /** Not the rotation that clients get: if each made the pool grow by one, they would all land on every other loop. */
    public EventLoop loopToDialOn() {
        return each.get(Math.floorMod(dialled.getAndIncrement(), each.size()));
    }

    /** Blocks until every loop has run the tasks that it has been given so far. */
    public void awaitTasks() {
        each.stream().map(loop -> loop.submit(() -> {})).toList().forEach(Future::awaitUninterruptibly);
    }

    @Override
    public void close() {
        loops.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
    }
}
