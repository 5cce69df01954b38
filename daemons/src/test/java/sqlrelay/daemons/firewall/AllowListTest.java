package sqlrelay.daemons.firewall;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static sqlrelay.daemons.RunningRelay.USER;
import static sqlrelay.testkit.Jdbc.execute;
import static sqlrelay.testkit.Jdbc.failure;
import static sqlrelay.testkit.Jdbc.text;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import sqlrelay.config.AllowListFile;
import sqlrelay.core.sql.LexicalRules;
import sqlrelay.daemons.RunningRelay;
import sqlrelay.testkit.Await;
import sqlrelay.testkit.Command;

class AllowListTest {
    private static final String LONG_DELETE = "delete from t where a" + " and a".repeat(2000);

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"postgresql", "mariadb", "sqlite"})
    void whatWasLearnedIsAllowedAfterARestartAndNothingElse(String kind) throws Exception {
        var database = Site.database(kind);
        String longList = "select id" + ", id".repeat(400) + " from t";
        try (Site site = new Site(database, mode("learn"))) {
            for (String protocol : Site.PROTOCOLS) {
                try (Connection client = site.connect(protocol, USER)) {
                    execute(client, "select id from t where id in (31337, 2) or 'secret' = 'a'");
                    execute(client, longList);
                }
            }
        }
        assertThat(Files.readString(file()))
                .containsOnlyOnce("select id from t where id in (...) or ? = ?\n")
                .doesNotContain("31337", "secret");

        try (Site site = new Site(database, mode("enforce"))) {
            for (String protocol : Site.PROTOCOLS) {
                try (Connection client = site.connect(protocol, USER);
                        PreparedStatement prepared =
                                client.prepareStatement("SELECT id /* c */ FROM t WHERE id IN (?) OR 'b'='c'")) {
                    prepared.setInt(1, 1);
                    assertThat(prepared.executeQuery().next()).isTrue();
                    assertThat(text(client, longList)).isEqualTo("1");
                    for (String sql :
                            new String[] {"delete from t", longList + " where 1 = 1", longList + "; delete from t"}) {
                        assertThat(failure(client, sql).getMessage()).contains("not on the allow-list");
                    }
                    client.setAutoCommit(false);
                    text(client, longList);
                    client.rollback();
                }
            }
            assertThat(site.status(USER).lastRefused()).isEqualTo("delete from t");
            try (Connection other = site.connect("sqlrclient", "other")) {
                failure(other, longList);
                Files.writeString(file(), "[*]\r\nSELECT max(id) FROM t WHERE id > 5;", StandardOpenOption.APPEND);
                Await.until("the edit counts", () -> {
                    try {
                        return text(other, "select max(id) from t where id > -1")
                                .equals("1");
                    } catch (SQLException refused) {
                        return false;
                    }
                });
            }
            site.assertUnchanged();
        }
    }

    @Test
    void learningIsBoundedAndABrokenEditLosesNothing() throws Exception {
        AllowList list = new AllowList(file(), LexicalRules.POSTGRESQL, () -> {});
        for (int count = 0; count < AllowList.MOST_LEARNED + 10; count++) {
            list.learn("u", "select c" + count);
        }
        list.synchronize();
        assertThat(AllowListFile.read(file(), false)).hasSize(AllowList.MOST_LEARNED);

        Files.writeString(file(), "[u\nselect other");
        list.close().join();
        assertThat(list.has("u", "select c1")).isTrue();
        assertThat(list.has("u", "select other")).isFalse();
    }

    /** Learns more than fits, copies the file, and makes room. A limit on file size stands for the full disk. */
    public static void main(String[] arguments) throws IOException {
        Path file = Path.of(arguments[0]);
        AllowList list = new AllowList(file, LexicalRules.POSTGRESQL, () -> {});
        list.learn("u", LONG_DELETE);
        list.synchronize();
        Files.copy(file, file.resolveSibling("when-full"));
        Command.of("prlimit", "--pid", ProcessHandle.current().pid(), "--fsize=unlimited:")
                .output();
        list.close().join();
    }

    @Test
    void aFullDiskLeavesNoPartOfAStatementAndItIsSavedLater() throws IOException {
        String before = "version 1\n[u]\nselect ?\n";
        Files.writeString(file(), before);

        Command.Result result = Command.of(
                        "prlimit",
                        "--fsize=" + LONG_DELETE.length() / 2 + ":",
                        Path.of(System.getProperty("java.home"), "bin", "java"),
                        "-XX:-UsePerfData",
                        "-XX:TieredStopAtLevel=1",
                        AllowListTest.class.getName(),
                        file())
                .env("CLASSPATH", System.getProperty("java.class.path"))
                .run();

        assertThat(result.stdout() + result.stderr()).contains("the allow-list stays as it was: can't save");
        assertThat(folder.resolve("when-full")).content().isEqualTo(before);
        assertThat(AllowListFile.read(file(), false))
                .containsExactly(new AllowListFile.Entry("u", "select ?"), new AllowListFile.Entry("u", LONG_DELETE));
    }

    @Test
    void fileAsPeopleSaveItIsReadOrItsFaultNamed() throws Exception {
        Files.writeString(file(), "\uFEFF# mine\r\n\r\n  Version  1 \r\nselect 1\r\n[ u ]\r\nselect\u00A02");
        assertThat(AllowListFile.read(file(), false))
                .containsExactly(new AllowListFile.Entry("*", "select 1"), new AllowListFile.Entry("u", "select 2"));

        Files.writeString(file(), "version 1\n", UTF_16);
        assertThatThrownBy(() -> AllowListFile.read(file(), false)).hasMessageContaining("not in UTF-8");
        Files.writeString(file(), "version 2\n");
        assertThatThrownBy(() -> AllowListFile.read(file(), false)).hasMessageContaining(":1 has version 2");
        Files.delete(file());
        assertThatThrownBy(() -> AllowListFile.read(file(), false)).hasMessageContaining("does not exist");
    }

    private Path file() {
        return folder.resolve("allowed.sql");
    }

    private Consumer<RunningRelay.Builder> mode(String mode) {
        return relay -> relay.set("allowlistfile", file())
                .user("other", Site.PASSWORD, "")
                .element("<restrictions><restriction user='*' allowlist='" + mode + "'/></restrictions>");
    }
}
