package sqlrelay.backupschema.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** A manifest's stored form: its version, its own checksum and its contents. */
final class ManifestJson {
    static final String FILE = "manifest.json";

    private static final String FORMAT = "sqlrelay-backup";
    private static final Integer VERSION = 1;
    private static final JSON RECORDS = JSON.builder()
            .enable(JSON.Feature.WRITE_RECORD_FIELDS_IN_DECLARATION_ORDER, JSON.Feature.WRITE_NULL_PROPERTIES)
            .build();

    private ManifestJson() {}

    static byte[] write(Manifest manifest) throws IOException {
        Map<String, Object> root = new LinkedHashMap<>();
        root.put("format", FORMAT);
        root.put("version", VERSION);
        root.put("sha256", checksum(RECORDS.asString(manifest)));
        root.put("backup", manifest);
        return (RECORDS.with(JSON.Feature.PRETTY_PRINT_OUTPUT).asString(root) + "\n").getBytes(UTF_8);
    }

    static Manifest read(byte[] stored) {
        try {
            if (!(JSON.std.anyFrom(stored) instanceof Map<?, ?> root) || !FORMAT.equals(root.get("format"))) {
                throw BackupFolder.damaged(FILE + " was not written by backupschema");
            }
            if (!VERSION.equals(root.get("version"))) {
                throw new RelayError(
                        ErrorKind.UNSUPPORTED,
                        "the backup has format version " + root.get("version") + ", and this program reads " + VERSION,
                        "",
                        "Use the release of SQL Relay that wrote it, or a later one.");
            }
            String compact = JSON.std.asString(root.get("backup"));
            if (!checksum(compact).equals(root.get("sha256"))) {
                throw BackupFolder.damaged(FILE + " does not match its own checksum");
            }
            Manifest manifest = RECORDS.beanFrom(Manifest.class, compact);
            if (manifest == null || !RECORDS.asString(manifest).equals(compact)) {
                throw BackupFolder.damaged(FILE + " has fields that are missing, unknown or out of order");
            }
            return manifest;
        } catch (IOException malformed) {
            throw BackupFolder.damaged(FILE + " is malformed: "
                    + String.valueOf(malformed.getMessage()).lines().findFirst().orElse(""));
        }
    }

    /** Of the compact form, so that line endings and indentation don't matter. */
    private static String checksum(String compact) {
        return HexFormat.of().formatHex(sha256().digest(compact.getBytes(UTF_8)));
    }

    static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
