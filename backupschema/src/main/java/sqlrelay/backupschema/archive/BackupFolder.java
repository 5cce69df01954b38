package sqlrelay.backupschema.archive;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;
import sqlrelay.sqlrsh.load.CsvFormat;
import sqlrelay.sqlrsh.load.CsvRows;

/** A finished backup. Its files are verified in the background, and none is read before all have passed. */
public final class BackupFolder {
    static final int BUFFER = 64 << 10;

    private static final Pattern SAFE_PATH = Pattern.compile("data-\\d{1,18}/\\w[\\w.-]{0,200}");

    private final Path folder;
    private final Manifest manifest;
    private final CompletableFuture<Void> verification;

    private BackupFolder(Path folder, Manifest manifest) {
        this.folder = folder;
        this.manifest = manifest;
        this.verification = CompletableFuture.runAsync(() -> files().forEach(this::check));
    }

    public static BackupFolder open(Path folder) throws IOException {
        if (!Files.isRegularFile(folder.resolve(ManifestJson.FILE))) {
            throw new RelayError(
                    ErrorKind.INVALID_INPUT,
                    folder + " holds no finished backup",
                    "There is no " + ManifestJson.FILE + ", which backupschema writes last.",
                    "Name the folder that was given to backupschema, or take the backup again.");
        }
        return new BackupFolder(folder.toRealPath(), readManifest(folder));
    }

    /** Throws if a file is not as the manifest says. */
    public void awaitVerification() {
        try {
            verification.join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
        }
    }

    public long bytes() {
        return files().mapToLong(Manifest.StoredFile::bytes).sum();
    }

    private Stream<Manifest.StoredFile> files() {
        return Stream.concat(
                manifest.files().stream(), manifest.tables().stream().map(Manifest.Contents::file));
    }

    static Manifest readManifest(Path folder) throws IOException {
        return ManifestJson.read(Files.readAllBytes(folder.resolve(ManifestJson.FILE)));
    }

    public Manifest manifest() {
        return manifest;
    }

    /** Hands over a table's records, from the first after the header. */
    public void read(Manifest.Contents contents, Consumer<CsvRows> reader) {
        awaitVerification();
        String path = contents.file().path();
        try (InputStream stored = Files.newInputStream(locate(path));
                InputStream in = path.endsWith(".gz") ? new GZIPInputStream(stored, BUFFER) : stored) {
            CsvRows rows = new CsvRows(in, path, CsvFormat.EXACT);
            rows.next();
            reader.accept(rows);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void check(Manifest.StoredFile file) {
        try {
            compare(file);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void compare(Manifest.StoredFile file) throws IOException {
        Path path = locate(file.path());
        if (Files.size(path) != file.bytes()) {
            throw damaged(file.path() + " has " + Files.size(path) + " bytes instead of " + file.bytes());
        }
        MessageDigest digest = ManifestJson.sha256();
        try (InputStream in = Files.newInputStream(path)) {
            byte[] buffer = new byte[BUFFER];
            for (int length; (length = in.read(buffer)) >= 0; ) {
                digest.update(buffer, 0, length);
            }
        }
        if (!HexFormat.of().formatHex(digest.digest()).equals(file.sha256())) {
            throw damaged(file.path() + " does not match its checksum");
        }
    }

    private Path locate(String name) throws IOException {
        if (!SAFE_PATH.matcher(name).matches()) {
            throw damaged("the manifest names \"" + name + "\", which is not a backup's file");
        }
        Path path = folder.resolve(name);
        if (!Files.isRegularFile(path)) {
            throw damaged(name + " is missing");
        }
        if (!path.toRealPath().startsWith(folder)) {
            throw damaged(name + " is a link that leads out of the backup's folder");
        }
        return path;
    }

    public static RelayError damaged(String what) {
        return new RelayError(
                ErrorKind.INVALID_INPUT,
                "the backup is damaged or was edited: " + what,
                "",
                "Use an untouched copy: an editor, a spreadsheet or a change of line endings spoils a backup."
                        + " To load an edited CSV file, use sqlrsh's \\copy.");
    }
}
