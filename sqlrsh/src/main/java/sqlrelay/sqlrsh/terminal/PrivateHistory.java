package sqlrelay.sqlrsh.terminal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Set;
import java.util.regex.Pattern;
import org.jline.reader.impl.history.DefaultHistory;
import sqlrelay.sqlrsh.tool.Statements;

/** A history that only its owner can read, without the entries that may hold a password. */
final class PrivateHistory extends DefaultHistory {
    private static final Pattern NAMED_VALUE = Pattern.compile("(?i)(?:\\\\set|input\\w*bind\\w*)\\s+(\\S+)");
    private static final Pattern LOGIN = Pattern.compile("\\\\c(onnect)?([ \\t]+\\S+){5}|-(tls)?password[\\s=]");

    /** Makes sure that the file exists and is private. */
    static void prepare(Path file) throws IOException {
        Set<PosixFilePermission> ownerOnly = PosixFilePermissions.fromString("rw-------");
        if (Files.notExists(file)) {
            Files.createFile(file, PosixFilePermissions.asFileAttribute(ownerOnly));
        } else if (Files.isRegularFile(file)) {
            Files.setPosixFilePermissions(file, ownerOnly);
        } else {
            throw new IOException("it is not a plain file");
        }
    }

    static boolean mayKeep(String entry) {
        return !Statements.mayHoldSecret(entry)
                && !LOGIN.matcher(entry).find()
                && NAMED_VALUE.matcher(entry).results().noneMatch(match -> Statements.isSecretName(match.group(1)));
    }

    @Override
    public void add(Instant time, String entry) {
        if (mayKeep(entry)) {
            super.add(time, entry);
        }
    }
}
