package sqlrelay.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The fixed digests and ciphertexts here were made with OpenSSL and Python's hashlib. */
class PasswordsTest {
    private static final String PENCIL =
            "SCRAM-SHA-256$4096:W22ZaJ0SNY7soEsUEjb6gQ==$WG5d8oPm3OtcPnkdi4Uo7BkeZkBFzpcXkuLmtbsT4qY=:wfPLwcE6nTWhTAmQ7tl2KeoiWGPlZqQxSrmfPwDl2dU=";

    @TempDir
    Path folder;

    @Test
    void aHashHoldsAVerifierForEachProtocolAndNotThePassword() {
        String hash = StoredPassword.hash("pencil");
        StoredPassword stored = StoredPassword.parse(hash);

        assertThat(hash).doesNotContain("pencil").isNotEqualTo(StoredPassword.hash("pencil"));
        assertThat(stored.matches("alice", "pencil")).isTrue();
        assertThat(stored.matches("alice", hash)).isFalse();
        assertThat(stored.matches("alice", "")).isFalse();
        assertThat(stored.clear()).isEmpty();
        assertThat(stored.mysqlNative()).contains("7614be58636c810a9d8970a50b3b2a78450413e4");
        assertThat(stored.cachingSha2()).contains("9b870f7660a035112545081fd2e27003118dab2884ee38b86e18f7cbba88a8c1");
    }

    @Test
    void postgresqlsOwnFormsAreAccepted() {
        StoredPassword md5 = StoredPassword.parse("md5ee69efad287c7423caf0b3229d71f567");

        assertThat(StoredPassword.parse(PENCIL).matches("alice", "pencil")).isTrue();
        assertThat(StoredPassword.parse(PENCIL).scram().orElseThrow().render()).isEqualTo(PENCIL);
        assertThat(md5.matches("alice", "pencil")).isTrue();
        assertThat(md5.matches("bob", "pencil")).isFalse();
        assertThat(md5.postgresMd5("alice"))
                .isEqualTo(StoredPassword.ofClear("pencil").postgresMd5("alice"));
    }

    @Test
    void aDamagedHashNeverPassesForAClearPassword() {
        String hash = StoredPassword.hash("pencil");
        for (String damaged :
                new String[] {PENCIL.substring(0, 60), " " + PENCIL, hash + " ", hash.replace("HASH-1", "HASH-2")}) {
            assertThatThrownBy(() -> StoredPassword.parse(damaged)).hasMessageContaining("relayctl passwd");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "module='rot' count='13'|Grfg-45|Test-12",
                "module='aes128' key='000102030405060708090a0b0c0d0e0f'|f0e0d0c0b0a0908070605040302010001992993ec0527bdbd11f704c85bdb0bf|open sesame",
                "module='md5'|A8F6830BCE790A8A67FC2E84E12093BA|pencil",
                "module='sha1'|d2fc512490a15036460b5489401439d6da5407fa|pencil",
                "module='sha256'|13809668fb436386706f67dcb052ed584a04ba16a8c02a17d66d34c30fceda21|pencil"
            })
    void theOriginalsEncryptionModulesAreUnderstood(String module, String stored, String clear) {
        String modules = "<passwordencryptions><passwordencryption id='e' " + module + "/></passwordencryptions>";
        UserConfig user = Samples.load(
                        "",
                        modules + "<users><user user='u' password='" + stored + "' passwordencryption='e'/></users>")
                .users()
                .get(0);
        LoadResult database = ConfigLoader.parse(
                Samples.instance("", modules).replace("db-secret\"", stored + "\" passwordencryptionid='e'"));

        assertThat(user.accepts(clear)).isTrue();
        assertThat(user.accepts(stored)).isFalse();
        if (user.password().clear().isPresent()) {
            assertThat(database.orThrow()
                            .instances()
                            .get(0)
                            .servers()
                            .get(0)
                            .connectString()
                            .get("password"))
                    .contains(clear);
        } else {
            assertThat(database.errors()).singleElement().asString().contains("can't be reversed");
        }
    }

    @Test
    void passwordsComeFromFilesAndTheEnvironment() throws IOException {
        Files.writeString(Files.createDirectory(folder.resolve("keys")).resolve("web"), "\uFEFF file-secret\r\n");
        String text = Samples.instance(
                        "passwordpath='keys'",
                        "<users><user user='web' password='[web]'/><user user='job' password='${JOB}'/></users>")
                .replace("password=db-secret", "passwordenv=DB");

        InstanceConfig instance = ConfigLoader.parse(
                        text, folder.resolve("sqlrelay.conf"), Map.of("DB", "env;secret", "JOB", "x"))
                .orThrow()
                .instances()
                .get(0);

        assertThat(instance.users().get(0).password().clear()).contains(" file-secret");
        assertThat(instance.users().get(1).password().clear())
                .as("only passwordenv reads a variable")
                .contains("${JOB}");
        assertThat(instance.servers().get(0).connectString().asMap())
                .containsEntry("password", "env;secret")
                .doesNotContainKey("passwordenv");
    }

    @Test
    void aMissingOrEmptySourceIsAnErrorAndNotAnEmptyPassword() throws IOException {
        Files.writeString(folder.resolve("empty"), "\n");
        String text = Samples.instance("", """
                <users><user user='a' password='[none]'/><user user='b' password='[empty]'/>
                <user user='c' passwordenv='UNSET'/><user user='d' password='x' passwordencryptionid='none'/></users>""");

        LoadResult result = ConfigLoader.parse(text, folder.resolve("sqlrelay.conf"), Map.of());

        assertThat(result.errors())
                .hasSize(4)
                .asString()
                .contains("no such file", "on one line", "UNSET is not set", "no enabled");
        assertThat(result.config().instances().get(0).users()).isEmpty();
    }
}
