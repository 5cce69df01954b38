package sqlrelay.daemons.backend.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import sqlrelay.daemons.mywire.MyColumn;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyOk;
import sqlrelay.daemons.mywire.MyPasswords;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyWriter;

/** A client that sends exactly the commands that it is told to, and describes every packet of their answers. */
final class MyClient implements AutoCloseable {
    static final int USUAL = MyProtocol.CLIENT_LONG_FLAG
            | MyProtocol.CLIENT_CONNECT_WITH_DB
            | MyProtocol.CLIENT_PROTOCOL_41
            | MyProtocol.CLIENT_TRANSACTIONS
            | MyProtocol.CLIENT_SECURE_CONNECTION
            | MyProtocol.CLIENT_MULTI_STATEMENTS
            | MyProtocol.CLIENT_MULTI_RESULTS
            | MyProtocol.CLIENT_PS_MULTI_RESULTS
            | MyProtocol.CLIENT_PLUGIN_AUTH;

    /** All but the flags that describe a query's plan, or which a server sets once after a change. */
    private static final int COMPARED_FLAGS = 0xb2cb;

    private final Socket socket;
    private final DataInputStream in;
    private final long id;
    private int sequence;

    record Prepared(int id, int parameters, List<String> answer) {}

    MyClient(int port, String user, String password, String database, int capabilities, int collation)
            throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(20_000);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        MyReader greeting = new MyReader(read());
        greeting.skip(1).terminated();
        id = Integer.toUnsignedLong(greeting.int4());
        String nonce = greeting.text(8) + greeting.skip(19).text(12);
        byte[] proof = MyPasswords.nativeProof(password.getBytes(UTF_8), nonce.getBytes(ISO_8859_1));
        send(out -> {
            out.writeIntLE(capabilities)
                    .writeIntLE(1 << 30)
                    .writeByte(collation)
                    .writeZero(19)
                    .writeIntLE(MyProtocol.MARIADB_CLIENT_STMT_BULK_OPERATIONS);
            MyWriter.terminated(out, user).writeByte(proof.length).writeBytes(proof);
            MyWriter.terminated(MyWriter.terminated(out, database), MyPasswords.NATIVE);
        });
        ByteBuf verdict = read();
        if (verdict.getByte(0) != MyProtocol.OK) {
            socket.close();
            throw new IOException(describe(verdict));
        }
    }

    long id() {
        return id;
    }

    List<String> query(String sql) throws IOException {
        start(sql);
        return results(false);
    }

    /** The first row's values; or the error, or OK. */
    String value(String sql) throws IOException {
        return valueOf(query(sql));
    }

    static String valueOf(List<String> answer) {
        return answer.stream()
                .filter(line -> line.startsWith("row ") || line.startsWith("error "))
                .map(line -> line.replaceFirst("^row ", ""))
                .findFirst()
                .orElse("OK");
    }

    void start(String sql) throws IOException {
        command(MyProtocol.COM_QUERY, out -> MyWriter.text(out, sql));
    }

    /** Between the answers to commands that were sent together. */
    void expectNextAnswer() {
        sequence = 1;
    }

    void command(int code, Consumer<ByteBuf> argument) throws IOException {
        sequence = 0;
        send(out -> argument.accept(out.writeByte(code)));
    }

    Prepared prepare(String sql) throws IOException {
        command(MyProtocol.COM_STMT_PREPARE, out -> MyWriter.text(out, sql));
        ByteBuf head = read();
        if (head.getByte(0) != MyProtocol.OK) {
            return new Prepared(0, 0, List.of(describe(head)));
        }
        List<String> answer = new ArrayList<>(List.of("prepared " + ByteBufUtil.hexDump(head, 5, 7)));
        for (int count : new int[] {head.getShortLE(7), head.getShortLE(5)}) {
            if (count > 0) {
                columns(count, answer);
            }
        }
        return new Prepared(head.getIntLE(1), head.getShortLE(7), answer);
    }

    /** Sends strings, or integers where a value is all digits. A null value has been sent as long data. */
    void execute(Prepared statement, boolean cursor, boolean withTypes, List<String> values) throws IOException {
        command(MyProtocol.COM_STMT_EXECUTE, out -> {
            out.writeIntLE(statement.id()).writeByte(cursor ? 1 : 0).writeIntLE(1);
            if (!values.isEmpty()) {
                out.writeZero((values.size() + 7) / 8).writeBoolean(withTypes);
            }
            for (String value : withTypes ? values : List.<String>of()) {
                out.writeShortLE(isNumber(value) ? MyProtocol.TYPE_LONGLONG : MyProtocol.TYPE_STRING);
            }
            for (String value : values) {
                if (isNumber(value)) {
                    out.writeLongLE(Long.parseLong(value));
                } else if (value != null) {
                    MyWriter.string(out, value);
                }
            }
        });
    }

    List<String> results(boolean binary) throws IOException {
        List<String> answer = new ArrayList<>();
        while (true) {
            ByteBuf packet = read();
            int first = packet.getUnsignedByte(0);
            if (first == MyProtocol.LOCAL_INFILE) {
                return List.of("file " + new MyReader(packet).skip(1).rest());
            }
            if (first != MyProtocol.OK && first != MyProtocol.ERR && first != MyProtocol.EOF) {
                if (columns(first, answer).has(MyProtocol.SERVER_STATUS_CURSOR_EXISTS)) {
                    return answer;
                }
                packet = rows(binary, answer);
            }
            answer.add(describe(packet));
            if (isError(packet) || !MyOk.read(new MyReader(packet)).has(MyProtocol.SERVER_MORE_RESULTS_EXISTS)) {
                return answer;
            }
        }
    }

    /** Packets up to an EOF. */
    List<String> rows() throws IOException {
        List<String> answer = new ArrayList<>();
        answer.add(describe(rows(true, answer)));
        return answer;
    }

    void send(Consumer<ByteBuf> payload) throws IOException {
        ByteBuf out = Unpooled.buffer();
        int begun = MyWriter.begin(out);
        payload.accept(out);
        sequence = MyWriter.end(out, begun, sequence);
        socket.getOutputStream().write(out.array(), 0, out.writerIndex());
    }

    ByteBuf read() throws IOException {
        ByteArrayOutputStream payload = new ByteArrayOutputStream();
        int length;
        do {
            int header = Integer.reverseBytes(in.readInt());
            if (header >>> 24 != sequence) {
                throw new IOException("packet " + (header >>> 24) + " came in place of " + sequence);
            }
            sequence = (sequence + 1) & 0xff;
            length = header & MyProtocol.LONGEST_PACKET;
            payload.write(in.readNBytes(length));
        } while (length == MyProtocol.LONGEST_PACKET);
        return Unpooled.wrappedBuffer(payload.toByteArray());
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private MyOk columns(int count, List<String> answer) throws IOException {
        for (int index = 0; index < count; index++) {
            MyColumn column = MyColumn.read(new MyReader(read()));
            answer.add("column %s type %d collation %d".formatted(column.name(), column.type(), column.collation()));
        }
        return MyOk.read(new MyReader(read()));
    }

    private ByteBuf rows(boolean binary, List<String> answer) throws IOException {
        ByteBuf packet = read();
        for (; !isError(packet) && !MyOk.isEof(packet.getUnsignedByte(0), packet.readableBytes()); packet = read()) {
            List<String> values = new ArrayList<>();
            for (MyReader row = new MyReader(packet); row.remaining() > 0; ) {
                values.add(binary ? row.rest() : row.stringOrNull());
            }
            answer.add("row " + String.join(",", values));
        }
        return packet;
    }

    private static String describe(ByteBuf packet) {
        if (isError(packet)) {
            var error = MyErrors.read(new MyReader(packet));
            return "error " + error.number() + " " + error.sqlState() + " " + error.getMessage();
        }
        MyOk ok = MyOk.read(new MyReader(packet));
        return "ok rows %d id %d status %x warnings %d %s"
                .formatted(ok.affectedRows(), ok.insertId(), ok.status() & COMPARED_FLAGS, ok.warnings(), ok.info());
    }

    private static boolean isError(ByteBuf packet) {
        return packet.getUnsignedByte(0) == MyProtocol.ERR;
    }

    private static boolean isNumber(String value) {
        return value != null && value.length() < 10 && value.matches("\\d+");
    }
}
