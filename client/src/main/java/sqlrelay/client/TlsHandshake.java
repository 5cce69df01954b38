package sqlrelay.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import sqlrelay.client.TlsSettings.Validation;
import sqlrelay.client.wire.TcpTransport;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Carries out {@link TlsSettings} with the JDK's TLS. */
final class TlsHandshake implements TcpTransport.Handshake {
    private static final int DNS_NAME = 2;

    private final TlsSettings settings;
    private final String host;
    private final SSLContext context;

    TlsHandshake(TlsSettings settings, String host) {
        this.settings = settings;
        this.host = host;
        try {
            context = SSLContext.getInstance("TLS");
            context.init(keyManagers(), trustManagers(), null);
        } catch (IOException | GeneralSecurityException | IllegalArgumentException failure) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    "could not load the TLS files",
                    failure.toString(),
                    "Check the certificate, its key or password, and the authority.");
        }
    }

    @Override
    public Socket over(Socket plain) throws IOException {
        SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(plain, host, plain.getPort(), true);
        SSLParameters parameters = socket.getSSLParameters();
        if (settings.validation == Validation.CA_AND_HOST) {
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
        }
        if (!settings.version.isEmpty()) {
            parameters.setProtocols(new String[] {settings.version});
        }
        if (!settings.ciphers.isEmpty()) {
            parameters.setCipherSuites(settings.ciphers.toArray(String[]::new));
        }
        try {
            socket.setSSLParameters(parameters);
            socket.startHandshake();
            if (settings.validation != Validation.NO) {
                check(socket.getSession().getPeerCertificates());
            }
        } catch (IllegalArgumentException | CertificateParsingException failure) {
            throw new IOException(failure.getMessage(), failure);
        }
        return socket;
    }

    private void check(Certificate[] chain) throws SSLPeerUnverifiedException, CertificateParsingException {
        if (chain.length - 1 > settings.depth) {
            throw new SSLPeerUnverifiedException("the certificate chain is deeper than " + settings.depth);
        }
        if (settings.validation == Validation.CA_AND_DOMAIN && !namesDomain((X509Certificate) chain[0])) {
            throw new SSLPeerUnverifiedException("the certificate names no host in the domain of " + host);
        }
    }

    private boolean namesDomain(X509Certificate certificate) throws CertificateParsingException {
        Collection<List<?>> names = certificate.getSubjectAlternativeNames();
        return names != null
                && names.stream()
                        .filter(name -> name.get(0).equals(DNS_NAME))
                        .anyMatch(name -> domainOf(name.get(1).toString()).equalsIgnoreCase(domainOf(host)));
    }

    /** A name of one or two labels is its own domain. */
    private static String domainOf(String name) {
        int dot = name.indexOf('.');
        return dot == name.lastIndexOf('.') ? name : name.substring(dot + 1);
    }

    private KeyManager[] keyManagers() throws IOException, GeneralSecurityException {
        Path certificate = settings.certificate;
        if (certificate == null) {
            return new KeyManager[0];
        }
        char[] password = settings.password.toCharArray();
        KeyStore store;
        if (certificate.toString().matches("(?i).*\\.(p12|pfx)")) {
            store = KeyStore.getInstance(certificate.toFile(), password);
        } else {
            Path keyFile = settings.key == null ? certificate : settings.key;
            List<Certificate> chain = certificates(certificate);
            List<byte[]> keys = pemBlocks(keyFile, "PRIVATE KEY");
            if (chain.isEmpty() || keys.isEmpty()) {
                throw new RelayError(
                        ErrorKind.CONFIGURATION,
                        chain.isEmpty()
                                ? certificate + " holds no PEM certificate"
                                : keyFile + " holds no unencrypted PKCS #8 key",
                        "",
                        "Convert a key with \"openssl pkcs8 -topk8 -nocrypt\", or use a .p12 file and its password.");
            }
            KeyFactory factory =
                    KeyFactory.getInstance(chain.get(0).getPublicKey().getAlgorithm());
            store = emptyStore();
            store.setKeyEntry(
                    "client",
                    factory.generatePrivate(new PKCS8EncodedKeySpec(keys.get(0))),
                    password,
                    chain.toArray(Certificate[]::new));
        }
        KeyManagerFactory managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        managers.init(store, password);
        return managers.getKeyManagers();
    }

    private TrustManager[] trustManagers() throws IOException, GeneralSecurityException {
        if (settings.validation == Validation.NO) {
            return new TrustManager[] {new TrustAnyone()};
        }
        KeyStore store = null;
        if (settings.authority != null) {
            store = emptyStore();
            try (Stream<Path> files = Files.walk(settings.authority, 1, FileVisitOption.FOLLOW_LINKS)) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    for (Certificate certificate : certificates(file)) {
                        store.setCertificateEntry(Integer.toString(store.size()), certificate);
                    }
                }
            }
            if (store.size() == 0) {
                throw new IOException(settings.authority + " holds no PEM certificate");
            }
        }
        TrustManagerFactory managers = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        managers.init(store);
        return managers.getTrustManagers();
    }

    private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        return store;
    }

    private static List<Certificate> certificates(Path file) throws IOException, GeneralSecurityException {
        List<Certificate> certificates = new ArrayList<>();
        for (byte[] block : pemBlocks(file, "CERTIFICATE")) {
            certificates.add(
                    CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(block)));
        }
        return certificates;
    }

    private static List<byte[]> pemBlocks(Path file, String label) throws IOException {
        Matcher blocks =
                Pattern.compile("-----BEGIN " + label + "-----([^-]+)").matcher(Files.readString(file, ISO_8859_1));
        return blocks.results()
                .map(block -> Base64.getMimeDecoder().decode(block.group(1)))
                .toList();
    }

    /** For {@link Validation#NO}, which encrypts without knowing to whom. */
    private static final class TrustAnyone implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
