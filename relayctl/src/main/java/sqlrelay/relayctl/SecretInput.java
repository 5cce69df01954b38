package sqlrelay.relayctl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ConfigFiles;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Secrets, which are typed unseen on a terminal and are otherwise the lines of standard input. */
@SuppressWarnings("SystemConsoleNull")
final class SecretInput {
    /** From Java 22 to 24 there is a console even without a terminal, but it reads standard input, which will do. */
    private final @Nullable Console terminal = System.console();

    private final BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8.newDecoder()));

    boolean isTyped() {
        return terminal != null;
    }

    /** Empty at the end of the input. */
    String next(String prompt) {
        if (terminal != null) {
            return new String(Objects.requireNonNullElse(terminal.readPassword("%s", prompt), new char[0]));
        }
        try {
            return Objects.requireNonNullElse(lines.readLine(), "").replaceFirst("^\uFEFF", "");
        } catch (IOException e) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "can't read standard input: " + ConfigFiles.reason(e) + "; nothing was changed");
        }
    }
}
