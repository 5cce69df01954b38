package sqlrelay.testkit;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A throwaway certificate authority, made with openssl. Files are PEM; keys are unencrypted PKCS #8. */
public final class CertificateAuthority {
    private final Scratch scratch = new Scratch("ca", "TERM");
    private final Identity own;
    private int issued;

    public record Identity(Path certificate, Path key) {}

    public CertificateAuthority() {
        own = make("Test authority", List.of());
    }

    public Path certificate() {
        return own.certificate();
    }

    /** A server certificate for localhost and 127.0.0.1. */
    public Identity issueForLocalhost() {
        return issue("localhost", "DNS:localhost,IP:127.0.0.1");
    }

    /** A certificate for a client, or for a server of this name. */
    public Identity issue(String commonName) {
        return issue(commonName, "DNS:" + commonName);
    }

    private Identity issue(String commonName, String alternativeNames) {
        return make(
                commonName,
                List.of(
                        "-CA",
                        own.certificate(),
                        "-CAkey",
                        own.key(),
                        "-addext",
                        "subjectAltName=" + alternativeNames,
                        "-addext",
                        "basicConstraints=critical,CA:FALSE"));
    }

    private synchronized Identity make(String commonName, List<Object> options) {
        Path folder = scratch.folder();
        Identity identity = new Identity(folder.resolve(issued + ".crt"), folder.resolve(issued + ".key"));
        issued++;
        List<Object> words = new ArrayList<>(
                List.of("openssl req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256".split(" ")));
        words.addAll(List.of("-subj", "/CN=" + commonName, "-out", identity.certificate(), "-keyout", identity.key()));
        words.addAll(options);
        Command.of(words).output();
        return identity;
    }
}
