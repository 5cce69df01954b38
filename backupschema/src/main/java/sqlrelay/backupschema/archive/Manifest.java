package sqlrelay.backupschema.archive;

import java.util.List;

/**
 * All that a backup holds but the rows. docs/backup.md describes the stored form.
 *
 * @param database the kind, as the relay identifies it
 * @param definitions in the order of their making
 * @param files those for people and other tools, which a restore only verifies
 * @param omitted each object that is not carried, with the reason
 */
public record Manifest(
        String database,
        String databaseVersion,
        String created,
        List<Definition> definitions,
        List<Contents> tables,
        List<StoredFile> files,
        List<String> omitted) {

    /** The path is relative to the backup's folder. Size and checksum are of the bytes as stored. */
    public record StoredFile(String path, long bytes, String sha256) {}

    public record Contents(Table table, long rows, StoredFile file) {}

    public long rowCount() {
        return tables.stream().mapToLong(Contents::rows).sum();
    }
}
