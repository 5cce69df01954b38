package sqlrelay.client.wire;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketTimeoutException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.SocketChannel;
import java.util.concurrent.Future;

/** A Unix socket. Java 17's own streams over a channel have no timeout, and can't write while a read waits. */
public final class UnixTransport implements Transport {
    /** The JDK copies through a native buffer as large as each transfer, and keeps it. */
    private static final int TRANSFER_BYTES = 128 * 1024;

    private final SocketChannel channel;
    private int readTimeoutMillis;
    private volatile boolean timedOut;

    public UnixTransport(String path) throws IOException {
        channel = SocketChannel.open(UnixDomainSocketAddress.of(path));
    }

    @Override
    public InputStream input() {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one) < 0 ? -1 : one[0] & 0xff;
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                ByteBuffer buffer = ByteBuffer.wrap(bytes, offset, Math.min(length, TRANSFER_BYTES));
                return readTimeoutMillis == 0 ? channel.read(buffer) : readInTime(buffer);
            }
        };
    }

    @Override
    public OutputStream output() {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value});
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                for (int done = 0; done < length; ) {
                    done += channel.write(
                            ByteBuffer.wrap(bytes, offset + done, Math.min(length - done, TRANSFER_BYTES)));
                }
            }
        };
    }

    @Override
    public void setReadTimeout(int milliseconds) {
        readTimeoutMillis = milliseconds;
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private int readInTime(ByteBuffer buffer) throws IOException {
        Future<?> alarm = Alarms.after(readTimeoutMillis, () -> {
            timedOut = true;
            channel.close();
            return null;
        });
        try {
            return channel.read(buffer);
        } catch (AsynchronousCloseException closed) {
            throw timedOut ? new SocketTimeoutException() : closed;
        } finally {
            alarm.cancel(false);
        }
    }
}
