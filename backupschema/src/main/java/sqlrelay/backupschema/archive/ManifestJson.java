package sqlrelay.backupschema.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import sqlrelay.core.ErrorKind;
import sqlrelay.core.RelayError;

/** A manifest's stored form: its version, its own checksum and its contents. */
final class ManifestJson {
    static final String FILE = "manifest.json";

    private static final String FORMAT = "sqlrelay-backup";
    private static final int VERSION = 1;
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
            .build();

    private ManifestJson() {}

    static byte[] write(Manifest manifest) throws IOException {
        JsonNode backup = JSON.valueToTree(manifest);
        ObjectNode root = JSON.createObjectNode().put("format", FORMAT).put("version", VERSION);
        root.put("sha256", checksum(backup)).set("backup", backup);
        return (JSON.writerWithDefaultPrettyPrinter().writeValueAsString(root) + "\n").getBytes(UTF_8);
    }

    static Manifest read(byte[] stored) {
        try {
            JsonNode root = JSON.readTree(stored);
            if (!root.path("format").asText().equals(FORMAT)
                    || !root.path("backup").isObject()) {
                throw BackupFolder.damaged(FILE + " was not written by backupschema");
            }
            if (root.path("version").asInt() != VERSION) {
                throw new RelayError(
                        ErrorKind.UNSUPPORTED,
                        "the backup has format version " + root.path("version") + ", and this program reads " + VERSION,
                        "",
                        "Use the release of SQL Relay that wrote it, or a later one.");
            }
            if (!checksum(root.path("backup")).equals(root.path("sha256").asText())) {
                throw BackupFolder.damaged(FILE + " does not match its own checksum");
            }
            return JSON.treeToValue(root.path("backup"), Manifest.class);
        } catch (IOException malformed) {
            throw BackupFolder.damaged(FILE + " is malformed: "
                    + String.valueOf(malformed.getMessage()).lines().findFirst().orElse(""));
        }
    }

    /** Of the compact form, so that line endings and indentation don't matter. */
    private static String checksum(JsonNode backup) throws IOException {
        return HexFormat.of()
                .formatHex(sha256().digest(JSON.writeValueAsString(backup).getBytes(UTF_8)));
    }

    static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
