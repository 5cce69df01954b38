package sqlrelay.config;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import sqlrelay.config.xml.XmlDocument;

/** Finds and reads the files of a configuration. */
public final class ConfigFiles {
    public static final Path DEFAULT = Path.of("/etc/sqlrelay/sqlrelay.conf");

    /** What editors and package managers leave behind. */
    private static final Pattern LEFTOVER =
            Pattern.compile("[.#].*|.*(~|\\.(bak|old|orig|swp|tmp|disabled|rpm\\w+|dpkg-\\w+|ucf-\\w+))");

    private ConfigFiles() {}

    /** The file or folder that the original's {@code -config} names. */
    public static String withoutScheme(String location) {
        return location.replaceFirst("^(dir|file)://", "");
    }

    /** A file and then those in the folder of its name plus {@code .d}; or, for a folder, the files in it. */
    static List<Path> at(Path location) throws IOException {
        Path folder = Files.isDirectory(location) ? location : Path.of(location + ".d");
        List<Path> files = new ArrayList<>();
        if (Files.isDirectory(folder)) {
            try (Stream<Path> entries = Files.list(folder)) {
                entries.filter(Files::isRegularFile)
                        .filter(file -> !LEFTOVER.matcher(String.valueOf(file.getFileName()))
                                .matches())
                        .sorted()
                        .forEach(files::add);
            }
        }
        if (!folder.equals(location) && (files.isEmpty() || !Files.notExists(location))) {
            files.add(0, location);
        }
        return files;
    }

    /** Whether loading {@code location} reads {@code file}. */
    public static boolean includes(Path location, Path file) {
        try {
            for (Path each : at(location)) {
                if (Files.isSameFile(each, file)) {
                    return true;
                }
            }
            return false;
        } catch (IOException e) {
            return false;
        }
    }

    public static byte[] read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(XmlDocument.MAX_BYTES + 1);
            if (bytes.length > XmlDocument.MAX_BYTES) {
                throw new IOException("it is larger than " + (XmlDocument.MAX_BYTES >> 20) + " MB");
            }
            return bytes;
        }
    }

    /** Whether this is the file that the packaged systemd unit runs, under the account that the package makes. */
    public static boolean belongsToService(Path file) {
        try {
            return file.toAbsolutePath().normalize().equals(DEFAULT)
                    && Files.isDirectory(Path.of("/run/systemd/system"))
                    && Files.readAttributes(file, PosixFileAttributes.class)
                            .group()
                            .getName()
                            .equals("sqlrelay");
        } catch (IOException e) {
            return false;
        }
    }

    /** What to type to start a relay from this file. */
    public static String startCommand(Path file) {
        return belongsToService(file) ? "sudo systemctl enable --now sqlrelay" : "relayctl start --config " + file;
    }

    /** Why a file operation failed, in words; the JDK's own message is often just the path. */
    public static String reason(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return "no such file";
        }
        if (failure instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (failure instanceof CharacterCodingException) {
            return "it is not UTF-8 text";
        }
        return String.valueOf(failure instanceof FileSystemException named ? named.getReason() : failure.getMessage());
    }
}
