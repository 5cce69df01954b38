package sqlrelay.daemons.auth;

import com.ongres.scram.common.util.TlsServerEndpoint;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.CipherSuiteConverter;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.NoSuchAlgorithmException;
import java.security.cert.CertificateFactory;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.net.ssl.CertPathTrustManagerParameters;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ListenerConfig;
import sqlrelay.config.Settings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** A listener's TLS, made from its files as they are now. A reload makes another. */
public final class ServerTls {
    private static final Pattern VERSION = Pattern.compile("(?i)(?:TLS ?v?)?1[._]?([23])");
    private static final Pattern CERTIFICATE = Pattern.compile("-+BEGIN CERTIFICATE-+[^-]+-+END CERTIFICATE-+");

    private final SslContext context;
    private final byte @Nullable [] channelBinding;

    private ServerTls(SslContext context, byte @Nullable [] channelBinding) {
        this.context = context;
        this.channelBinding = channelBinding;
    }

    /** Null for a listener without TLS. It throws a {@link RelayError} that says what is wrong with the settings. */
    public static @Nullable ServerTls load(ListenerConfig listener) {
        if (!listener.tls()) {
            return null;
        }
        Path certificate = Path.of(listener.get(Settings.TLS_CERT));
        Path key = listener.get(Settings.TLS_KEY).isEmpty() ? certificate : Path.of(listener.get(Settings.TLS_KEY));
        String password = listener.get(Settings.TLS_PASSWORD);
        try {
            SslContextBuilder builder = SslContextBuilder.forServer(
                            certificate.toFile(), key.toFile(), password.isEmpty() ? null : password)
                    .sslProvider(SslProvider.JDK)
                    .protocols(versions(listener.get(Settings.TLS_VERSION)))
                    .ciphers(ciphers(listener.get(Settings.TLS_CIPHERS)))
                    .applicationProtocolConfig(new ApplicationProtocolConfig(
                            ApplicationProtocolConfig.Protocol.ALPN,
                            ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
                            ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
                            listener.protocol().toString()));
            rehearse(builder.build());
            if (listener.get(Settings.TLS_VALIDATE)) {
                builder.clientAuth(ClientAuth.REQUIRE).trustManager(trust(listener));
            }
            return new ServerTls(
                    builder.build(), binding(certificates(certificate).get(0)));
        } catch (IOException | GeneralSecurityException | IllegalArgumentException failure) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    "can't set up TLS for the " + listener.protocol() + " listener",
                    failure.getCause() == null
                            ? failure.toString()
                            : failure.getMessage() + ": " + failure.getCause().getMessage(),
                    "Check tlscert, tlskey, tlspassword and tlsca. Files are PEM, and the key is PKCS #8:"
                            + " \"openssl pkey -in OLD -out NEW\" converts one.");
        }
    }

    public SslHandler newHandler(ByteBufAllocator allocator) {
        return context.newHandler(allocator);
    }

    /** The certificate's {@code tls-server-end-point} hash, or null if its signature names no hash (Ed25519). */
    public byte @Nullable [] channelBinding() {
        return channelBinding;
    }

    /** A handshake in memory, since only that shows whether the key, the certificate and the ciphers fit together. */
    private static void rehearse(SslContext server) throws IOException {
        SslContext client = SslContextBuilder.forClient()
                .sslProvider(SslProvider.JDK)
                .trustManager(InsecureTrustManagerFactory.INSTANCE)
                .endpointIdentificationAlgorithm(null)
                .ciphers(server.cipherSuites())
                .build();
        SslHandler caller = client.newHandler(ByteBufAllocator.DEFAULT);
        EmbeddedChannel calling = new EmbeddedChannel(caller);
        EmbeddedChannel serving = new EmbeddedChannel(server.newHandler(ByteBufAllocator.DEFAULT));
        while (!calling.outboundMessages().isEmpty()
                || !serving.outboundMessages().isEmpty()) {
            boolean isCallersTurn = !calling.outboundMessages().isEmpty();
            Object record = (isCallersTurn ? calling : serving).readOutbound();
            (isCallersTurn ? serving : calling)
                    .pipeline()
                    .fireChannelRead(record)
                    .fireChannelReadComplete();
        }
        boolean succeeded = caller.handshakeFuture().isSuccess();
        for (EmbeddedChannel end : List.of(calling, serving)) {
            end.pipeline().close();
            end.releaseOutbound();
        }
        if (!succeeded) {
            throw new IOException("the key does not belong to the certificate, or no allowed cipher suits them");
        }
    }

    private static byte @Nullable [] binding(X509Certificate certificate) throws GeneralSecurityException {
        try {
            return TlsServerEndpoint.getChannelBindingHash(certificate);
        } catch (NoSuchAlgorithmException undefined) {
            return null;
        }
    }

    private static TrustManagerFactory trust(ListenerConfig listener) throws IOException, GeneralSecurityException {
        PKIXBuilderParameters rules = new PKIXBuilderParameters(
                certificates(Path.of(listener.get(Settings.TLS_CA))).stream()
                        .map(authority -> new TrustAnchor(authority, null))
                        .collect(Collectors.toSet()),
                null);
        rules.setMaxPathLength(listener.get(Settings.TLS_DEPTH));
        rules.setRevocationEnabled(false);
        TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
        factory.init(new CertPathTrustManagerParameters(rules));
        return factory;
    }

    /** The file may also hold a key, which the JDK's reader would stumble on. */
    private static List<X509Certificate> certificates(Path file) throws IOException, GeneralSecurityException {
        List<X509Certificate> found = new ArrayList<>();
        Matcher block = CERTIFICATE.matcher(Files.readString(file, StandardCharsets.ISO_8859_1));
        while (block.find()) {
            found.add((X509Certificate) CertificateFactory.getInstance("X.509")
                    .generateCertificate(
                            new ByteArrayInputStream(block.group().getBytes(StandardCharsets.ISO_8859_1))));
        }
        if (found.isEmpty()) {
            throw new IOException(file + " holds no certificate");
        }
        return found;
    }

    private static List<String> versions(String setting) {
        if (setting.isEmpty()) {
            return List.of("TLSv1.3", "TLSv1.2");
        }
        Matcher version = VERSION.matcher(setting);
        if (!version.matches()) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION, "tlsversion is \"" + setting + "\"; expected TLS1.2 or TLS1.3");
        }
        return List.of("TLSv1." + version.group(1));
    }

    private static @Nullable List<String> ciphers(String setting) throws NoSuchAlgorithmException {
        if (setting.isBlank()) {
            return null;
        }
        List<String> supported =
                List.of(SSLContext.getDefault().getSupportedSSLParameters().getCipherSuites());
        List<String> suites = new ArrayList<>();
        for (String name : setting.strip().split("[:,\\s]+", -1)) {
            String suite = supported.contains(name) ? name : CipherSuiteConverter.toJava(name, "TLS");
            if (suite == null || !supported.contains(suite)) {
                throw new RelayError(
                        ErrorKind.CONFIGURATION,
                        "tlsciphers names \"" + name + "\", which is not a supported cipher suite",
                        "",
                        "List suites by name, such as TLS_AES_256_GCM_SHA384:ECDHE-RSA-AES256-GCM-SHA384.");
            }
            suites.add(suite);
        }
        return suites;
    }
}
