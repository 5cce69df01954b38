package sqlrelay.sqlrsh.tool;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import sqlrelay.config.ConfigFiles;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** Reads the user's text files. Bytes that are not of the encoding are an error, never a replacement character. */
public final class TextFiles {
    private static final int START_CHECKED = 2;

    private TextFiles() {}

    /** A path in which a leading {@code ~/} is the home folder. */
    public static Path path(String name) {
        try {
            return name.startsWith("~/") ? home().resolve(name.substring(2)) : Path.of(name);
        } catch (InvalidPathException e) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT, name + " can't be a file's name", e.getReason(), "Check the locale.");
        }
    }

    public static Path home() {
        String home = System.getenv("HOME");
        return Path.of(home == null || home.isEmpty() ? System.getProperty("user.home") : home);
    }

    /** The text after any byte order mark. */
    public static BufferedReader reader(InputStream in, Charset encoding) throws IOException {
        BufferedReader reader = new BufferedReader(new InputStreamReader(in, encoding.newDecoder()));
        reader.mark(START_CHECKED);
        int first = reader.read();
        // UTF-16 without a mark is well-formed UTF-8 with a NUL in every other byte.
        if (first == 0 || (first != '\n' && reader.read() == 0)) {
            throw new CharacterCodingException();
        }
        reader.reset();
        reader.skip(first == '\uFEFF' ? 1 : 0);
        return reader;
    }

    /** A whole UTF-8 file with its lines ended by line feeds; {@code -} is standard input. */
    public static String read(String name) {
        try (BufferedReader reader = reader(name.equals("-") ? System.in : Files.newInputStream(path(name)), UTF_8)) {
            Lines lines = new Lines(reader);
            StringBuilder text = new StringBuilder();
            for (String part = lines.read(0); !part.isEmpty(); part = lines.read(0)) {
                Lines.checkLength(text.append(part).length());
            }
            return text.toString();
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    /** An argument that goes to the database. Java has replaced any bytes that were not of the locale's encoding. */
    public static String intact(String argument) {
        if (argument.indexOf('\uFFFD') >= 0) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    "an argument is not text in the locale's encoding",
                    "",
                    "Correct LC_ALL, or give the SQL in a UTF-8 file with -f.");
        }
        return argument;
    }

    public static RelayError unwritable(String name, IOException cause) {
        return new RelayError(ErrorKind.INVALID_INPUT, "cannot write " + name + ": " + ConfigFiles.reason(cause));
    }

    /** The file, if the failure names one, and the reason in words. */
    public static String describe(IOException cause) {
        return (cause instanceof FileSystemException named ? named.getFile() + ": " : "") + ConfigFiles.reason(cause);
    }

    public static RelayError unreadable(String name, IOException cause) {
        return new RelayError(
                ErrorKind.INVALID_INPUT,
                "cannot read " + name + ": " + ConfigFiles.reason(cause),
                "",
                cause instanceof CharacterCodingException ? "Save it as UTF-8, not as UTF-16 or a code page." : "");
    }
}
