package sqlrelay.backupschema;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.backupschema.archive.BackupFolder;
import sqlrelay.backupschema.archive.BackupWriter;
import sqlrelay.backupschema.archive.Manifest;

/** The backup's files. */
class FolderTest {
    private static final String ROWS = "data-1/0001-t.csv";

    private final Site site = Site.of(
            "sqlite",
            "create table t (id integer, name varchar(9), data blob)",
            "insert into t values (1, 'one', x'01')");

    @TempDir
    Path folder;

    @AfterEach
    void stop() {
        site.close();
    }

    private Site.Outcome verify() {
        return Site.run(new RestoreSchema(), "--input", folder.toString(), "--verify");
    }

    private void edit(String file, UnaryOperator<String> change) throws IOException {
        Files.writeString(folder.resolve(file), change.apply(Files.readString(folder.resolve(file))));
    }

    @Test
    void damageIsFoundBeforeTheDatabaseIsTouched() throws Exception {
        assertThat(verify().failure(2)).contains("no finished backup");
        site.backup(folder).succeeds();
        edit("manifest.json", text -> "\uFEFF" + text.replace("\n", "\r\n"));
        assertThat(verify().succeeds().out()).isEqualTo("Verified 1 table and 1 row.\n");
        edit(ROWS, text -> text.replace("one", "two"));
        assertThat(site.restore(folder, "--overwrite").failure(2)).contains(ROWS + " does not match its checksum");
        assertThat(site.rows("select name from t")).containsExactly("one");
        edit(ROWS, text -> text.replace("\n", "\r\n"));
        assertThat(verify().failure(2)).contains("bytes instead of", "line endings");
        Files.delete(folder.resolve(ROWS));
        assertThat(verify().failure(2)).contains("is missing");
        edit("manifest.json", text -> text.replace("varchar", "text"));
        assertThat(verify().failure(2)).contains("its own checksum");
        edit("manifest.json", text -> text.replace("\"version\" : 1", "\"version\" : 2"));
        assertThat(verify().failure(2)).contains("format version 2");
    }

    @Test
    void noNameLeadsOutOfTheFolder(@TempDir Path elsewhere) throws Exception {
        site.backup(folder).succeeds();
        Manifest.StoredFile real =
                BackupFolder.open(folder).manifest().tables().get(0).file();
        Path outside = Files.move(folder.resolve(ROWS), elsewhere.resolve("rows.csv"));
        Files.createSymbolicLink(folder.resolve(ROWS), outside);
        assertThat(verify().failure(2)).contains("leads out of");
        for (String path : List.of(outside.toString(), "data-1/../" + folder.relativize(outside), "data-1/..")) {
            try (BackupWriter writer = BackupWriter.open(folder)) {
                Manifest.StoredFile file = new Manifest.StoredFile(path, real.bytes(), real.sha256());
                writer.commit(new Manifest("sqlite", "", "", List.of(), List.of(), List.of(file), List.of()));
            }
            assertThat(verify().failure(2)).contains("not a backup's file");
        }
        assertThat(outside).exists();
    }

    @Test
    void onlyAWholeBackupReplacesAnother() throws Exception {
        site.backup(folder).succeeds();
        site.database.execute("create table u as select cast(x'ff' as text) as bad", "insert into t (id) values (2)");
        assertThat(site.backup(folder).failure(4)).contains("table u", "column bad", "not valid UTF-8");
        assertThat(verify().succeeds().out()).contains("1 row");

        Files.createFile(Files.createDirectory(folder.resolve("data-2.partial")).resolve("left-by-a-kill.csv"));
        site.backup(folder, "--exclude", "u").succeeds();
        assertThat(verify().succeeds().out()).contains("2 rows");
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder(".backupschema.lock", "data-2", "manifest.json");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve("manifest.json"))))
                .isEqualTo("rw-------");
    }

    @Test
    void aFolderOfOtherFilesIsLeftAlone() throws Exception {
        Files.writeString(folder.resolve("manifest.json"), "{}");
        assertThat(site.backup(folder).failure(4)).contains("not a backup");
        assertThat(folder.toFile().list()).containsExactly("manifest.json");
    }

    @Test
    void writesControlFilesForSqlLoader() throws Exception {
        assertThat(site.backup(folder, "--format", "sqlloader", "--gzip").failure(1))
                .contains("Leave out --gzip");
        site.backup(folder, "--format", "sqlloader").succeeds();
        assertThat(Files.readString(folder.resolve("data-1/0001-t.ctl")))
                .contains("LOAD DATA", "INFILE '0001-t.csv'", "INTO TABLE \"T\"", "\"NAME\" CHAR(36)", "HEXTORAW");
        assertThat(folder.resolve(ROWS)).hasContent("id,name,data\n1,one,\\x01");
    }
}
