package sqlrelay.config.edit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import sqlrelay.config.ConfigLoader;
import sqlrelay.config.InstanceConfig;
import sqlrelay.config.Samples;

class ConfigFileTest {
    @TempDir
    Path folder;

    @Test
    void savingKeepsTheOwnerTheModeALinkAndABackup() throws IOException {
        Path real = Files.writeString(folder.resolve("real.conf"), Samples.TODAY);
        Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rw-r-----"));
        if (System.getProperty("user.name").equals("root")) {
            Files.setAttribute(real, "unix:uid", 1234);
            Files.setAttribute(real, "unix:gid", 5678);
        }
        Object access = Files.readAttributes(real, "unix:uid,gid,mode");
        ConfigFile file = ConfigFile.open(Files.createSymbolicLink(folder.resolve("link.conf"), real));

        assertThat(file.save(set(file.document(), "shop/maxconnections", "20"))).isPresent();

        assertThat(file.path()).isSymbolicLink();
        assertThat(Files.readString(real)).isEqualTo(Samples.TODAY.replace("\"16\"", "\"20\""));
        assertThat(Files.readString(folder.resolve("real.conf.bak"))).isEqualTo(Samples.TODAY);
        assertThat(Files.readAttributes(real, "unix:uid,gid,mode")).isEqualTo(access);
        assertThat(Files.readAttributes(folder.resolve("real.conf.bak"), "unix:uid,gid,mode"))
                .isEqualTo(access);
        assertThat(folder.toFile().list()).hasSize(3);
    }

    @Test
    void aChangeOnDiskIsNeverOverwritten() throws IOException {
        Path path = folder.resolve("sqlrelay.conf");
        ConfigFile missing = ConfigFile.open(path);
        Files.writeString(path, Samples.TODAY);
        ConfigFile stale = ConfigFile.open(path);
        Files.writeString(path, Samples.EARLY);

        assertThat(missing.save(missing.document())).isEmpty();
        assertThat(stale.save(stale.document())).isEmpty();
        assertThat(Files.readString(path)).isEqualTo(Samples.EARLY);
        assertThat(folder.toFile().list()).hasSize(1);
    }

    @Test
    void aNewFileIsForItsOwnerAlone() throws IOException {
        ConfigFile file = ConfigFile.open(folder.resolve("etc/sqlrelay.conf"));

        file.save(file.document());

        assertThat(Files.getPosixFilePermissions(file.path())).isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void theEncodingIsKeptEvenForCharactersThatItLacks() throws IOException {
        Path path = Files.writeString(
                folder.resolve("sqlrelay.conf"), Samples.TODAY.replace("UTF-8", "ISO-8859-1"), ISO_8859_1);
        ConfigFile file = ConfigFile.open(path);

        file.save(set(file.document(), "shop/user/web/user", "łucja"));

        assertThat(Files.readString(path, ISO_8859_1)).contains("zoë", "&#322;ucja");
    }

    @Test
    void aNewPasswordReplacesTheOldOnesCipherOrVariable() throws IOException {
        String text = Samples.instance("", "<users><user user='u' passwordenv='U' passwordencryptionid='e'/></users>")
                .replace("db-secret\"", "db-secret\" passwordencryptionid='e'");
        ConfigDocument document = ConfigFile.open(Files.writeString(folder.resolve("sqlrelay.conf"), text))
                .document();

        ConfigDocument edited =
                set(set(document, "main/user/u/password", "login-secret"), "main/connection/#1/password", "a;b");

        InstanceConfig instance =
                ConfigLoader.parse(edited.text()).orThrow().instances().get(0);
        assertThat(edited.text()).doesNotContain("login-secret");
        assertThat(instance.users().get(0).accepts("login-secret")).isTrue();
        assertThat(instance.servers().get(0).connectString().get("password")).contains("a;b");
    }

    private static ConfigDocument set(ConfigDocument document, String path, String value) {
        return FieldPath.write(document, FieldPath.parse(path).field(document), value);
    }
}
