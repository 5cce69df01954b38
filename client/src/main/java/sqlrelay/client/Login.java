package sqlrelay.client;

import sqlrelay.client.protocol.Command;
import sqlrelay.client.protocol.Extension;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** The extension's login. Its proof waits in the link's buffer, so that it travels with the first request. */
final class Login {
    private final ScramLogin scram = new ScramLogin();
    private final Link link;
    private final int method;

    Login(Link link, ConnectionSettings settings, boolean unixSocket) {
        this.link = link;
        link.out.u16(Command.LOGIN.code()).s16(settings.user).s16(scram.firstMessage());
        link.call();
        method = link.in.u16();
        String challenge = link.in.s16();
        TlsSettings tls = settings.tls;
        boolean confidential = unixSocket || (tls != null && tls.validation != TlsSettings.Validation.NO);
        String proof;
        if (method == Extension.LOGIN_SCRAM) {
            proof = scram.finalMessage(settings.password, challenge);
        } else if (method == Extension.LOGIN_CERTIFICATE && tls != null && tls.certificate != null) {
            proof = "";
        } else if (method != Extension.LOGIN_PASSWORD) {
            throw link.in.malformed("login method " + method);
        } else if (confidential || settings.clearPasswordAllowed) {
            proof = settings.password;
        } else {
            throw new RelayError(
                    ErrorKind.ACCESS_DENIED,
                    "the relay asks for the password in clear, so it was not sent",
                    "it has no SCRAM verifier for this user, as with authtier=\"database\"",
                    "Connect by TLS or a Unix socket, or allow a clear password.");
        }
        link.out.u16(Command.LOGIN_PROOF.code()).s16(proof);
    }

    /** Reads the answer to the proof. */
    void finish() {
        link.readStatus();
        String signature = link.in.s16();
        if (method == Extension.LOGIN_SCRAM) {
            scram.checkSignature(signature);
        }
        link.databaseKind = link.in.s16();
        link.bindFormat = link.in.s16();
    }
}
