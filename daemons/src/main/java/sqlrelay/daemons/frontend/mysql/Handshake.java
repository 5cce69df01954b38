package sqlrelay.daemons.frontend.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_CONNECT_ATTRS;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_PLUGIN_AUTH_LENENC_CLIENT_DATA;
import static sqlrelay.daemons.mywire.MyProtocol.CLIENT_SSL;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.security.SecureRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.Protocol;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.auth.Addresses;
import sqlrelay.daemons.auth.Login;
import sqlrelay.daemons.auth.PasswordKey;
import sqlrelay.daemons.auth.ServerTls;
import sqlrelay.daemons.frontend.LoginHandler;
import sqlrelay.daemons.mywire.MyErrors;
import sqlrelay.daemons.mywire.MyFramer;
import sqlrelay.daemons.mywire.MyLink;
import sqlrelay.daemons.mywire.MyPasswords;
import sqlrelay.daemons.mywire.MyProtocol;
import sqlrelay.daemons.mywire.MyReader;
import sqlrelay.daemons.mywire.MyWriter;
import sqlrelay.daemons.session.Client;

/**
 * A socket from the greeting, or from COM_CHANGE_USER, until the client has logged in and a {@link MyPipe} takes over.
 *
 * <pre>
 * REQUEST --switch of plugin--> PROOF --no stored verifier--> PASSWORD --asks for the key--> ENCRYPTED_PASSWORD
 * </pre>
 */
final class Handshake extends LoginHandler<MyFramer> {
    /** The connection attributes alone may take 64 kB. */
    private static final int MAX_PACKET_BYTES = 68 * 1024;

    private static final int PROTOCOL_VERSION = 10;
    private static final int NONCE_HEAD = 8;
    private static final int RESERVED = 6;
    private static final SecureRandom RANDOM = new SecureRandom();

    private enum Expected {
        REQUEST,
        PROOF,
        PASSWORD,
        ENCRYPTED_PASSWORD
    }

    private final MyFrontEnd frontEnd;
    private final long connectionId;
    private final @Nullable LoginRequest earlier;
    private final byte[] nonce = new byte[MyPasswords.NONCE_LENGTH];
    private Expected expected = Expected.REQUEST;
    private @Nullable ServerTls tlsToStart;
    private @Nullable LoginRequest request;
    private @Nullable Login login;
    private boolean isSha2;
    private int sequence;

    /** {@code earlier} is the login that a COM_CHANGE_USER replaces, or null on a new socket. */
    Handshake(MyFrontEnd frontEnd, Channel channel, long connectionId, @Nullable LoginRequest earlier) {
        super(channel, new MyFramer());
        this.frontEnd = frontEnd;
        this.connectionId = connectionId;
        this.earlier = earlier;
        RANDOM.nextBytes(nonce);
        for (int index = 0; index < nonce.length; index++) {
            // Some drivers keep it as an ASCII string.
            nonce[index] = (byte) ('!' + (nonce[index] & 0xff) % ('~' - '!'));
        }
    }

    void greet(@Nullable ServerTls tls) {
        RelayError refusal = frontEnd.instance().authenticator().refusalOfAddress(channel);
        if (refusal != null) {
            refuse(refusal.withCodes("HY000", 1130));
            return;
        }
        tlsToStart = tls;
        MyLink.Greeting greeting = frontEnd.greeting();
        boolean offersBulk = frontEnd.offersBulk();
        int offered = (offersBulk ? MyLink.CAPABILITIES & ~MyProtocol.CLIENT_LONG_PASSWORD : MyLink.CAPABILITIES)
                | CLIENT_CONNECT_ATTRS
                | CLIENT_PLUGIN_AUTH_LENENC_CLIENT_DATA
                | (tls == null ? 0 : CLIENT_SSL);
        boolean isOld =
                greeting.version().contains("MariaDB") || greeting.version().startsWith("5.");
        sendPacket(out -> {
            MyWriter.terminated(out.writeByte(PROTOCOL_VERSION), greeting.version());
            out.writeIntLE((int) connectionId).writeBytes(nonce, 0, NONCE_HEAD).writeByte(0);
            out.writeShortLE(offered).writeByte(greeting.collation()).writeShortLE(greeting.status());
            out.writeShortLE(offered >>> 16).writeByte(nonce.length + 1).writeZero(RESERVED);
            out.writeIntLE(offersBulk ? MyProtocol.MARIADB_CLIENT_STMT_BULK_OPERATIONS : 0);
            out.writeBytes(nonce, NONCE_HEAD, nonce.length - NONCE_HEAD).writeByte(0);
            MyWriter.terminated(out, isOld ? MyPasswords.NATIVE : MyPasswords.CACHING_SHA2);
        });
    }

    @Override
    protected boolean readMessage() {
        if (input.hasHeader() && (input.sequence() != sequence || input.length() > MAX_PACKET_BYTES)) {
            sequence++;
            throw MyErrors.of(1043, "08S01", "Bad handshake: this port speaks MySQL's protocol");
        }
        if (!input.hasMessage()) {
            return false;
        }
        MyReader payload = new MyReader(input.payload());
        sequence = input.skipPayload();
        switch (expected) {
            case REQUEST -> onRequest(payload);
            case PROOF -> onProof(payload.bytes(payload.remaining()));
            case PASSWORD -> onPassword(payload.bytes(payload.remaining()));
            case ENCRYPTED_PASSWORD -> decrypt(payload.bytes(payload.remaining()));
        }
        return true;
    }

    @Override
    protected void writeRefusal(ByteBuf out, RelayError reason) {
        MyErrors.write(out, sequence, reason);
    }

    private void onRequest(MyReader payload) {
        if (tlsToStart != null) {
            startTls(tlsToStart, payload);
            return;
        }
        LoginRequest asked = earlier == null ? LoginRequest.read(payload) : earlier.readChange(payload);
        request = asked;
        await(
                frontEnd.instance().authenticator().begin(channel, Protocol.MYSQL, Utf8View.toText(asked.user())),
                begun -> ask(asked, begun));
    }

    private void startTls(ServerTls tls, MyReader payload) {
        if (payload.remaining() != LoginRequest.FIXED_BYTES || (payload.int4() & CLIENT_SSL) == 0) {
            throw MyErrors.of(3159, "HY000", "This listener accepts only TLS. Connect with it, and verify the server");
        }
        tlsToStart = null;
        // The client does not wait, so the start of its TLS handshake may be here already.
        ByteBuf hello = input.bytes().readBytes(input.bytes().readableBytes());
        channel.pipeline().addFirst(tls.newHandler(channel.alloc()));
        channel.pipeline().fireChannelRead(hello);
    }

    private void ask(LoginRequest asked, Login begun) {
        login = begun;
        if (begun.method() == Login.Method.CERTIFICATE && !asked.canSwitchPlugins()) {
            await(begun.withCertificate(), this::admit);
            return;
        }
        isSha2 = asked.plugin().equals(MyPasswords.CACHING_SHA2) || needsPassword();
        String plugin = isSha2 ? MyPasswords.CACHING_SHA2 : MyPasswords.NATIVE;
        // A first proof may be left empty by a client that expects to be switched.
        if (earlier == null
                && plugin.equals(asked.plugin())
                && !(asked.proof().isEmpty() && asked.canSwitchPlugins())) {
            onProof(asked.proof().getBytes(ISO_8859_1));
        } else if (asked.canSwitchPlugins()) {
            expected = Expected.PROOF;
            sendPacket(out -> MyWriter.terminated(out.writeByte(MyProtocol.AUTH_SWITCH), plugin)
                    .writeBytes(nonce)
                    .writeByte(0));
        } else {
            throw MyErrors.of(1251, "08004", "This login needs a client that has authentication plugins");
        }
    }

    private boolean needsPassword() {
        return login().method() != Login.Method.CERTIFICATE && !login().allowsMysqlProof();
    }

    private void onProof(byte[] given) {
        // An empty password is sent as nothing or as one zero byte, and the verdict follows at once.
        boolean isEmpty = given.length <= 1;
        if (needsPassword() && isEmpty) {
            await(login().withPassword(""), this::admit);
        } else if (needsPassword()) {
            expected = Expected.PASSWORD;
            sendMoreData(MyPasswords.PERFORM_FULL_AUTH);
        } else {
            await(
                    login().method() == Login.Method.CERTIFICATE
                            ? login().withCertificate()
                            : login().withMysqlProof(isSha2, nonce, isEmpty ? new byte[0] : given),
                    identity -> {
                        if (isSha2 && !isEmpty) {
                            sendMoreData(MyPasswords.FAST_AUTH_SUCCESS);
                        }
                        admit(identity);
                    });
        }
    }

    private void onPassword(byte[] given) {
        if (given.length == 1 && given[0] == MyPasswords.REQUEST_PUBLIC_KEY) {
            expected = Expected.ENCRYPTED_PASSWORD;
            await(
                    PasswordKey.publicPem(),
                    pem -> sendPacket(out -> MyWriter.text(out.writeByte(MyProtocol.AUTH_MORE_DATA), pem)));
        } else if (channel.pipeline().get(SslHandler.class) != null
                || (Addresses.isLocal(channel) && given.length != PasswordKey.ENCRYPTED_BYTES)) {
            check(given);
        } else if (given.length == PasswordKey.ENCRYPTED_BYTES) {
            decrypt(given);
        } else {
            // MariaDB's C library does this when it would have liked TLS and was not offered it.
            throw MyErrors.of(
                    1045,
                    "28000",
                    "The client sent its password unencrypted. Use TLS, or turn it off (--skip-ssl) to use RSA");
        }
    }

    private void decrypt(byte[] encrypted) {
        await(PasswordKey.decrypt(encrypted), masked -> check(MyPasswords.mask(masked, nonce)));
    }

    private void check(byte[] terminated) {
        String password = new MyReader(Unpooled.wrappedBuffer(terminated)).terminated();
        await(login().withPassword(Utf8View.toText(password)), this::admit);
    }

    private void admit(Client.Identity identity) {
        handOver(new MyPipe(frontEnd, channel, identity, requireNonNull(request), connectionId, sequence));
    }

    private void sendMoreData(int verdict) {
        sendPacket(out -> out.writeByte(MyProtocol.AUTH_MORE_DATA).writeByte(verdict));
    }

    private void sendPacket(Consumer<ByteBuf> payload) {
        send(out -> {
            int begun = MyWriter.begin(out);
            payload.accept(out);
            sequence = MyWriter.end(out, begun, sequence);
        });
    }

    private Login login() {
        return requireNonNull(login);
    }
}
