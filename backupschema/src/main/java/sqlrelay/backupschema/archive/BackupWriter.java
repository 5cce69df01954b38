package sqlrelay.backupschema.archive;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/**
 * Writes a backup beside the one that a folder may hold already. Each has a numbered subfolder, and one rename of the
 * manifest moves from the old to the new, so the folder holds a whole backup at every instant.
 */
public final class BackupWriter implements AutoCloseable {
    private static final String LOCK = ".backupschema.lock";
    private static final Pattern GENERATION = Pattern.compile("data-(\\d{1,17})(\\.partial)?");
    private static final FileAttribute<?> PRIVATE_FOLDER =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));
    private static final FileAttribute<?> PRIVATE_FILE =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

    private final Path folder;
    private final FileChannel lock;
    private final String generation;
    private final Path partial;

    private BackupWriter(Path folder, FileChannel lock) throws IOException {
        this.folder = folder;
        this.lock = lock;
        long last = 0;
        for (Path entry : list(folder)) {
            Matcher name = GENERATION.matcher(entry.getFileName().toString());
            if (name.matches() && name.group(2) != null) {
                delete(entry);
            } else if (name.matches()) {
                last = Math.max(last, Long.parseLong(name.group(1)));
            }
        }
        generation = "data-" + (last + 1);
        partial = Files.createDirectory(folder.resolve(generation + ".partial"), PRIVATE_FOLDER);
    }

    public static BackupWriter open(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder, PRIVATE_FOLDER);
        }
        if (!Files.exists(folder.resolve(LOCK)) && !isEmptyOrBackup(folder)) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    folder + " holds files that are not a backup",
                    "",
                    "Name a new or empty folder, or one with an earlier backup to replace.");
        }
        FileChannel lock = FileChannel.open(
                folder.resolve(LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
        try {
            if (lock.tryLock() == null) {
                throw new RelayError(
                        ErrorKind.INVALID_INPUT,
                        "another backup is being written to " + folder,
                        "",
                        "Wait for it, or name another folder.");
            }
            return new BackupWriter(folder, lock);
        } catch (IOException | RuntimeException failure) {
            lock.close();
            throw failure;
        }
    }

    private static boolean isEmptyOrBackup(Path folder) throws IOException {
        if (!Files.exists(folder.resolve(ManifestJson.FILE))) {
            return list(folder).stream().allMatch(entry -> entry.endsWith("lost+found"));
        }
        try {
            BackupFolder.readManifest(folder);
            return true;
        } catch (RelayError foreign) {
            return false;
        }
    }

    /** A file name, less its ending, that recalls a table's name and is safe and distinct on any file system. */
    public static String stem(int number, String table) {
        String plain = table.replaceAll("\\W+", "_");
        return String.format(Locale.ROOT, "%04d-%.60s", number, plain);
    }

    /** Writes one file, compressed if its name ends in {@code .gz}. */
    public Manifest.StoredFile write(String name, Consumer<OutputStream> writer) throws IOException {
        MessageDigest digest = ManifestJson.sha256();
        Path path = partial.resolve(name);
        try (OutputStream file = new DigestOutputStream(Channels.newOutputStream(create(path)), digest);
                OutputStream out = name.endsWith(".gz") ? new QuickGzip(file) : file) {
            writer.accept(out);
        }
        sync(path);
        return new Manifest.StoredFile(
                generation + "/" + name, Files.size(path), HexFormat.of().formatHex(digest.digest()));
    }

    public Manifest.StoredFile write(String name, byte[] bytes) throws IOException {
        return write(name, out -> {
            try {
                out.write(bytes);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        });
    }

    /** Makes this the folder's backup, and removes the earlier one. */
    public void commit(Manifest manifest) throws IOException {
        write(ManifestJson.FILE, ManifestJson.write(manifest));
        sync(partial);
        Path finished = Files.move(partial, folder.resolve(generation), StandardCopyOption.ATOMIC_MOVE);
        sync(folder);
        Files.move(
                finished.resolve(ManifestJson.FILE), folder.resolve(ManifestJson.FILE), StandardCopyOption.ATOMIC_MOVE);
        sync(folder);
        for (Path entry : list(folder)) {
            if (GENERATION.matcher(entry.getFileName().toString()).matches() && !entry.equals(finished)) {
                delete(entry);
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            if (Files.exists(partial)) {
                delete(partial);
            }
        }
    }

    private static FileChannel create(Path path) throws IOException {
        return FileChannel.open(path, Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE), PRIVATE_FILE);
    }

    private static void sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.toList();
        }
    }

    /** Follows no links. */
    private static void delete(Path tree) throws IOException {
        try (Stream<Path> paths = Files.walk(tree)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }

    private static final class QuickGzip extends GZIPOutputStream {
        QuickGzip(OutputStream target) throws IOException {
            super(target, BackupFolder.BUFFER);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}
