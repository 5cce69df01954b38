package sqlrelay.sqlrsh.shell;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** The user's own programs: pager, editor and command shell. */
final class Programs {
    private Programs() {}

    /** The first of these environment variables that is set, or else the fallback. */
    static String named(String fallback, String... variables) {
        for (String variable : variables) {
            String value = System.getenv(variable);
            if (value != null && !value.isBlank()) {
                return value;
            }
        }
        return fallback;
    }

    /** A command line for {@code sh}, on the shell's own streams. The arguments are its {@code $1} and so on. */
    static ProcessBuilder command(String line, String... arguments) {
        List<String> words = new ArrayList<>(List.of("sh", "-c", line, "sh"));
        words.addAll(List.of(arguments));
        return new ProcessBuilder(words).inheritIO();
    }

    static void run(String what, ProcessBuilder command) {
        int status;
        try {
            status = command.start().onExit().join().exitValue();
        } catch (IOException e) {
            throw new RelayError(ErrorKind.INVALID_INPUT, "cannot start " + what + ": " + e.getMessage());
        }
        if (status != 0) {
            throw new RelayError(ErrorKind.INVALID_INPUT, what + " ended with status " + status);
        }
    }
}
