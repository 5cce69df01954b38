package sqlrelay.sqlrsh.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.Objects;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.format.Printable;

/** Asks for a password without showing it, also while the output goes to a file or a pipe. */
final class PasswordPrompt {
    private static final File TERMINAL = new File("/dev/tty");

    private PasswordPrompt() {}

    static boolean isPossible() {
        return StandardStreams.IN.isTerminal() || StandardStreams.ERROR.isTerminal();
    }

    static String ask(String user) {
        String prompt = "Password for " + Printable.text(user) + ": ";
        try {
            return askOnDevice(prompt);
        } catch (IOException e) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION,
                    "cannot ask for the password",
                    String.valueOf(e.getMessage()),
                    "Give it with -passwordfile or in " + ConnectionOptions.PASSWORD_VARIABLE + ".");
        }
    }

    private static String askOnDevice(String prompt) throws IOException {
        Thread restore = new Thread(() -> setEcho("echo"));
        try (OutputStream out = new FileOutputStream(TERMINAL);
                BufferedReader in = new BufferedReader(new InputStreamReader(new FileInputStream(TERMINAL), UTF_8))) {
            Runtime.getRuntime().addShutdownHook(restore);
            try {
                if (!setEcho("-echo")) {
                    throw new IOException("stty could not turn the terminal's echo off");
                }
                out.write(prompt.getBytes(UTF_8));
                return Objects.requireNonNullElse(in.readLine(), "");
            } finally {
                setEcho("echo");
                Runtime.getRuntime().removeShutdownHook(restore);
                out.write('\n');
            }
        }
    }

    private static boolean setEcho(String mode) {
        try {
            Process stty =
                    new ProcessBuilder("stty", mode).redirectInput(TERMINAL).start();
            return stty.onExit().join().exitValue() == 0;
        } catch (IOException e) {
            return false;
        }
    }
}
