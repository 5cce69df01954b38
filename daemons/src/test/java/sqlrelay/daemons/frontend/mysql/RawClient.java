package sqlrelay.daemons.frontend.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.function.Consumer;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyPasswords;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyWriter;

/** A client that sends whatever packets a test wants. */
final class RawClient implements AutoCloseable {
    private final Socket socket;
    private final DataInputStream in;
    final byte[] nonce;
    final long connectionId;

    RawClient(RunningRelay relay) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), relay.port("mysql"));
        socket.setSoTimeout(20_000);
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
        MyReader greeting = read().skip(1);
        greeting.terminated();
        connectionId = greeting.int4();
        nonce = (greeting.text(8) + greeting.skip(19).text(12)).getBytes(ISO_8859_1);
    }

    static RawClient loggedIn(RunningRelay relay) throws IOException {
        RawClient client = new RawClient(relay);
        client.send(1, client.login());
        assertThat(client.read().int1()).isEqualTo(MyProtocol.OK);
        return client;
    }

    byte[] login() {
        return payload(out -> {
            out.writeIntLE(MyLink.CAPABILITIES)
                    .writeInt(0)
                    .writeByte(MyProtocol.UTF8MB4_GENERAL_CI)
                    .writeZero(23);
            MyWriter.terminated(out, RunningRelay.USER).writeByte(nonce.length);
            out.writeBytes(MyPasswords.nativeProof(RunningRelay.PASSWORD.getBytes(UTF_8), nonce));
            MyWriter.terminated(MyWriter.terminated(out, RunningRelay.ID), MyPasswords.NATIVE);
        });
    }

    static byte[] payload(Consumer<ByteBuf> writer) {
        ByteBuf out = Unpooled.buffer();
        writer.accept(out);
        return ByteBufUtil.getBytes(out);
    }

    void send(int sequence, byte[] payload) throws IOException {
        sendAtOnce(out -> MyWriter.end(out.writeInt(0).writeBytes(payload), 0, sequence));
    }

    void sendAtOnce(Consumer<ByteBuf> packets) throws IOException {
        socket.getOutputStream().write(payload(packets));
    }

    boolean hasUnread() throws IOException {
        return in.available() > 0;
    }

    void command(int command, String argument) throws IOException {
        send(0, payload(out -> MyWriter.text(out.writeByte(command), argument)));
    }

    MyReader read() throws IOException {
        byte[] payload = new byte[Integer.reverseBytes(in.readInt()) & MyProtocol.LONGEST_PACKET];
        in.readFully(payload);
        return new MyReader(Unpooled.wrappedBuffer(payload));
    }

    /** Says that it has no more to send, and gives all that comes until the relay hangs up. */
    String finish() throws IOException {
        try {
            socket.shutdownOutput();
            return new String(in.readAllBytes(), ISO_8859_1);
        } catch (SocketException reset) {
            return "";
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
