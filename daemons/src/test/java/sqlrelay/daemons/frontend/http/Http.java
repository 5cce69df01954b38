package sqlrelay.daemons.frontend.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import sqlrelay.daemons.RunningRelay;

/** One keep-alive connection that sends exactly the bytes that a test gives it. */
public final class Http implements AutoCloseable {
    public static final String JSON = "Content-Type: application/json";

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record Answer(int status, Map<String, String> headers, byte[] bytes) {
        public String body() {
            return new String(bytes, UTF_8);
        }

        /** The body without the white space of the JSON format. */
        public String compact() {
            return body().replaceAll("\\s", "");
        }

        public String header(String name) {
            return headers.getOrDefault(name, "");
        }

        @Override
        public String toString() {
            return status + " " + body();
        }
    }

    private final Socket socket;
    private final InputStream in;
    private String authorization = basic(RunningRelay.USER, RunningRelay.PASSWORD);

    public Http(RunningRelay relay) {
        try {
            socket = new Socket(InetAddress.getLoopbackAddress(), relay.port("http"));
            socket.setSoTimeout(20_000);
            socket.setTcpNoDelay(true);
            in = new BufferedInputStream(socket.getInputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Writes an endpoints file, and gives the listener's attribute for it. */
    public static String endpoints(Path file, String text) {
        try {
            return "endpoints='" + Files.writeString(file, text) + "'";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String basic(String user, String password) {
        return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    /** Logs later requests in like this; without a user, not at all. */
    public Http as(String user, String password) {
        authorization = user.isEmpty() ? "" : basic(user, password);
        return this;
    }

    public Answer get(String url, String... headers) {
        return send("GET", url, "", headers);
    }

    public Answer post(String url, String body, String... headers) {
        return send("POST", url, body, headers);
    }

    public Answer send(String method, String url, String body, String... headers) {
        write(request(method, url, body, headers));
        return read(method.equals("HEAD"));
    }

    public String request(String method, String url, String body, String... headers) {
        StringBuilder text = new StringBuilder(method + " " + url + " HTTP/1.1\r\nHost: relay.test\r\n");
        text.append(authorization.isEmpty() ? "" : "Authorization: " + authorization + "\r\n");
        text.append(body.isEmpty() ? "" : "Content-Length: " + body.getBytes(UTF_8).length + "\r\n");
        for (String header : headers) {
            text.append(header).append("\r\n");
        }
        return text + "\r\n" + body;
    }

    public Http write(String text) {
        try {
            socket.getOutputStream().write(text.getBytes(UTF_8));
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Answer read(boolean isHeadOnly) {
        try {
            int status = Integer.parseInt(line().split(" ", -1)[1]);
            Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            for (String line = line(); !line.isEmpty(); line = line()) {
                headers.merge(line.split(":", 2)[0], line.split(":", 2)[1].strip(), (one, two) -> one + "|" + two);
            }
            ByteArrayOutputStream body = new ByteArrayOutputStream();
            if (!isHeadOnly && headers.containsKey("Transfer-Encoding")) {
                for (int size = -1; size != 0; line()) {
                    size = Integer.parseInt(line(), 16);
                    body.write(in.readNBytes(size));
                }
            } else if (!isHeadOnly && headers.containsKey("Content-Length")) {
                body.write(in.readNBytes(Integer.parseInt(headers.get("Content-Length"))));
            } else if (!isHeadOnly && status == 200) {
                in.transferTo(body);
            }
            return new Answer(status, headers, body.toByteArray());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits for the relay to close the connection, or to send more. */
    public boolean isEnded() throws IOException {
        return in.read() < 0;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private String line() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException("the relay closed the connection");
            }
            line.write(next);
        }
        return line.toString(ISO_8859_1).strip();
    }
}
