package sqlrelay.sqlrsh.tool;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import sqlrelay.client.ConnectionSettings;
import sqlrelay.client.TlsSettings;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** The flags that secure the connection. Any of them turns TLS on, so that none is ever without effect. */
final class TlsOptions {
    private @Nullable TlsSettings tls;

    @Option(
            names = {"-tls", "--tls"},
            description = "Use TLS. Each of the other TLS flags implies it.")
    void setTls(boolean wanted) {
        if (wanted) {
            settings();
        }
    }

    @Option(
            names = {"-tlsvalidate", "--tlsvalidate"},
            paramLabel = "CHECK",
            description = "no, ca, ca+domain or ca+host (the default).")
    void setValidation(String check) {
        settings().validation(TlsSettings.Validation.named(check));
    }

    @Option(
            names = {"-tlsca", "--tlsca"},
            paramLabel = "FILE",
            description = "The authorities to trust, in PEM.")
    void setAuthority(String file) {
        settings().authority(TextFiles.path(file));
    }

    @Option(
            names = {"-tlscert", "--tlscert"},
            paramLabel = "FILE",
            description = "The client's certificate, in PEM or PKCS #12.")
    void setCertificate(String file) {
        settings().certificate(TextFiles.path(file));
    }

    @Option(
            names = {"-tlskey", "--tlskey"},
            paramLabel = "FILE",
            description = "Its key, unless that is in the same file.")
    void setKey(String file) {
        settings().key(TextFiles.path(file));
    }

    @Option(
            names = {"-tlspassword", "--tlspassword"},
            paramLabel = "PASSWORD",
            description = "The password of a PKCS #12 file.")
    void setPassword(String password) {
        settings().password(password);
    }

    @Option(
            names = {"-tlsversion", "--tlsversion"},
            paramLabel = "VERSION",
            description = "The only TLS version to use.")
    void setVersion(String version) {
        settings().version(version);
    }

    @Option(
            names = {"-tlsciphers", "--tlsciphers"},
            paramLabel = "LIST",
            description = "The cipher suites to allow.")
    void setCiphers(String ciphers) {
        settings().ciphers(ciphers);
    }

    @Option(
            names = {"-tlsdepth", "--tlsdepth"},
            paramLabel = "N",
            description = "The longest certificate chain to accept.")
    void setDepth(int depth) {
        settings().depth(depth);
    }

    @Option(
            names = {"-krb", "-krbservice", "-krbmech", "-krbflags"},
            hidden = true)
    void setKerberos(boolean wanted) {
        if (wanted) {
            throw new RelayError(ErrorKind.UNSUPPORTED, "Kerberos is not supported; use -tls");
        }
    }

    void applyTo(ConnectionSettings connection) {
        if (tls != null) {
            connection.enableTls(tls);
        }
    }

    private TlsSettings settings() {
        if (tls == null) {
            tls = new TlsSettings();
        }
        return tls;
    }
}
