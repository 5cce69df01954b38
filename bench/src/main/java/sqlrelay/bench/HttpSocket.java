package sqlrelay.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Base64;

/** One kept HTTP/1.1 connection. The JDK's clients spend several times as long on a request as the relay does. */
final class HttpSocket implements AutoCloseable {
    private static final String LENGTH = "content-length: ";

    private final Socket socket;
    private final InputStream in;
    private final String headers;

    HttpSocket(int port, String user, String password) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        in = new BufferedInputStream(socket.getInputStream(), 1 << 16);
        headers = " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Basic "
                + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)) + "\r\n";
    }

    /** Gives the number of JSON objects in the answer, and throws unless that is a success. */
    int get(String path) throws IOException {
        return exchange("GET " + path + headers + "\r\n");
    }

    int post(String path, String json) throws IOException {
        return exchange("POST " + path + headers + "Content-Type: application/json\r\n" + LENGTH + json.length()
                + "\r\n\r\n" + json);
    }

    private int exchange(String request) throws IOException {
        socket.getOutputStream().write(request.getBytes(ISO_8859_1));
        String status = line();
        int length = 0;
        boolean isChunked = false;
        for (String header = line(); !header.isEmpty(); header = line()) {
            length = header.startsWith(LENGTH) ? Integer.parseInt(header.substring(LENGTH.length())) : length;
            isChunked |= header.equals("transfer-encoding: chunked");
        }
        if (!status.startsWith("HTTP/1.1 2")) {
            throw new IOException(status + ": " + new String(in.readNBytes(length), UTF_8));
        }
        int objects = objectsIn(length);
        while (isChunked) {
            int size = Integer.parseInt(line(), 16);
            objects += objectsIn(size);
            line();
            isChunked = size > 0;
        }
        return objects;
    }

    private int objectsIn(int length) throws IOException {
        byte[] body = new byte[length];
        in.readNBytes(body, 0, length);
        int objects = 0;
        for (byte each : body) {
            objects += each == '{' ? 1 : 0;
        }
        return objects;
    }

    private String line() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("the relay hung up");
            }
            line.append((char) next);
        }
        return line.substring(0, line.length() - 1);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
