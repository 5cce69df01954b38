package sqlrelay.daemons.frontend.sqlrclient;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import sqlrelay.client.protocol.ColumnTypes;
import sqlrelay.client.protocol.Command;
import sqlrelay.client.protocol.ErrorCode;
import sqlrelay.client.protocol.Markers;
import sqlrelay.client.protocol.Status;
import sqlrelay.client.protocol.Tag;
import sqlrelay.daemons.RunningRelay;

/** Speaks the base protocol as the original's client library does, and shows each field of a reply. */
final class OriginalClient implements AutoCloseable {
    static final int NEW_CURSOR = -1;

    /** An ERROR reply. */
    static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1L;
        final int status;
        final long code;
        int cursor = NEW_CURSOR;

        Refusal(int status, long code, String message) {
            super(message);
            this.status = status;
            this.code = code;
        }
    }

    /** Values are Latin-1, so that each char is one byte. */
    static final class Result {
        int cursor;
        long lastRow = -1;
        long total = -1;
        long affected = -1;
        int columnCount;
        final List<String> names = new ArrayList<>();
        final List<String> types = new ArrayList<>();
        final List<Integer> lengths = new ArrayList<>();
        final List<Boolean> nullable = new ArrayList<>();
        final List<String> tables = new ArrayList<>();
        final List<String> outputs = new ArrayList<>();
        final List<List<String>> rows = new ArrayList<>();
        boolean ended;
        Refusal failure;

        List<String> column(int index) {
            return rows.stream().map(row -> row.get(index)).toList();
        }

        List<String> column(String name) {
            return column(names.indexOf(name));
        }
    }

    private interface Reading<T> {
        T read() throws IOException;
    }

    private final AutoCloseable socket;
    private final DataInputStream in;
    private final OutputStream out;
    private final int version;

    /** Says HELLO, and no more. */
    OriginalClient(AutoCloseable socket, InputStream in, OutputStream out, int marker, int version) {
        this.socket = socket;
        this.in = new DataInputStream(new BufferedInputStream(in));
        this.out = out;
        this.version = version;
        send(Unpooled.buffer().writeShort(marker).writeShort(version));
    }

    static OriginalClient loggedIn(RunningRelay relay) {
        return loggedIn(relay, Markers.NEW, 3);
    }

    static OriginalClient loggedIn(RunningRelay relay, int marker, int version) {
        return at(relay.port("sqlrclient"), marker, version).logIn(RunningRelay.USER, RunningRelay.PASSWORD);
    }

    static OriginalClient at(int port, int marker, int version) {
        return io(() -> over(new Socket(InetAddress.getLoopbackAddress(), port), marker, version));
    }

    static OriginalClient over(Socket socket, int marker, int version) throws IOException {
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(30_000);
        return new OriginalClient(socket, socket.getInputStream(), socket.getOutputStream(), marker, version);
    }

    static OriginalClient at(String path) {
        SocketChannel channel = io(() -> SocketChannel.open(UnixDomainSocketAddress.of(path)));
        return new OriginalClient(
                channel, Channels.newInputStream(channel), Channels.newOutputStream(channel), Markers.NEW, 3);
    }

    static ByteBuf request(Command command) {
        return Unpooled.buffer().writeShort(command.code());
    }

    static ByteBuf s32(ByteBuf out, String text) {
        return out.writeInt(text.length()).writeBytes(text.getBytes(ISO_8859_1));
    }

    static ByteBuf s16(ByteBuf out, String text) {
        return out.writeShort(text.length()).writeBytes(text.getBytes(ISO_8859_1));
    }

    OriginalClient logIn(String user, String password) {
        send(s32(s32(request(Command.AUTH), user), password));
        return this;
    }

    void send(ByteBuf bytes) {
        io(() -> {
            out.write(ByteBufUtil.getBytes(bytes));
            return null;
        });
    }

    /** Sends a command, and reads its status. */
    OriginalClient call(ByteBuf request) {
        send(request);
        return io(() -> {
            int status = in.readUnsignedShort();
            if (status != Status.OK) {
                throw refusal(status);
            }
            return this;
        });
    }

    OriginalClient call(Command command) {
        return call(request(command));
    }

    String text() {
        return io(() -> string(in.readUnsignedShort()));
    }

    boolean flag() {
        return io(in::readBoolean);
    }

    int number() {
        return io(in::readUnsignedShort);
    }

    long wideNumber() {
        return io(in::readLong);
    }

    boolean isClosedByRelay() {
        return io(in::read) < 0;
    }

    void autocommit(boolean on) {
        call(request(Command.SET_AUTOCOMMIT).writeBoolean(on));
    }

    void model(String name) {
        call(s16(request(Command.SET_TX_MODEL), name));
    }

    Result query(String sql) {
        return query(sql, new Binds());
    }

    Result query(String sql, Binds binds) {
        return query(1000, sql, binds, 0);
    }

    Result query(int cursor, String sql, Binds binds, long limit) {
        start(cursor, sql, binds, limit);
        return result(limit);
    }

    /** Sends a query without waiting for its reply. */
    void start(int cursor, String sql, Binds binds, long limit) {
        ByteBuf request = s32(choose(request(Command.NEW_QUERY), cursor).writeLong(0), sql);
        binds.write(request, version);
        send(request.writeShort(1).writeLong(0).writeLong(limit));
    }

    String value(String sql) {
        return query(sql).rows.get(0).get(0);
    }

    Result reexecute(int cursor, Binds binds) {
        ByteBuf request = request(Command.REEXECUTE).writeShort(cursor);
        binds.write(request, version);
        return result(request.writeShort(1), 0);
    }

    /** A null object is for the lists that take none. */
    Result list(Command command, int layout, String pattern, String object) {
        ByteBuf request = s32(choose(request(command), 1000).writeShort(layout), pattern);
        if (object != null) {
            s32(request, object);
        }
        return result(command == Command.LIST_TABLES ? request.writeShort(15) : request, 0);
    }

    /** Adds the window to a request, and reads the result. */
    Result result(ByteBuf request, long limit) {
        send(request.writeLong(0).writeLong(limit));
        return result(limit);
    }

    Result fetch(Result of, long skip, long limit) {
        send(request(Command.FETCH).writeShort(of.cursor).writeLong(skip).writeLong(limit));
        Result block = new Result();
        block.columnCount = of.columnCount;
        return io(() -> rows(block, limit));
    }

    void abort(int cursor) {
        send(choose(request(Command.ABORT), cursor));
    }

    /** Ends the session, and waits until the relay has. */
    void endSession() {
        send(request(Command.END_SESSION));
        assertThat(isClosedByRelay()).isTrue();
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    Result result(long limit) {
        return io(() -> {
            int status = in.readUnsignedShort();
            if (status != Status.OK) {
                Refusal refusal = refusal(status);
                refusal.cursor = refusal.code == ErrorCode.NO_CURSOR ? NEW_CURSOR : in.readUnsignedShort();
                throw refusal;
            }
            Result result = new Result();
            result.cursor = in.readUnsignedShort();
            result.lastRow = optionalCount();
            result.total = optionalCount();
            result.affected = optionalCount();
            boolean described = in.readUnsignedShort() == 1;
            result.columnCount = in.readInt();
            if (described) {
                describe(result, in.readUnsignedShort() == 1);
            }
            for (int list = version == 1 ? 1 : 0; list < 2; list++) {
                for (int tag = in.readUnsignedShort(); tag != Tag.END; tag = in.readUnsignedShort()) {
                    result.outputs.add(value(tag));
                }
            }
            return rows(result, limit);
        });
    }

    private void describe(Result result, boolean named) throws IOException {
        for (int column = 0; column < result.columnCount; column++) {
            result.names.add(text());
            result.types.add(named ? text() : ColumnTypes.name(in.readUnsignedShort()));
            result.lengths.add(in.readInt());
            in.skipNBytes(2 * Integer.BYTES);
            result.nullable.add(in.readShort() != 0);
            in.skipNBytes(7 * Short.BYTES);
            if (version > 1) {
                result.tables.add(text());
            }
        }
    }

    private Result rows(Result result, long limit) throws IOException {
        while (limit == 0 || result.rows.size() < limit) {
            int tag = in.readUnsignedShort();
            if (tag == Tag.ERROR || tag == (version == 1 ? Tag.END_OF_LONG_VALUE : Tag.END)) {
                result.failure = tag == Tag.ERROR ? refusal(in.readUnsignedShort()) : null;
                result.ended = true;
                break;
            }
            List<String> row = new ArrayList<>();
            for (int column = 0; column < result.columnCount; column++) {
                row.add(value(column == 0 ? tag : in.readUnsignedShort()));
            }
            result.rows.add(row);
        }
        return result;
    }

    private String value(int tag) throws IOException {
        return switch (tag) {
            case Tag.NULL -> null;
            case Tag.BYTES -> string(in.readInt());
            case Tag.CURSOR -> Integer.toString(in.readUnsignedShort());
            case Tag.INTEGER -> "integer " + in.readLong();
            case Tag.DOUBLE -> {
                double number = Double.longBitsToDouble(Long.reverseBytes(in.readLong()));
                in.skipNBytes(2 * Integer.BYTES);
                yield "double " + number;
            }
            case Tag.DATE -> {
                String date = "date %d-%d-%d %d:%d:%d.%d"
                        .formatted(
                                in.readShort(),
                                in.readShort(),
                                in.readShort(),
                                in.readShort(),
                                in.readShort(),
                                in.readShort(),
                                in.readInt());
                yield date + text() + (in.readBoolean() ? " negative" : "");
            }
            case Tag.LONG_VALUE -> {
                long total = in.readLong();
                StringBuilder chunks = new StringBuilder();
                while (in.readUnsignedShort() == Tag.BYTES) {
                    chunks.append(string(in.readInt()));
                }
                assertThat(chunks.length()).isEqualTo(total);
                yield "long " + chunks;
            }
            default -> throw new AssertionError("tag " + tag + " is out of place");
        };
    }

    private long optionalCount() throws IOException {
        return in.readUnsignedShort() == 1 ? in.readLong() : -1;
    }

    private Refusal refusal(int status) throws IOException {
        return new Refusal(status, in.readLong(), text());
    }

    private String string(int length) throws IOException {
        return new String(in.readNBytes(length), ISO_8859_1);
    }

    private static ByteBuf choose(ByteBuf request, int cursor) {
        return cursor == NEW_CURSOR
                ? request.writeShort(0)
                : request.writeShort(1).writeShort(cursor);
    }

    /** The error that the step must end in. */
    static Refusal refusalOf(Runnable step) {
        try {
            step.run();
        } catch (Refusal refusal) {
            return refusal;
        }
        throw new AssertionError("the relay accepted the request");
    }

    private static <T> T io(Reading<T> reading) {
        try {
            return reading.read();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
