package sqlrelay.sqlrsh.tool;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import sqlrelay.client.ConnectionSettings;
import sqlrelay.client.TlsSettings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** The flags that secure the connection. Any of them turns TLS on, so that none is ever without effect. */
final class TlsOptions {
    @Option(
            names = {"-tls", "--tls"},
            description = "Use TLS. Each of the other TLS flags implies it.")
    private boolean wanted;

    @Option(
            names = {"-tlsvalidate", "--tlsvalidate"},
            paramLabel = "CHECK",
            description = "no, ca, ca+domain or ca+host (the default).")
    private @Nullable String validation;

    @Option(
            names = {"-tlsca", "--tlsca"},
            paramLabel = "FILE",
            description = "The authorities to trust, in PEM.")
    private @Nullable String authority;

    @Option(
            names = {"-tlscert", "--tlscert"},
            paramLabel = "FILE",
            description = "The client's certificate, in PEM or PKCS #12.")
    private @Nullable String certificate;

    @Option(
            names = {"-tlskey", "--tlskey"},
            paramLabel = "FILE",
            description = "Its key, unless that is in the same file.")
    private @Nullable String key;

    @Option(
            names = {"-tlspassword", "--tlspassword"},
            paramLabel = "PASSWORD",
            description = "The password of a PKCS #12 file.")
    private @Nullable String password;

    @Option(
            names = {"-tlsversion", "--tlsversion"},
            paramLabel = "VERSION",
            description = "The only TLS version to use.")
    private @Nullable String version;

    @Option(
            names = {"-tlsciphers", "--tlsciphers"},
            paramLabel = "LIST",
            description = "The cipher suites to allow.")
    private @Nullable String ciphers;

    @Option(
            names = {"-tlsdepth", "--tlsdepth"},
            paramLabel = "N",
            description = "The longest certificate chain to accept.")
    private @Nullable Integer depth;

    @Option(
            names = {"-krb", "-krbservice", "-krbmech", "-krbflags"},
            arity = "0..1",
            hidden = true)
    private @Nullable String kerberos;

    /** The instance's configuration may demand TLS without any flag. */
    void applyTo(ConnectionSettings connection, boolean demanded) {
        if (kerberos != null) {
            throw new RelayError(ErrorKind.UNSUPPORTED, "Kerberos is not supported", "", "Use -tls.");
        }
        boolean implied = validation != null
                || authority != null
                || certificate != null
                || key != null
                || password != null
                || version != null
                || ciphers != null
                || depth != null;
        if (wanted || demanded || implied) {
            TlsSettings tls = new TlsSettings();
            ifGiven(validation, name -> tls.validation(TlsSettings.Validation.named(name)));
            ifGiven(authority, file -> tls.authority(TextFiles.path(file)));
            ifGiven(certificate, file -> tls.certificate(TextFiles.path(file)));
            ifGiven(key, file -> tls.key(TextFiles.path(file)));
            ifGiven(password, tls::password);
            ifGiven(version, tls::version);
            ifGiven(ciphers, tls::ciphers);
            ifGiven(depth, tls::depth);
            connection.enableTls(tls);
        }
    }

    private static <T> void ifGiven(@Nullable T value, Consumer<T> setter) {
        if (value != null) {
            setter.accept(value);
        }
    }
}
