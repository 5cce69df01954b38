package sqlrelay.daemons.frontend.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.core.sql.Utf8View;
import sqlrelay.daemons.auth.Login;
import sqlrelay.daemons.pgwire.PgProtocol;
import sqlrelay.daemons.pgwire.PgReader;
import sqlrelay.daemons.pgwire.PgWriter;
import sqlrelay.daemons.session.Client.Identity;

/** The authentication messages of one login. Each step gives the verdict, or null if the client is to answer. */
final class PasswordExchange {
    private static final String SCRAM = "SCRAM-SHA-256";
    private static final String SCRAM_PLUS = "SCRAM-SHA-256-PLUS";

    private final Login login;
    private final Login.Method method;
    private final byte @Nullable [] channelBinding;
    private final boolean allowsClearText;
    private boolean challenged;

    PasswordExchange(Login login, Login.Method preferred, byte @Nullable [] channelBinding, boolean isPrivate) {
        boolean weaker = preferred == Login.Method.PASSWORD || (preferred == Login.Method.MD5 && login.allowsMd5());
        this.method = weaker && login.method() != Login.Method.CERTIFICATE ? preferred : login.method();
        this.login = login;
        this.channelBinding = channelBinding;
        this.allowsClearText = isPrivate || preferred == Login.Method.PASSWORD;
    }

    @Nullable
    CompletableFuture<Identity> start(ByteBuf out) {
        switch (method) {
            case CERTIFICATE -> {
                return login.withCertificate();
            }
            case SCRAM ->
                write(out, PgProtocol.AUTH_SASL, (channelBinding == null ? "" : SCRAM_PLUS + '\0') + SCRAM + "\0\0");
            case MD5 -> write(out, PgProtocol.AUTH_MD5, new String(login.md5Salt(), ISO_8859_1));
            case PASSWORD -> {
                if (!allowsClearText) {
                    throw new RelayError(
                            ErrorKind.ACCESS_DENIED,
                            "this login needs the password itself, which would cross the network in clear",
                            "",
                            "Connect with TLS, or set passwords=\"cleartext\" on the listener.");
                }
                write(out, PgProtocol.AUTH_CLEARTEXT, "");
            }
        }
        return null;
    }

    @Nullable
    CompletableFuture<Identity> onAnswer(PgReader answer, ByteBuf out) {
        return switch (method) {
            case SCRAM -> challenged ? login.withScramProof(answer.bytes(answer.remaining())) : challenge(answer, out);
            case MD5 -> login.withMd5(answer.string());
            case PASSWORD, CERTIFICATE -> login.withPassword(Utf8View.toText(answer.string()));
        };
    }

    /** Writes what tells the client that it is in. */
    void accept(ByteBuf out) {
        if (challenged) {
            write(out, PgProtocol.AUTH_SASL_FINAL, login.scramSignature());
        }
        write(out, PgProtocol.AUTH_OK, "");
    }

    private @Nullable CompletableFuture<Identity> challenge(PgReader answer, ByteBuf out) {
        String mechanism = answer.string();
        boolean bound = channelBinding != null && mechanism.equals(SCRAM_PLUS);
        if (!bound && !mechanism.equals(SCRAM)) {
            throw new RelayError(
                    ErrorKind.PROTOCOL_VIOLATION, "client selected an invalid SASL authentication mechanism");
        }
        String clientFirst = answer.value();
        if (clientFirst == null || clientFirst.startsWith("p=") != bound) {
            throw new RelayError(ErrorKind.PROTOCOL_VIOLATION, "the SCRAM message does not fit the selected mechanism");
        }
        write(out, PgProtocol.AUTH_SASL_CONTINUE, login.scramChallenge(clientFirst, channelBinding));
        challenged = true;
        return null;
    }

    private static void write(ByteBuf out, int subtype, String body) {
        int begun = PgWriter.begin(out, PgProtocol.AUTHENTICATION);
        out.writeInt(subtype).writeCharSequence(body, ISO_8859_1);
        PgWriter.end(out, begun);
    }
}
