package sqlrelay.client;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** How to use TLS. By default the relay's certificate must name the host and come from an authority that Java trusts. */
public final class TlsSettings {
    /** What is checked of the relay's certificate. */
    public enum Validation {
        NO,
        CA,
        /** As {@link #CA}, and it names some host in the same domain. */
        CA_AND_DOMAIN,
        CA_AND_HOST;

        /** Reads {@code no}, {@code ca}, {@code ca+domain} or {@code ca+host}. */
        public static Validation named(String name) {
            return switch (name.toLowerCase(Locale.ROOT).replace(' ', '+')) {
                case "no" -> NO;
                case "ca" -> CA;
                case "ca+domain" -> CA_AND_DOMAIN;
                case "ca+host" -> CA_AND_HOST;
                default ->
                    throw new RelayError(
                            ErrorKind.CONFIGURATION,
                            "unknown TLS validation \"" + name + "\"",
                            "",
                            "Use no, ca, ca+domain or ca+host.");
            };
        }
    }

    Validation validation = Validation.CA_AND_HOST;

    @Nullable
    Path authority;

    @Nullable
    Path certificate;

    @Nullable
    Path key;

    String password = "";
    String version = "";
    List<String> ciphers = List.of();
    int depth = 9;

    public TlsSettings validation(Validation validation) {
        this.validation = validation;
        return this;
    }

    /** A PEM file of trusted certificates, or a folder of such files. */
    public TlsSettings authority(Path authority) {
        this.authority = authority;
        return this;
    }

    /** The client's own certificate: PEM, or PKCS #12 if the name ends in {@code .p12} or {@code .pfx}. */
    public TlsSettings certificate(Path certificate) {
        this.certificate = certificate;
        return this;
    }

    /** The PEM certificate's key, unless it is in the same file. */
    public TlsSettings key(Path key) {
        this.key = key;
        return this;
    }

    /** The password of a PKCS #12 file. */
    public TlsSettings password(String password) {
        this.password = password;
        return this;
    }

    /** The only version to use, such as {@code TLS1.3}. */
    public TlsSettings version(String version) {
        this.version = version.toUpperCase(Locale.ROOT).replaceFirst("^TLSV?", "TLSv");
        return this;
    }

    /** Cipher suites by their standard names, with colons or commas between. */
    public TlsSettings ciphers(String ciphers) {
        this.ciphers = ciphers.isBlank() ? List.of() : List.of(ciphers.strip().split("[:, ]+", -1));
        return this;
    }

    /** How many certificates may stand above the relay's own. */
    public TlsSettings depth(int depth) {
        this.depth = depth;
        return this;
    }
}
