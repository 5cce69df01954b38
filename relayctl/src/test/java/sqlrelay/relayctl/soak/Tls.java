package sqlrelay.relayctl.soak;

import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import sqlrelay.testkit.CertificateAuthority;

/** The relay's certificate, which its clients verify. */
final class Tls {
    private static final CertificateAuthority AUTHORITY = new CertificateAuthority();
    private static final CertificateAuthority.Identity RELAY = AUTHORITY.issueForLocalhost();

    private Tls() {}

    static String listenerAttributes() {
        return "tls='yes' tlscert='%s' tlskey='%s'".formatted(RELAY.certificate(), RELAY.key());
    }

    static Path authority() {
        return AUTHORITY.certificate();
    }

    static SSLContext clientContext() {
        try {
            return ((JdkSslContext) SslContextBuilder.forClient()
                            .sslProvider(SslProvider.JDK)
                            .trustManager(authority().toFile())
                            .build())
                    .context();
        } catch (SSLException e) {
            throw new UncheckedIOException(e);
        }
    }
}
