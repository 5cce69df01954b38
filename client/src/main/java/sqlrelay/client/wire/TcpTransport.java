package sqlrelay.client.wire;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.UnknownHostException;

/** A TCP connection, with or without TLS. */
public final class TcpTransport implements Transport {
    private final Socket plain;
    private Socket socket;

    private TcpTransport(Socket socket) {
        this.plain = socket;
        this.socket = socket;
    }

    /** Tries each of the host's addresses in turn. */
    public static TcpTransport connect(String host, int port, int timeoutMillis) throws IOException {
        IOException last = new UnknownHostException(host);
        for (InetAddress address : InetAddress.getAllByName(host)) {
            Socket socket = new Socket(Proxy.NO_PROXY);
            try {
                socket.setTcpNoDelay(true);
                boolean local = address.isLoopbackAddress();
                // A timeout leaves the JDK's socket non-blocking, at three system calls for each later read.
                socket.connect(new InetSocketAddress(address, port), local ? 0 : timeoutMillis);
                if (!local) {
                    socket.setKeepAlive(true);
                }
                return new TcpTransport(socket);
            } catch (IOException failure) {
                socket.close();
                last = failure;
            }
        }
        throw last;
    }

    /** Puts TLS over a connected socket. */
    public interface Handshake {
        Socket over(Socket plain) throws IOException;
    }

    public void startTls(Handshake handshake, int timeoutMillis) throws IOException {
        try {
            plain.setSoTimeout(timeoutMillis);
            socket = handshake.over(plain);
            plain.setSoTimeout(0);
        } catch (IOException failure) {
            plain.close();
            throw failure;
        }
    }

    @Override
    public InputStream input() throws IOException {
        return socket.getInputStream();
    }

    @Override
    public OutputStream output() throws IOException {
        return socket.getOutputStream();
    }

    @Override
    public void setReadTimeout(int milliseconds) throws IOException {
        socket.setSoTimeout(milliseconds);
    }

    /** Closes beneath TLS, whose own close would wait for a blocked reader or writer. */
    @Override
    public void close() throws IOException {
        plain.close();
    }
}
