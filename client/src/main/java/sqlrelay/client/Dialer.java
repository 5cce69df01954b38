package sqlrelay.client;

import java.io.IOException;
import javax.net.ssl.SSLException;
import sqlrelay.client.wire.TcpTransport;
import sqlrelay.client.wire.Transport;
import sqlrelay.client.wire.UnixTransport;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Reaches a relay: by its Unix socket if that works, and else by TCP. */
final class Dialer {
    private final ConnectionSettings settings;
    private final String socket;
    private final int port;
    private final boolean hasTcp;

    Dialer(ConnectionSettings settings, String socket, int port) {
        this.settings = settings;
        this.socket = settings.tls == null ? socket : "";
        this.port = port;
        this.hasTcp = !settings.host.isEmpty() && port != 0;
    }

    Transport dial() {
        if (socket.isEmpty() && !hasTcp) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    "no relay to connect to",
                    "",
                    settings.tls == null ? "Give a host and port, or a socket." : "TLS needs a host and port.");
        }
        for (int attempt = 1; ; attempt++) {
            try {
                return dialOnce();
            } catch (IOException failure) {
                boolean tlsFailed = settings.tls != null && failure instanceof SSLException;
                if (tlsFailed || attempt == settings.tries || !pause()) {
                    throw new RelayError(
                            ErrorKind.DATABASE_DOWN,
                            "could not connect to the relay at " + this,
                            describe(failure),
                            tlsFailed
                                    ? "Check that the relay uses TLS there, and the certificates on both sides."
                                    : "Check that it is running and listens there.");
                }
            }
        }
    }

    static String describe(IOException failure) {
        return failure.getMessage() == null ? failure.getClass().getSimpleName() : failure.getMessage();
    }

    private Transport dialOnce() throws IOException {
        if (!socket.isEmpty()) {
            try {
                return new UnixTransport(socket);
            } catch (IOException failure) {
                if (!hasTcp) {
                    throw failure;
                }
            }
        }
        TlsHandshake handshake = settings.tls == null ? null : new TlsHandshake(settings.tls, settings.host);
        TcpTransport transport = TcpTransport.connect(settings.host, port, settings.connectTimeoutMillis);
        if (handshake != null) {
            transport.startTls(handshake, settings.connectTimeoutMillis);
        }
        return transport;
    }

    private boolean pause() {
        try {
            Thread.sleep(Math.max(settings.retryMillis, 10));
            return true;
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    @Override
    public String toString() {
        String address = settings.host + ":" + port;
        return socket.isEmpty() ? address : hasTcp ? socket + " or " + address : socket;
    }
}
