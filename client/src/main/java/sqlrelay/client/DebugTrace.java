package sqlrelay.client;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/**
 * A connection's trace of requests and outcomes, on standard error by default. It never holds a login, a bound value, a
 * row, or the text or error of a statement that may set a password.
 */
public final class DebugTrace {
    private static final String SWITCH = "-- debug";

    private boolean on;
    private boolean onForStatement;
    private boolean statementIsSecret;
    private @Nullable Consumer<String> printer;

    /** {@code SQLR_CLIENT_DEBUG} is a switch, or the file to trace into. */
    DebugTrace() {
        String setting = System.getenv("SQLR_CLIENT_DEBUG");
        if (setting != null && !Set.of("", "0", "no", "off", "false").contains(setting.toLowerCase(Locale.ROOT))) {
            on = true;
            if (!Set.of("1", "yes", "on", "true").contains(setting.toLowerCase(Locale.ROOT))) {
                setDebugFile(Path.of(setting));
            }
        }
    }

    public void debugOn() {
        on = true;
    }

    public void debugOff() {
        on = false;
        onForStatement = false;
    }

    public boolean getDebug() {
        return on;
    }

    /** Appends to this file, which only its owner can read if it is new. */
    public void setDebugFile(Path file) {
        try {
            if (Files.notExists(file)
                    && file.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                Files.createFile(
                        file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            }
            Files.writeString(file, "", CREATE, APPEND);
        } catch (IOException failure) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION, "could not write the debug file " + file, failure.toString(), "");
        }
        printer = line -> {
            try {
                Files.writeString(file, line + System.lineSeparator(), CREATE, APPEND);
            } catch (IOException failure) {
                System.err.println(line); // A failing trace must not break the request that it describes.
            }
        };
    }

    /** Hands each line to this function. */
    public void debugPrintFunction(Consumer<String> printer) {
        this.printer = printer;
    }

    boolean isActive() {
        return on || onForStatement;
    }

    /** A statement whose first line is {@code -- debug} is traced until the next one starts. */
    void startStatement(String sql, Binds binds) {
        onForStatement = sql.startsWith(SWITCH) && sql.length() > SWITCH.length() && sql.charAt(SWITCH.length()) <= ' ';
        statementIsSecret = true;
        if (isActive()) {
            statementIsSecret = sql.matches("(?is).*(passw|pwd|identified|secret|crypt).*");
            print("query: " + (statementIsSecret ? "(not shown: it may hold a password)" : sql));
            print("binds: " + binds);
        }
    }

    void printError(RelayError error) {
        if (isActive()) {
            print("error " + error.sqlState() + " (" + error.number() + ")"
                    + (statementIsSecret ? "" : ": " + error.getMessage()));
        }
    }

    void print(String message) {
        if (isActive()) {
            String line = "sqlrclient: " + message.replaceAll("\\p{Cc}+", " ");
            if (printer == null) {
                System.err.println(line);
            } else {
                printer.accept(line);
            }
        }
    }
}
