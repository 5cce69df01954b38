package sqlrelay.daemons.frontend.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.ongres.scram.client.ScramClient;
import com.ongres.scram.common.exception.ScramException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.Scram;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.pgwire.PgErrors;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.testkit.PostgresDatabase;

/** A client that sends exactly the messages it is told to, and reports the replies as short strings. */
public final class Wire implements AutoCloseable {
    private static final String NONCE = "a-nonce-for-tests";

    /** By password, salt and rounds: deriving one takes far longer than the rest of a login. */
    private static final Map<List<String>, byte[]> SALTED = new ConcurrentHashMap<>();

    private final Socket socket;
    private final DataInputStream in;
    private final ByteBuf out = Unpooled.buffer();
    private int processId;
    private int secret;

    public Wire(int port) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(20_000);
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    public static Wire to(RunningRelay relay, String... settings) throws IOException {
        return new Wire(relay.port("postgresql"))
                .logIn(RunningRelay.USER, RunningRelay.PASSWORD, RunningRelay.ID, settings);
    }

    public static Wire to(PostgresDatabase database, String... settings) throws IOException {
        return new Wire(database.port()).logIn(database.user(), database.password(), database.name(), settings);
    }

    public Wire startup(int version, String... parameters) {
        int start = out.writerIndex();
        out.writeInt(0).writeInt(version);
        Stream.of(parameters).forEach(text -> PgWriter.string(out, text));
        out.writeByte(0).setInt(start, out.writerIndex() - start);
        return this;
    }

    public Wire raw(Consumer<ByteBuf> writer) {
        writer.accept(out);
        return this;
    }

    public Wire message(char type, Consumer<ByteBuf> body) {
        int begun = PgWriter.begin(out, (byte) type);
        body.accept(out);
        PgWriter.end(out, begun);
        return this;
    }

    public Wire saslFirst(String mechanism, String message) {
        return message('p', body -> {
            PgWriter.string(body, mechanism);
            PgWriter.value(body, message);
        });
    }

    public Wire query(String sql) {
        return message('Q', body -> PgWriter.string(body, sql));
    }

    public Wire parse(String name, String sql) {
        return raw(bytes -> PgWriter.parse(bytes, name, sql, List.of()));
    }

    public Wire bind(String portal, String statement, String... values) {
        return message('B', body -> {
            PgWriter.string(body, portal);
            PgWriter.string(body, statement);
            body.writeShort(0).writeShort(values.length);
            Stream.of(values).forEach(value -> PgWriter.value(body, value));
            body.writeShort(0);
        });
    }

    public Wire describe(char kind, String name) {
        return raw(bytes -> PgWriter.describe(bytes, (byte) kind, name));
    }

    public Wire drop(char kind, String name) {
        return raw(bytes -> PgWriter.close(bytes, (byte) kind, name));
    }

    public Wire execute(String portal, int rowLimit) {
        return message('E', body -> {
            PgWriter.string(body, portal);
            body.writeInt(rowLimit);
        });
    }

    /** Parse, Bind and Execute. */
    public Wire run(String sql, String... values) {
        return parse("", sql).bind("", "", values).execute("", 0);
    }

    public Wire sync() {
        return message('S', body -> {});
    }

    public Wire flush() {
        return message('H', body -> {});
    }

    /** Sends what has been written, in one write. */
    public Wire send() throws IOException {
        return sendInPiecesOf(Integer.MAX_VALUE);
    }

    public Wire sendInPiecesOf(int size) throws IOException {
        while (out.isReadable()) {
            out.readBytes(socket.getOutputStream(), Math.min(size, out.readableBytes()));
        }
        out.clear();
        return this;
    }

    public void stopSending() throws IOException {
        send();
        socket.shutdownOutput();
    }

    /** Sends, and reads up to and including a ReadyForQuery. */
    public List<String> untilReady() throws IOException {
        return until("Z");
    }

    /** Sends, and reads up to and including a reply that starts so, or the end of the stream. */
    public List<String> until(String start) throws IOException {
        List<String> replies = new ArrayList<>();
        String reply;
        do {
            reply = next();
            replies.add(reply);
        } while (!reply.startsWith(start) && !reply.equals("EOF"));
        return replies;
    }

    public int nextByte() throws IOException {
        return send().in.read();
    }

    public int processId() {
        return processId;
    }

    /** The next reply, whole, or null at the end of the stream. */
    public @Nullable ByteBuf nextMessage() throws IOException {
        try {
            int type = nextByte();
            if (type < 0) {
                return null;
            }
            int length = in.readInt();
            return Unpooled.buffer().writeByte(type).writeInt(length).writeBytes(in.readNBytes(length - 4));
        } catch (SocketException reset) {
            return null;
        }
    }

    /** The reply's type letter, and what matters of its body. */
    public String next() throws IOException {
        ByteBuf message = nextMessage();
        if (message == null) {
            return "EOF";
        }
        PgReader body = new PgReader(message);
        char type = (char) message.getByte(0);
        return switch (type) {
            case 'E', 'N' -> type + " " + PgErrors.read(message).sqlState();
            case 'C' -> "C " + body.string();
            case 'Z' -> "Z " + body.bytes(1);
            case 'S' -> "S " + body.string() + "=" + body.string();
            case 'R', 'v' ->
                (type + " " + body.int32() + " " + body.bytes(body.remaining()).replace('\0', ' ')).strip();
            case 'D' -> "D " + Stream.generate(body::value).limit(body.int16()).collect(Collectors.joining(","));
            case 'A' -> "A " + (body.int32() == processId ? "own " : "other ") + body.string() + " " + body.string();
            case 'K' -> {
                processId = body.int32();
                secret = body.int32();
                yield "K";
            }
            default -> String.valueOf(type);
        };
    }

    /** Sends a CancelRequest whose secret is off by this much, and waits until it has been taken. */
    public void cancel(int error) throws IOException {
        try (Wire other = new Wire(socket.getPort())) {
            other.raw(bytes -> bytes.writeInt(16)
                    .writeInt(PgProtocol.CANCEL_REQUEST)
                    .writeInt(processId)
                    .writeInt(secret + error));
            assertThat(other.next()).isEqualTo("EOF");
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private Wire logIn(String user, String password, String database, String... settings) throws IOException {
        String[] parameters = Stream.concat(Stream.of("user", user, "database", database), Stream.of(settings))
                .toArray(String[]::new);
        assertThat(startup(PgProtocol.VERSION_3, parameters).next()).startsWith("R 10");
        String challenge =
                saslFirst("SCRAM-SHA-256", "n,,n=*,r=" + NONCE).next().substring(5);
        ScramClient scram = ScramClient.builder()
                .advertisedMechanisms(List.of("SCRAM-SHA-256"))
                .username("*")
                .saltedPassword(salted(password, challenge))
                .nonceSupplier(() -> NONCE)
                .build();
        try {
            scram.clientFirstMessage();
            scram.serverFirstMessage(challenge);
            message(
                    'p',
                    body -> body.writeCharSequence(scram.clientFinalMessage().toString(), UTF_8));
            scram.serverFinalMessage(next().substring(5));
        } catch (ScramException refused) {
            throw new AssertionError(refused);
        }
        assertThat(untilReady()).endsWith("K", "Z I");
        return this;
    }

    private static byte[] salted(String password, String challenge) {
        String[] parts = challenge.split(",[si]=", -1);
        return SALTED.computeIfAbsent(
                List.of(password, parts[1], parts[2]),
                absent -> Scram.saltedPassword(
                        password, Base64.getDecoder().decode(parts[1]), Integer.parseInt(parts[2])));
    }
}
