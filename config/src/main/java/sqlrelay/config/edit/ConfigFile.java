package sqlrelay.config.edit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import sqlrelay.config.ConfigFiles;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.LoadResult;
import sqlrelay.config.Place;
import sqlrelay.config.Problem;
import sqlrelay.config.xml.XmlDocument;
import sqlrelay.config.xml.XmlException;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** A configuration file as it was on disk at one moment, and the safe way to replace it. Failures are RelayErrors. */
public final class ConfigFile {
    private final Path path;
    private final byte @Nullable [] bytes;
    private final Charset charset;
    private final ConfigDocument document;

    private ConfigFile(Path path, byte @Nullable [] bytes, Charset charset, ConfigDocument document) {
        this.path = path;
        this.bytes = bytes;
        this.charset = charset;
        this.document = document;
    }

    /** A missing or empty file gives a document with no instances. */
    public static ConfigFile open(Path path) {
        if (Files.isDirectory(path)) {
            throw failure(path + " is a folder", "Name one of its files with --config.");
        }
        try {
            byte[] bytes = ConfigFiles.read(path);
            if (new String(bytes, UTF_8).isBlank()) {
                return new ConfigFile(path, bytes, UTF_8, ConfigDocument.blank());
            }
            ConfigDocument document = ConfigDocument.parse(XmlDocument.decode(bytes));
            if (!document.xml().root().name().equals("instances")) {
                throw failure(path + " has no <instances> at its root", "Name a sqlrelay.conf with --config.");
            }
            return new ConfigFile(path, bytes, XmlDocument.charsetOf(bytes), document);
        } catch (NoSuchFileException e) {
            return new ConfigFile(path, null, UTF_8, ConfigDocument.blank());
        } catch (IOException e) {
            throw failure(
                    "can't read " + path + ": " + ConfigFiles.reason(e),
                    "Run as a user who can, or name another file with --config.");
        } catch (XmlException e) {
            throw failure(
                    new Place(path.toString(), e.line(), e.column()) + ": " + e.getMessage(),
                    "Correct that in a text editor first.");
        }
    }

    public Path path() {
        return path;
    }

    public boolean exists() {
        return bytes != null;
    }

    public ConfigDocument document() {
        return document;
    }

    /** What the loader would make of a document in this file's place, with every enabled instance running. */
    public LoadResult check(ConfigDocument edited) {
        return ConfigLoader.parse(edited.text(), path, System.getenv()).withClashes();
    }

    /** The errors that an edit brings. Those that the file already has must not stand in the way of mending others. */
    public List<Problem> newErrors(ConfigDocument edited) {
        return newProblems(edited).stream()
                .filter(problem -> problem.severity() == Problem.Severity.ERROR)
                .toList();
    }

    /** The errors and warnings that an edit brings. */
    public List<Problem> newProblems(ConfigDocument edited) {
        List<String> known = check(document).problems().stream()
                .map(ConfigFile::wording)
                .collect(Collectors.toCollection(ArrayList::new));
        return check(edited).problems().stream()
                .filter(problem -> problem.severity() != Problem.Severity.NOTE && !known.remove(wording(problem)))
                .toList();
    }

    private static String wording(Problem problem) {
        return problem.message().replaceAll(":\\d+:\\d+", "");
    }

    /**
     * Replaces the file in one step, keeping its owner, mode and encoding, and its old content as {@code NAME.bak}.
     *
     * @return the file as it now is; or empty, with nothing written, if it has changed on disk since it was read
     */
    public Optional<ConfigFile> save(ConfigDocument edited) {
        byte[] content = encode(edited.text());
        try {
            boolean saved = bytes == null ? create(content) : replace(path.toRealPath(), content);
            return saved ? Optional.of(new ConfigFile(path, content, charset, edited)) : Optional.empty();
        } catch (NoSuchFileException | FileAlreadyExistsException e) {
            if (Files.exists(path) != exists()) {
                return Optional.empty();
            }
            throw unwritable(e);
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    /** Saves for a command that does not try again. */
    public void saveOrThrow(ConfigDocument edited) {
        if (save(edited).isEmpty()) {
            throw new RelayError(
                    ErrorKind.CONFIGURATION, path() + " was changed meanwhile", "", "Run the command again.");
        }
    }

    private boolean create(byte[] content) throws IOException {
        Files.createDirectories(folderOf(path));
        Path draft = draftBeside(path);
        try {
            Files.createFile(draft, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            write(draft, content);
            Files.move(draft, path);
            syncFolderOf(path);
            return true;
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private boolean replace(Path file, byte[] content) throws IOException {
        PosixFileAttributes attributes = Files.readAttributes(file, PosixFileAttributes.class);
        Path draft = draftBeside(file);
        Path backup = draftBeside(file);
        try {
            // Copies carry access lists and labels along. They come first, since closing the file would drop the lock.
            copy(file, draft, attributes);
            copy(file, backup, attributes);
            try (FileChannel current = FileChannel.open(file, READ, WRITE)) {
                current.lock();
                Object nowThere =
                        Files.readAttributes(file, PosixFileAttributes.class).fileKey();
                if (!Objects.equals(nowThere, attributes.fileKey())
                        || !Arrays.equals(
                                Channels.newInputStream(current).readNBytes(XmlDocument.MAX_BYTES + 1), bytes)) {
                    return false;
                }
                write(draft, content);
                Files.move(backup, Path.of(file + ".bak"), ATOMIC_MOVE);
                Files.move(draft, file, ATOMIC_MOVE);
                syncFolderOf(file);
                return true;
            }
        } finally {
            Files.deleteIfExists(draft);
            Files.deleteIfExists(backup);
        }
    }

    private static void copy(Path file, Path copy, PosixFileAttributes attributes) throws IOException {
        Files.copy(file, copy, COPY_ATTRIBUTES);
        // The copy passes over an owner that it may not set; these calls don't.
        PosixFileAttributeView view = Files.getFileAttributeView(copy, PosixFileAttributeView.class);
        view.setOwner(attributes.owner());
        view.setGroup(attributes.group());
        view.setPermissions(attributes.permissions());
    }

    private static void write(Path file, byte[] content) throws IOException {
        try (FileChannel channel = FileChannel.open(file, WRITE, TRUNCATE_EXISTING)) {
            Channels.newOutputStream(channel).write(content);
            channel.force(true);
        }
    }

    private static void syncFolderOf(Path file) throws IOException {
        try (FileChannel folder = FileChannel.open(folderOf(file), READ)) {
            folder.force(true);
        }
    }

    private static Path draftBeside(Path file) {
        return file.resolveSibling("." + UUID.randomUUID() + ".tmp");
    }

    private static Path folderOf(Path file) {
        return Objects.requireNonNull(file.toAbsolutePath().getParent());
    }

    /** Characters that the file's encoding lacks can only come from edited values, where a reference serves. */
    private byte[] encode(String text) {
        CharsetEncoder encoder = charset.newEncoder();
        return (encoder.canEncode(text)
                        ? text
                        : text.codePoints()
                                .mapToObj(point -> encoder.canEncode(Character.toString(point))
                                        ? Character.toString(point)
                                        : "&#" + point + ";")
                                .collect(Collectors.joining()))
                .getBytes(charset);
    }

    private RelayError unwritable(IOException cause) {
        return failure(
                "can't write " + path + ": " + ConfigFiles.reason(cause),
                "Saving needs write access to the file and its folder, and the right to keep its owner.");
    }

    private static RelayError failure(String message, String hint) {
        return new RelayError(ErrorKind.CONFIGURATION, message, "", hint);
    }
}
